package syzdiff.bench.ours;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import syzdiff.app.memory.CorpusMemory;
import syzdiff.bench.setup.Child;
import syzdiff.bench.setup.Rig;
import syzdiff.executor.guest.Agent;
import syzdiff.prog.corpusdb.CorpusDb;
import syzdiff.prog.generation.CallPriorities;
import syzdiff.prog.generation.Dictionary;
import syzdiff.prog.generation.Generator;
import syzdiff.prog.random.Dice;
import syzdiff.prog.syzlang.DescriptionSet;
import syzdiff.prog.syzlang.Descriptions;
import syzdiff.prog.text.ProgramText;
import syzdiff.prog.types.CallAttributes;
import syzdiff.prog.types.Syscall;
import syzdiff.prog.types.Target;

/** Measures of the host alone: the real command, with bench/stand-in in the place of QEMU. */
public final class StandIn {
  private static final int LARGE_CORPUS = 50_000;

  /** So few that the corpus soon stops growing, as in a long run. */
  private static final int FEW_RARE_EDGES = 1_000;

  /** So many that nearly every program has one of its own. */
  private static final int MANY_RARE_EDGES = 10_000_000;

  /** Programs before the host counts as warm: compiled, and past its first finds. */
  private static final int WARM_UP = 20_000;

  private StandIn() {}

  /** How many programs a second so many VMs get, half of them for each kernel. */
  public static void feed(Rig rig, int vms) throws IOException, InterruptedException {
    try (OurRun run = start(rig, vms, FEW_RARE_EDGES)) {
      OurRun.Counts start = run.await("the warm-up", counts -> counts.programs() >= WARM_UP);
      run.child().letRun(rig.settings().sample());
      OurRun.Counts end = run.counts();
      rig.record("programs", programs(start, end) / (end.seconds() - start.seconds()));
      rig.record("micros", microsForEach(start, end));
    }
  }

  /** The peak memory of a run that takes in a large corpus of an earlier run, and goes on. */
  public static void largeCorpus(Rig rig) throws IOException, InterruptedException {
    Path learnt = Files.createDirectories(CorpusMemory.folderIn(rig.file("new")));
    CorpusDb.write(learnt.resolve(CorpusMemory.PROGRAMS), CorpusDb.CURRENT_VERSION, generate(rig));
    try (OurRun run = start(rig, 8, MANY_RARE_EDGES)) {
      OurRun.Counts start =
          run.await("the corpus to fill", counts -> counts.corpus() >= LARGE_CORPUS);
      run.child().letRun(rig.settings().sample());
      OurRun.Counts end = run.counts();
      rig.record("memory", run.child().peakMegabytes());
      rig.record("micros", microsForEach(start, end));
    }
  }

  private static long programs(OurRun.Counts start, OurRun.Counts end) {
    return end.programs() + end.basePrograms() - start.programs() - start.basePrograms();
  }

  private static double microsForEach(OurRun.Counts start, OurRun.Counts end) {
    return 1e6 * (end.cpuSeconds() - start.cpuSeconds()) / programs(start, end);
  }

  /** Programs of one to eight calls, with those that make their resources among them. */
  private static Set<String> generate(Rig rig) {
    Path checkout = rig.settings().syzkaller().orElse(null);
    Target target =
        Descriptions.load(new DescriptionSet(checkout, DescriptionSet.Mode.MANUAL, List.of()));
    Set<Syscall> calls =
        target.syscalls().stream()
            .filter(call -> !call.attributes().has(CallAttributes.Flag.NO_GENERATE))
            .filter(call -> !call.attributes().has(CallAttributes.Flag.DISABLED))
            .collect(Collectors.toSet());
    Generator generator = new Generator(target, CallPriorities.of(target, calls), Dictionary.EMPTY);
    Dice dice = Dice.seeded(1);
    Set<String> texts = new LinkedHashSet<>();
    while (texts.size() < LARGE_CORPUS) {
      texts.add(ProgramText.format(generator.generate(dice, 1 + dice.below(8))));
    }
    return texts;
  }

  private static OurRun start(Rig rig, int vms, int rareEdges)
      throws IOException, InterruptedException {
    Path root = rig.settings().root();
    String binary = rig.file("stand-in").toString();
    Child.run(
        List.of(
            "gcc",
            "-O2",
            "-Wall",
            "-Wextra",
            "-Werror",
            "-I" + root.resolve("executor/src/main/c"),
            "-DAGENT_VERSION=\"" + Agent.version() + '"',
            "-DRARE_EDGES=" + rareEdges,
            "-o",
            binary,
            root.resolve("bench/stand-in/machine.c").toString(),
            root.resolve("bench/stand-in/guest.c").toString()));
    Map<String, ?> vm = Map.of("qemu", binary, "count", vms / 2);
    return new OurRun(rig, rig.baseKernel(), rig.settings().syzkaller(), vm, List.of("-force"));
  }
}
