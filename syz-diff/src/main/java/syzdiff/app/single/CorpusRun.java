package syzdiff.app.single;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Lists;
import it.unimi.dsi.fastutil.ints.IntOpenHashSet;
import it.unimi.dsi.fastutil.ints.IntSet;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import syzdiff.app.memory.RunnablePrograms;
import syzdiff.app.text.PlainText;
import syzdiff.executor.guest.Feature;
import syzdiff.executor.request.Collect;
import syzdiff.executor.request.Request;
import syzdiff.executor.request.Result;
import syzdiff.executor.request.RunOptions;
import syzdiff.kernel.context.Crash;
import syzdiff.kernel.context.MachineReport;
import syzdiff.prog.corpusdb.CorpusDb;
import syzdiff.prog.error.UserException;
import syzdiff.prog.program.Program;
import syzdiff.prog.text.ProgramText;

/** Runs the programs of the workdir's corpus.db on all VMs. That file is never written. */
public final class CorpusRun {
  /** So many programs are queued at a time, which bounds the coverage held in memory. */
  private static final int WINDOW = 256;

  private final SingleKernel kernel;
  private final PrintWriter out;
  private final CorpusDb.Contents corpus;
  private final Queue<Request> queue = new ConcurrentLinkedQueue<>();
  private final Set<String> crashTitles = new HashSet<>();

  public CorpusRun(SingleKernel kernel, PrintWriter out) {
    this.kernel = kernel;
    this.out = out;
    this.corpus = CorpusDb.read(kernel.config().workdir().resolve("corpus.db"));
    kernel.context().serve(queue::poll);
  }

  /** Runs every program, again and again until the time is up. Returns whether none crashed. */
  public boolean repeat(MachineReport report, Duration time) throws InterruptedException {
    List<Program> programs = runnable(report).programs();
    Stopwatch clock = Stopwatch.createStarted();
    int answered = 0;
    do {
      for (List<Program> window : Lists.partition(programs, WINDOW)) {
        answered += (int) run(window, RunOptions.PLAIN).stream().filter(Result::answered).count();
      }
    } while (!programs.isEmpty() && clock.elapsed().compareTo(time) < 0);
    out.printf("%d runs finished, %d kinds of crash%n", answered, crashTitles.size());
    return crashTitles.isEmpty();
  }

  /**
   * Keeps the programs that add signal in two runs out of two, shortest first, and writes them to
   * corpus-triaged.db. Returns whether none crashed.
   */
  public boolean triage(MachineReport report) throws InterruptedException {
    if (!report.features().contains(Feature.COVERAGE)) {
      throw new UserException("corpus-triage needs coverage; the config's cover must be true.");
    }
    RunnablePrograms runnable = runnable(report);
    List<Program> programs = new ArrayList<>(runnable.programs());
    programs.sort(Comparator.comparingInt(Program::size));
    RunOptions options = new RunOptions(Collect.COVERAGE, true, true);
    IntSet known = new IntOpenHashSet();
    List<String> kept = new ArrayList<>();
    for (List<Program> window : Lists.partition(programs, WINDOW)) {
      List<Result> first = run(window, options);
      List<Result> second = run(window, options);
      for (int i = 0; i < window.size(); i++) {
        IntSet stable = signal(first.get(i));
        stable.retainAll(signal(second.get(i)));
        if (known.addAll(stable)) {
          kept.add(ProgramText.format(window.get(i)));
        }
      }
    }
    out.printf("%d programs give all %d stable signals%n", kept.size(), known.size());
    save(kept, runnable.cut());
    return crashTitles.isEmpty();
  }

  /** What a program's disabled calls add is unknown here, so {@code preserve_corpus} keeps it. */
  private void save(List<String> kept, List<String> cut) {
    Set<String> texts = new HashSet<>(kept);
    if (kernel.config().preserveCorpus() && !cut.isEmpty()) {
      texts.addAll(cut);
      out.printf("%d programs with disabled calls are kept whole (preserve_corpus)%n", cut.size());
    }
    Path file = kernel.config().workdir().resolve("corpus-triaged.db");
    // Nothing was minimised here, so the programs are no further along than they were.
    CorpusDb.write(file, corpus.version(), texts);
    out.printf("wrote %d programs to %s%n", texts.size(), file);
  }

  private RunnablePrograms runnable(MachineReport report) {
    if (corpus.truncated()) {
      out.println("corpus.db is damaged; the programs before the damage are used");
    }
    RunnablePrograms runnable =
        RunnablePrograms.of(
            kernel.target(), report.calls().enabled(), corpus.programTexts(), corpus.version());
    int left = runnable.candidates().size();
    out.printf(
        "%d programs: %d broken, %d with disabled calls, %d with nothing else; %d to run%n",
        corpus.records().size(),
        runnable.broken(),
        runnable.cut().size(),
        corpus.records().size() - runnable.broken() - left,
        left);
    return runnable;
  }

  private List<Result> run(List<Program> programs, RunOptions options) throws InterruptedException {
    List<Request> requests = programs.stream().map(p -> new Request(p, options)).toList();
    queue.addAll(requests);
    List<Result> results = new ArrayList<>();
    for (int i = 0; i < requests.size(); i++) {
      Result result = requests.get(i).await();
      // A program that was queued behind a crash has not had its turn.
      if (result.outcome() == Result.Outcome.LOST) {
        Request again = new Request(programs.get(i), options);
        queue.add(again);
        result = again.await();
      }
      results.add(result);
    }
    for (Crash crash : kernel.takeCrashes()) {
      if (crashTitles.add(crash.report().title())) {
        out.println("crash: " + PlainText.line(crash.report().title()));
      }
    }
    return results;
  }

  private static IntSet signal(Result result) {
    IntSet signal = new IntOpenHashSet();
    result.calls().forEach(call -> Arrays.stream(call.signal()).forEach(signal::add));
    return signal;
  }
}
