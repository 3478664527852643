package syzdiff.describe;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.LoggerFactory;
import syzdiff.describe.kernel.Description;
import syzdiff.describe.kernel.Family;
import syzdiff.describe.kernel.PatchedKernel;
import syzdiff.patchfocus.focus.KernelFiles;
import syzdiff.patchfocus.focus.PatchFocus;
import syzdiff.prog.api.Internal;
import syzdiff.prog.syzlang.DescriptionSet;
import syzdiff.prog.syzlang.Descriptions;

/** Runs every family of interfaces. One that fails costs a notice, never the run. */
@Internal
public final class Describer {
  private Describer() {}

  private static List<Family> families() {
    List<Family> families = new ArrayList<>();
    return families;
  }

  public static Inferred infer(KernelFiles patched, PatchFocus focus, DescriptionSet given) {
    return infer(patched, focus, given, families());
  }

  static Inferred infer(
      KernelFiles patched, PatchFocus focus, DescriptionSet given, List<Family> families) {
    PatchedKernel kernel = new PatchedKernel(patched, focus, Descriptions.load(given, w -> {}));
    Map<String, Description> found = new LinkedHashMap<>();
    List<String> notices = new ArrayList<>();
    for (Family family : families) {
      try {
        Description description = family.describe(kernel);
        notices.addAll(description.notices());
        found.put(family.name(), description);
      } catch (RuntimeException | StackOverflowError e) {
        notices.add(failure(family.name(), e));
      }
    }
    // A compilation is the costliest step, so the families are tried apart only after a failure.
    try {
      compile(given, found);
    } catch (RuntimeException together) {
      Map<String, Description> kept = new LinkedHashMap<>();
      found.forEach((name, description) -> {
        kept.put(name, description);
        try {
          compile(given, kept);
        } catch (RuntimeException e) {
          kept.remove(name);
          notices.add(failure(name, e));
        }
      });
      found = kept;
    }
    return new Inferred(files(found), seeds(found), notices);
  }

  private static void compile(DescriptionSet given, Map<String, Description> found) {
    if (!files(found).isEmpty()) {
      Descriptions.load(given, files(found));
    }
  }

  private static Map<String, String> files(Map<String, Description> found) {
    Map<String, String> files = new LinkedHashMap<>();
    found.forEach((name, each) -> files.put("inferred_" + name + ".txt", each.syzlang()));
    files.values().removeIf(String::isEmpty);
    return files;
  }

  /** The families take turns, so that the best seed of each comes early. */
  private static List<String> seeds(Map<String, Description> found) {
    List<String> seeds = new ArrayList<>();
    int most = found.values().stream().mapToInt(each -> each.seeds().size()).max().orElse(0);
    for (int i = 0; i < most; i++) {
      for (Description each : found.values()) {
        if (i < each.seeds().size()) {
          seeds.add(each.seeds().get(i));
        }
      }
    }
    return seeds;
  }

  private static String failure(String family, Throwable cause) {
    LoggerFactory.getLogger(Describer.class).debug("inferring {} failed", family, cause);
    return "no descriptions of %s could be inferred: %s".formatted(family, cause);
  }
}
