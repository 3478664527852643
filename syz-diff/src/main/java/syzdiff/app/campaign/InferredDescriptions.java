package syzdiff.app.campaign;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import syzdiff.app.store.AtomicFiles;
import syzdiff.describe.Describer;
import syzdiff.describe.Inferred;
import syzdiff.patchfocus.focus.KernelFiles;
import syzdiff.patchfocus.focus.PatchFocus;
import syzdiff.prog.error.UserException;
import syzdiff.prog.syzlang.DescriptionSet;
import syzdiff.prog.syzlang.Descriptions;
import syzdiff.prog.types.Target;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.Findings;

/**
 * The descriptions of a run: the given ones, and what the patched kernel adds to them.
 *
 * @param all the given set with the workdir's folder of inferred files
 */
record InferredDescriptions(DescriptionSet all, Inferred inferred) {
  private static final String FOLDER = "inferred";

  /** Infers, and replaces the files of any earlier run in the workdir. */
  static InferredDescriptions of(Plan plan, KernelFiles patched, PatchFocus focus) {
    DescriptionSet given = plan.descriptions();
    Inferred inferred =
        plan.options().noAim()
            ? new Inferred(Map.of(), List.of(), List.of(), Descriptions.load(given), List.of())
            : Describer.infer(patched, focus, given);
    Path folder = plan.workdir().resolve(FOLDER);
    try {
      if (Files.exists(folder)) {
        MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
      }
      for (Map.Entry<String, String> file : inferred.files().entrySet()) {
        AtomicFiles.write(folder.resolve(file.getKey()), file.getValue());
      }
    } catch (IOException e) {
      throw new UserException("cannot save the inferred descriptions: " + e.getMessage(), e);
    }
    List<Path> folders = new ArrayList<>(given.extraDirectories());
    if (!inferred.files().isEmpty()) {
      folders.add(folder);
    }
    DescriptionSet all = new DescriptionSet(given.syzkaller(), given.mode(), folders);
    return new InferredDescriptions(all, inferred);
  }

  Target target() {
    return inferred.target();
  }

  /** The watched points, and those of the changed drivers, whose probes need hints. */
  long[] withDriverPoints(PatchFocus focus) {
    return LongStream.concat(
            Arrays.stream(focus.watchPoints()),
            inferred.drivers().stream().flatMapToLong(driver -> driver.points(focus.binary())))
        .toArray();
  }

  /** Puts the files beside each reproducer, whose folder then serves as {@code -descriptions}. */
  void addTo(Findings findings) {
    for (Finding finding : findings.all()) {
      if (finding.reproducer() != null) {
        inferred.files().forEach((name, text) -> findings.writeFile(finding.id(), name, text));
        findings.update(finding.id(), builder -> builder.addFiles(inferred.files().keySet()));
      }
    }
  }
}
