package syzdiff.repro.loop;

import static syzdiff.repro.loop.Outcome.Kind.BASE_CRASHED;
import static syzdiff.repro.loop.Outcome.Kind.INCOMPLETE;
import static syzdiff.repro.loop.Outcome.Kind.NOT_REPRODUCED;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import syzdiff.kernel.context.Crash;
import syzdiff.kernel.crash.BugMatcher;
import syzdiff.kernel.crash.CrashKind;
import syzdiff.kernel.crash.Report;
import syzdiff.prog.program.Program;
import syzdiff.prog.random.Dice;
import syzdiff.repro.finding.Side;
import syzdiff.repro.lab.AbandonedException;
import syzdiff.repro.lab.Bench;
import syzdiff.repro.lab.Journal;
import syzdiff.repro.lab.Lab;
import syzdiff.repro.lab.Recipe;
import syzdiff.repro.lab.Task;
import syzdiff.repro.search.Probe;
import syzdiff.repro.search.Reach;
import syzdiff.repro.search.Reducer;
import syzdiff.repro.search.Search;

/** One attempt at deciding a crash: replay it on base, reproduce it, minimise it, check base. */
final class Investigation implements Bench.Control {
  /** Enough for a hang, each of whose trials takes minutes. */
  private static final Duration TIME_LIMIT = Duration.ofMinutes(45);

  private final Lab lab;
  private final Casebook casebook;
  private final Agenda agenda;
  private final Dice dice;
  private final Casebook.Assignment assignment;
  private final Crash crash;
  private final String title;
  private final Journal journal;
  private final double deadline;

  Investigation(
      Lab lab, Casebook casebook, Agenda agenda, Dice dice, Casebook.Assignment assignment) {
    this.lab = lab;
    this.casebook = casebook;
    this.agenda = agenda;
    this.dice = dice;
    this.assignment = assignment;
    crash = assignment.crash();
    title = crash.report().title();
    journal = new Journal(lab.clock(), title);
    deadline = lab.clock().seconds() + TIME_LIMIT.toSeconds();
  }

  /** A lost connection, silence or a garbled report could be any bug. */
  static boolean namesNoBug(Report report) {
    return report.corrupted() || report.kind().isSynthetic();
  }

  /** Whether any crash of base on the same program may be this one. A failed agent is no crash. */
  static boolean standsForAnyCrash(Report report) {
    return namesNoBug(report) && report.kind() != CrashKind.AGENT_FAILURE;
  }

  @Override
  public boolean isCancelled() {
    return casebook.looksShared(title) || lab.clock().seconds() > deadline;
  }

  @Override
  public boolean isHurried() {
    return agenda.isEnding();
  }

  @Override
  public boolean expectsHang() {
    return crash.report().kind().isHang();
  }

  void run() throws InterruptedException {
    try {
      if (assignment.facts().patched().isEmpty()) {
        replayOnPatched();
      } else if (!casebook.looksShared(title)
          || noteReach(title, Replays.lastProgram(crash).programs())) {
        decide();
      }
    } catch (AbandonedException e) {
      // One that was cancelled because base showed the bug is on the agenda again.
      boolean rescheduled = !assignment.facts().seenOnBase() && casebook.looksShared(title);
      if (!rescheduled && !assignment.facts().patched().isEmpty()) {
        String why = lab.clock().seconds() > deadline ? "reproducing it took too long" : e.reason();
        record(title, Conclusion.of(Outcome.of(INCOMPLETE, "%s", why)));
      }
    }
  }

  /** Base runs only a sample of the programs, later, so its crash may not be base's alone. */
  private void replayOnPatched() throws InterruptedException {
    try (Bench patched = new Bench(lab, Side.PATCHED, new BudgetedWork(agenda, expectsHang()))) {
      patched
          .crashOf(Replays.wholeLog(crash))
          .ifPresent(found -> casebook.sighted(Side.PATCHED, found));
    }
  }

  private boolean noteReach(String subject, List<Program> programs) throws InterruptedException {
    Bench.Control control = expectsHang() ? Bench.Control.HANG : Bench.Control.NONE;
    try (Bench patched = new Bench(lab, Side.PATCHED, control)) {
      boolean reached = Reach.reachesPatch(lab, patched, programs);
      casebook.amend(subject, found -> found.facts = found.facts.withReach(reached));
      return reached;
    }
  }

  private void decide() throws InterruptedException {
    Recipe last = Replays.lastProgram(crash);
    Optional<Crash> onBase = replayOnBase(last);
    if (onBase.isPresent() && lab.patch().sameBug(List.of(crash.report()), onBase.get().report())) {
      record(title, Conclusion.crashesBase(last, onBase.get()));
      return;
    }
    onBase.ifPresent(other -> casebook.sighted(Side.BASE, other));

    try (Bench patched = new Bench(lab, Side.PATCHED, this)) {
      Probe probe = new Probe(patched, this::isWanted);
      Optional<Recipe> found =
          Search.find(
              probe,
              crash,
              assignment.attempt(),
              assignment.recurred(),
              journal,
              lab.patch().changedFunctions(),
              () -> casebook.otherCulprits(title));
      if (found.isEmpty()) {
        patched.close();
        record(title, withoutReproducer(last, onBase));
      } else if (!mergesAway(probe)) {
        checkOnBase(patched, probe, found.get());
      }
    }
  }

