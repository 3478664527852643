package syzdiff.bench.peer;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import syzdiff.bench.setup.Child;
import syzdiff.bench.setup.Rig;
import syzdiff.prog.corpusdb.CorpusDb;

/** Measures of syzkaller's main job. Its start takes minutes, so each run gives several. */
public final class PeerCampaigns {
  private PeerCampaigns() {}

  /** Starts, fuzzes the base kernel against itself, leaves its corpus.db, and is then crashed. */
  public static void fuzzing(Rig rig) throws IOException, InterruptedException {
    try (PeerRun run = new PeerRun(rig, rig.baseKernel(), List.of())) {
      recordFuzzing(rig, run);
      rig.record("coverage", run.coverage());
      List<String> corpus = run.corpus();
      rig.record("corpus", corpus.size());
      CorpusDb.write(rig.file("corpus.db"), CorpusDb.CURRENT_VERSION, corpus);
      rig.record("recovery", recovery(run));
    }
  }

  /** Starts on a real kernel and fuzzes a patch. */
  public static void real(Rig rig) throws IOException, InterruptedException {
    Path patch = rig.settings().requireReal().patch();
    rig.seedCorpus();
    try (PeerRun run =
        new PeerRun(rig, rig.patchedKernel(patch), List.of("-patch", patch.toString()))) {
      recordFuzzing(rig, run);
    }
  }

  private static void recordFuzzing(Rig rig, PeerRun run) throws IOException, InterruptedException {
    Child child = run.child();
    double start = child.await("the first program", () -> run.firstAnswer(any -> true)).seconds();
    rig.record("start", start);
    double cpu = child.cpuSeconds();
    child.letRun(rig.settings().fuzzing());
    double seconds = child.seconds() - start;
    List<Relay.Answer> answers = run.answers();
    rig.record("programs", answers.size() / seconds);
    rig.record("calls", answers.stream().mapToInt(Relay.Answer::calls).sum() / seconds);
    rig.record("cpu", 100 * (child.cpuSeconds() - cpu) / seconds / 2);
    rig.record("memory", child.peakMegabytes());
  }

  /** From the last answer before a crash to the first one after it. */
  private static double recovery(PeerRun run) throws IOException, InterruptedException {
    int life = run.answers().getLast().life();
    try (Child unused = run.provokeCrash()) {
      Relay.Answer next =
          run.child().await("the next boot", () -> run.firstAnswer(answer -> answer.life() > life));
      List<Relay.Answer> answers = run.answers();
      return next.seconds() - answers.get(answers.indexOf(next) - 1).seconds();
    }
  }

  /** Times a patch's first crash and its verdict, as far as they come within the limit. */
  public static void patch(Rig rig, String patch) throws IOException, InterruptedException {
    List<String> options = List.of("-patch", rig.patch(patch).toString());
    try (PeerRun run = new PeerRun(rig, rig.patchedKernel(patch), options)) {
      Child child = run.child();
      Optional<Child.Line> verdict =
          child.awaitUntil(
              (double) rig.settings().peerLimit().toSeconds(),
              () -> child.firstLine("patched-only: "));
      double start =
          run.firstAnswer(any -> true).map(Relay.Answer::seconds).orElse(child.seconds());
      rig.record("fuzzed", child.seconds() - start);
      rig.record("programs", run.answers().size());
      Optional<Child.Line> crash = child.firstLine("patched crashed: .*need repro = true");
      if (crash.isPresent()) {
        double crashed = crash.get().seconds();
        double released =
            child
                .firstLine("starting bug reproductions")
                .map(Child.Line::seconds)
                .orElse(child.seconds());
        double waited = Math.max(0, released - crashed);
        rig.record("crash", crashed - start);
        rig.record("waited", waited);
        verdict.ifPresent(line -> rig.record("verdict", line.seconds() - crashed - waited));
      }
    }
  }
}
