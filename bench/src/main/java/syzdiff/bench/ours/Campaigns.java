package syzdiff.bench.ours;

import com.google.common.io.MoreFiles;
import com.google.common.math.Quantiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import syzdiff.app.memory.CorpusMemory;
import syzdiff.bench.setup.Child;
import syzdiff.bench.setup.Rig;
import syzdiff.kernel.build.BuiltKernel;

/** Measures of the main job on real VMs. */
public final class Campaigns {
  /** Such starts differ by a fifth from one to the next. */
  private static final int WARM_STARTS = 5;

  private Campaigns() {}

  /** From the command to the first program: with an empty cache, and again with what that left. */
  public static void startUp(Rig rig) throws IOException, InterruptedException {
    BuiltKernel patched = rig.patchedKernel(Rig.CRASHING_PATCH);
    List<String> options = List.of("-patch", rig.patch(Rig.CRASHING_PATCH).toString());
    Optional<Path> descriptions = rig.settings().sharedDescriptions();
    for (String start : List.of("cold", "warm")) {
      try (OurRun run = new OurRun(rig, patched, descriptions, Map.of(), options)) {
        rig.record(start, run.awaitFirstProgram());
      }
      MoreFiles.deleteRecursively(rig.file("new"));
    }
  }

  /** Fuzzes the base kernel against itself, and leaves its corpus.db for {@link OneVm#replay}. */
  public static void fuzzing(Rig rig) throws IOException, InterruptedException {
    Optional<Path> descriptions = rig.settings().sharedDescriptions();
    try (OurRun run =
        new OurRun(rig, rig.baseKernel(), descriptions, Map.of(), List.of("-force"))) {
      run.awaitFirstProgram();
      OurRun.Counts start = run.counts();
      run.child().letRun(rig.settings().fuzzing());
      OurRun.Counts end = run.counts();
      double seconds = end.seconds() - start.seconds();
      rig.record("programs", (end.programs() - start.programs()) / seconds);
      rig.record("calls", (end.calls() - start.calls()) / seconds);
      rig.record("coverage", end.coverage());
      rig.record("corpus", end.corpus());
      rig.record("cpu", 100 * (end.cpuSeconds() - start.cpuSeconds()) / seconds / 2);
      rig.record("memory", run.child().peakMegabytes());
    }
    Path learnt = CorpusMemory.folderIn(rig.file("new")).resolve(CorpusMemory.PROGRAMS);
    Files.copy(learnt, rig.file("corpus.db"));
  }

  /**
   * Starts on a real kernel and fuzzes a patch, then starts again with the saved states.
   *
   * @param vms of the patched kernel, as that version's review has them on two cores
   */
  public static void real(Rig rig, Path checkout, int vms)
      throws IOException, InterruptedException {
    Path patch = rig.settings().requireReal().patch();
    BuiltKernel patched = rig.patchedKernel(patch);
    List<Double> starts = new ArrayList<>();
    while (starts.size() <= WARM_STARTS) {
      rig.seedCorpus();
      try (OurRun run =
          new OurRun(
              rig,
              checkout,
              patched,
              rig.settings().sharedDescriptions(),
              Map.of(),
              Map.of("count", vms),
              List.of("-patch", patch.toString()))) {
        // From the command: versions differ in how much they do before they start a VM.
        starts.add(run.awaitFirstProgram());
        OurRun.Counts first = run.counts();
        if (starts.size() == 1) {
          rig.record("cold", starts.getFirst());
          run.child().letRun(rig.settings().fuzzing());
          OurRun.Counts end = run.counts();
          rig.record(
              "programs", (end.programs() - first.programs()) / (end.seconds() - first.seconds()));
          rig.record("calls", (end.calls() - first.calls()) / (end.seconds() - first.seconds()));
          rig.record("memory", run.child().peakMegabytes());
        }
      }
      MoreFiles.deleteRecursively(rig.file("new"));
    }
    rig.record("warm", Quantiles.median().compute(starts.subList(1, starts.size())));
  }

  /** Prints the times to reach, crash and verdict. The script keeps its own finished runs. */
  public static void regressions(Path root, Path folder) throws IOException, InterruptedException {
    Child.run(
        List.of("env", "OUT=" + folder, root.resolve("scripts/measure-regressions").toString()));
  }
}