  private void checkOnBase(Bench patched, Probe probe, Recipe found) throws InterruptedException {
    Recipe recipe = reduce(patched, probe, found);
    if (expectsHang() && !hangsForLong(patched, recipe)) {
      String why = "its reproducer holds the kernel up for only a few seconds";
      record(title, Conclusion.of(Outcome.of(NOT_REPRODUCED, "%s", why)));
    } else if (!mergesAway(probe)) {
      List<Report> known =
          Stream.concat(Stream.of(crash), probe.seen().stream()).map(Crash::report).toList();
      settle(
          new BaseTrial(lab, this, dice, journal)
              .run(patched, recipe, found.patient(), this::isWanted, known));
    }
  }

  /**
   * One bug often has several titles, so any new report will do; a known bug is only in the way.
   */
  private boolean isWanted(Report report) {
    return isOwn(report) || !(report.kind().isSynthetic() || casebook.isBystander(report));
  }

  /** The other trials take a few seconds' wait for a hang, which mere slowness could give too. */
  private boolean hangsForLong(Bench hurried, Recipe recipe) throws InterruptedException {
    hurried.close();
    try (Bench patient = new Bench(lab, Side.PATCHED, Bench.Control.NONE)) {
      // The second try repeats, in case the first lost a race.
      for (Recipe each : List.of(recipe, recipe.withRepeat(Search.STALL_WAIT))) {
        if (patient
            .crashOf(each.withLinger(Search.STALL_WAIT))
            .filter(c -> isWanted(c.report()))
            .isPresent()) {
          return true;
        }
      }
      return false;
    }
  }

  /** Base does the boot that its check needs meanwhile. If that takes longer, fuzzing goes on. */
  private Recipe reduce(Bench patched, Probe probe, Recipe found) throws InterruptedException {
    try (Task<Boolean> boot = Task.start("boot base", this::prepareBase)) {
      Recipe small = Reducer.onPatched(lab, probe, found, journal);
      patched.close();
      boot.join();
      return Reducer.withoutThreads(lab, probe, small, journal).patient();
    }
  }

  private boolean prepareBase() throws InterruptedException {
    try (Bench base = new Bench(lab, Side.BASE, this)) {
      base.prepareSecondBoot();
      return true;
    }
  }

  private boolean isOwn(Report report) {
    return report.title().equals(title) || BugMatcher.same(crash.report(), report, Map.of());
  }

  private boolean mergesAway(Probe probe) {
    return probe.seen().stream()
        .anyMatch(c -> casebook.mergeIntoAccused(title, c.report().title()));
  }

  private Conclusion withoutReproducer(Recipe last, Optional<Crash> lastOnBase)
      throws InterruptedException {
    Report report = crash.report();
    if (lastOnBase.isPresent() && standsForAnyCrash(report)) {
      return Conclusion.crashesBase(last, lastOnBase.get());
    }
    Recipe log = Replays.wholeLog(crash);
    Optional<Crash> onBase = replayOnBase(log);
    if (onBase.isPresent() && lab.patch().sameBug(List.of(report), onBase.get().report())) {
      return Conclusion.crashesBase(log, onBase.get());
    }
    onBase.ifPresent(found -> casebook.sighted(Side.BASE, found));
    int attempts = assignment.attempt() + 1;
    return Conclusion.of(
        Outcome.of(
            NOT_REPRODUCED,
            "it was not reproduced in %s",
            attempts == 1 ? "one attempt" : attempts + " attempts"));
  }

  /**
   * A verdict holds only for the crashes that the reproducer gave, so it goes under their title.
   */
  private void settle(Conclusion conclusion) throws InterruptedException {
    List<Crash> reproduced = conclusion.reproduced();
    boolean own = reproduced.isEmpty() || reproduced.stream().anyMatch(c -> isOwn(c.report()));
    String subject = own ? title : reproduced.getFirst().report().title();
    if (!own) {
      casebook.sighted(Side.PATCHED, reproduced.getFirst());
    }
    boolean recorded = record(subject, conclusion);
    if (!own && !casebook.mergeIntoAccused(title, subject)) {
      record(
          title,
          Conclusion.of(
              Outcome.of(NOT_REPRODUCED, "its programs gave another crash (%s)", subject)));
    }
    Recipe recipe = conclusion.recipe();
    if (!recorded || recipe == null || reproduced.isEmpty()) {
      return;
    }
    // Decides what the finding becomes, should base show the same title later.
    if (conclusion.outcome().kind() != BASE_CRASHED
        && reproduced.stream().noneMatch(c -> lab.patch().isOnStackOf(c.report()))) {
      noteReach(subject, recipe.programs());
    } else {
      // For the coverage of the patch: a line that always crashes shows in no other run.
      try (Bench patched = new Bench(lab, Side.PATCHED, Bench.Control.NONE)) {
        Reach.reachesPastCrash(lab, patched, recipe.programs());
      }
    }
    new StandaloneReproducer(lab, casebook, subject).write(recipe, reproduced);
  }

  private boolean record(String subject, Conclusion conclusion) {
    journal.note(conclusion.outcome().detail());
    Crash shown = conclusion.reproduced().isEmpty() ? crash : conclusion.reproduced().getFirst();
    long stamp = shown.time().getEpochSecond();
    return casebook.conclude(
        subject,
        conclusion,
        Map.of(stamp + ".crash.log", shown.log(), stamp + ".repro.log", journal.text()));
  }

  private Optional<Crash> replayOnBase(Recipe recipe) throws InterruptedException {
    if (recipe.programs().isEmpty()) {
      return Optional.empty();
    }
    try (Bench base = new Bench(lab, Side.BASE, this)) {
      Optional<Crash> found = base.crashOf(recipe);
      journal.note(
          "on base, " + found.map(c -> c.report().title()).orElse("no crash") + ": " + recipe);
      return found;
    }
  }
}
