package syzdiff.describe;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.slf4j.LoggerFactory;
import syzdiff.describe.devices.Devices;
import syzdiff.describe.drivers.Driver;
import syzdiff.describe.drivers.DriverTables;
import syzdiff.describe.drivers.Drivers;
import syzdiff.describe.kernel.Description;
import syzdiff.describe.kernel.Family;
import syzdiff.describe.kernel.GivenDescriptions;
import syzdiff.describe.kernel.PatchedKernel;
import syzdiff.describe.netlink.NetlinkFamily;
import syzdiff.describe.settings.SettingFiles;
import syzdiff.describe.sockets.Sockets;
import syzdiff.describe.starting.StartingPrograms;
import syzdiff.patchfocus.focus.KernelFiles;
import syzdiff.patchfocus.focus.PatchFocus;
import syzdiff.prog.api.Internal;
import syzdiff.prog.syzlang.DescriptionSet;
import syzdiff.prog.text.ProgramSyntaxException;
import syzdiff.prog.text.ProgramText;
import syzdiff.prog.text.Strictness;
import syzdiff.prog.types.Target;

/** Runs every family of interfaces. One that fails costs a notice, never the run. */
@Internal
public final class Describer {
  private static final Pattern CALL = Pattern.compile("(?m)^([\\w$]+)\\(");

  private Describer() {}

  private static List<Family> families(List<Driver> drivers, DescriptionSet given) {
    List<Family> families = new ArrayList<>();
    if (!drivers.isEmpty()) {
      families.add(new Drivers(drivers, given));
    }
    families.add(new Devices());
    families.add(new Sockets());
    families.add(new SettingFiles());
    families.add(new NetlinkFamily());
    families.add(new StartingPrograms(given));
    return families;
  }

  public static Inferred infer(KernelFiles patched, PatchFocus focus, DescriptionSet given) {
    List<Driver> drivers =
        focus
            .series()
            .map(series ->
                DriverTables.read(
                    focus.binary(),
                    PatchedKernel.sourceOf(patched),
                    series.changedLines().keySet()))
            .orElse(List.of());
    Inferred inferred = infer(new PatchedKernel(patched, focus, given), families(drivers, given));
    return new Inferred(
        inferred.files(), inferred.seeds(), inferred.notices(), inferred.target(), drivers);
  }

  static Inferred infer(PatchedKernel kernel, List<Family> families) {
    Map<String, Description> found = new LinkedHashMap<>();
    List<String> notices = new ArrayList<>();
    for (Family family : families) {
      try {
        Description description = family.describe(kernel);
        notices.addAll(description.notices());
        found.put(family.name(), unlessGiven(description, kernel.given()));
      } catch (RuntimeException | StackOverflowError e) {
        notices.add(failure(family.name(), e));
      }
    }
    // A compilation is the costliest step, so the families are tried apart only after a failure.
    Target target;
    try {
      target = kernel.given().with(files(found));
    } catch (RuntimeException together) {
      target = kernel.given().alone();
      Map<String, Description> kept = new LinkedHashMap<>();
      for (Map.Entry<String, Description> family : found.entrySet()) {
        kept.put(family.getKey(), family.getValue());
        try {
          target = kernel.given().with(files(kept));
        } catch (RuntimeException e) {
          kept.remove(family.getKey());
          notices.add(failure(family.getKey(), e));
          LoggerFactory.getLogger(Describer.class)
              .debug("left out:\n{}", family.getValue().syzlang());
        }
      }
      found = kept;
    }
    return new Inferred(files(found), seeds(found, target, notices), notices, target, List.of());
  }

  /** A file that a person has edited and passed back takes the place of the inferred one. */
  private static Description unlessGiven(Description description, GivenDescriptions given) {
    boolean passedBack =
        CALL.matcher(description.syzlang())
            .results()
            .anyMatch(call -> given.alone().syscall(call.group(1)).isPresent());
    return passedBack ? new Description("", description.seeds(), List.of()) : description;
  }

  private static Map<String, String> files(Map<String, Description> found) {
    Map<String, String> files = new LinkedHashMap<>();
    found.forEach((name, each) -> files.put("inferred_" + name + ".txt", each.syzlang()));
    files.values().removeIf(String::isEmpty);
    return files;
  }

  /** A seed may use a call of the given descriptions that they lack, or have in another form. */
  private static List<String> seeds(
      Map<String, Description> found, Target target, List<String> notices) {
    List<String> seeds = new ArrayList<>();
    for (String seed :
        Description.inTurn(found.values().stream().map(Description::seeds).toList())) {
      try {
        ProgramText.parse(target, seed, Strictness.STRICT);
        seeds.add(seed);
      } catch (ProgramSyntaxException e) {
        notices.add("an inferred program was left out: " + e.getMessage());
        LoggerFactory.getLogger(Describer.class).debug("left out:\n{}", seed);
      }
    }
    return seeds;
  }

  private static String failure(String family, Throwable cause) {
    LoggerFactory.getLogger(Describer.class).debug("inferring {} failed", family, cause);
    return "no descriptions of %s could be inferred: %s".formatted(family, cause);
  }
}
