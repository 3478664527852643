package syzdiff.repro.loop;

import static syzdiff.repro.loop.Outcome.Kind.BASE_CRASHED;
import static syzdiff.repro.loop.Outcome.Kind.BASE_CRASHED_OTHERWISE;
import static syzdiff.repro.loop.Outcome.Kind.BASE_SURVIVED;
import static syzdiff.repro.loop.Outcome.Kind.UNRELIABLE;

import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import syzdiff.kernel.context.Crash;
import syzdiff.kernel.crash.Report;
import syzdiff.prog.random.Dice;
import syzdiff.repro.check.Certainty;
import syzdiff.repro.check.Reliability;
import syzdiff.repro.check.SurvivalCheck;
import syzdiff.repro.check.Variants;
import syzdiff.repro.finding.Side;
import syzdiff.repro.finding.Tally;
import syzdiff.repro.lab.Bench;
import syzdiff.repro.lab.Journal;
import syzdiff.repro.lab.Lab;
import syzdiff.repro.lab.Recipe;
import syzdiff.repro.lab.Task;

/** Puts a minimised reproducer to the test on both kernels at once, and says what follows. */
final class BaseTrial {
  private final Lab lab;
  private final Bench.Control control;
  private final Dice dice;
  private final Journal journal;

  private record OnBase(SurvivalCheck check, Variants.Tried variants) {}

  BaseTrial(Lab lab, Bench.Control control, Dice dice, Journal journal) {
    this.lab = lab;
    this.control = control;
    this.dice = dice;
    this.journal = journal;
  }

  /**
   * Measures and checks a recipe. It gives the patched VM back as soon as that is done with.
   *
   * @param whole the recipe before it was minimised
   * @param wanted which reports of the patched kernel count as the bug
   * @param known the reports that the bug has given so far
   */
  Conclusion run(
      Bench patched, Recipe recipe, Recipe whole, Predicate<Report> wanted, List<Report> known)
      throws InterruptedException {
    Predicate<Report> sameBug = report -> lab.patch().sameBug(known, report);
    Reliability reliability;
    OnBase onBase;
    // Base needs the least number of runs whatever the measurement says, so it starts at once.
    try (Task<OnBase> first =
        Task.start("check on base", () -> check(recipe, Certainty.MIN_BASE_RUNS, sameBug))) {
      reliability = Reliability.measure(patched, recipe, whole, wanted);
      journal.note("on patched: " + reliability.tally() + " with " + reliability.recipe());
      patched.close();
      onBase = first.join();
    }
    OptionalInt needed = reliability.baseRuns();
    if (needed.isPresent() && onBase.check().crash().isEmpty() && !onBase.variants().equivalent()) {
      if (reliability.recipe().equals(recipe)) {
        try (Bench base = new Bench(lab, Side.BASE, control)) {
          onBase.check().runUntil(base, needed.getAsInt());
        }
      } else {
        OnBase again = check(reliability.recipe(), needed.getAsInt(), sameBug);
        onBase = new OnBase(again.check(), again.variants().plus(onBase.variants()));
      }
    }
    journal.note(
        "on base: " + onBase.check().tally() + ", " + onBase.variants().runs() + " variants");
    return conclude(reliability, onBase);
  }

  private OnBase check(Recipe recipe, int runs, Predicate<Report> sameBug)
      throws InterruptedException {
    try (Bench base = new Bench(lab, Side.BASE, control)) {
      SurvivalCheck check = new SurvivalCheck(recipe, sameBug);
      check.runUntil(base, runs);
      return new OnBase(
          check,
          check.crash().isPresent()
              ? Variants.Tried.NONE
              : Variants.run(lab, base, recipe, dice, sameBug));
    }
  }

  private Conclusion conclude(Reliability reliability, OnBase onBase) {
    List<Report> reports = reliability.seen().stream().map(Crash::report).toList();
    Map<Boolean, List<Crash>> variants =
        onBase.variants().crashes().stream()
            .collect(
                Collectors.partitioningBy(crash -> lab.patch().sameBug(reports, crash.report())));
    List<Crash> alike = variants.getOrDefault(true, List.of());
    List<Crash> unrelated = variants.getOrDefault(false, List.of());
    unrelated.forEach(
        crash -> journal.note("a variant crashed base with " + crash.report().title()));
    Tally patched = reliability.tally();
    Tally base = onBase.check().tally();
    String onPatched =
        "the reproducer crashed the patched kernel in %d of %d runs"
            .formatted(patched.crashes(), patched.runs());

    Crash direct = onBase.check().crash().orElse(null);
    Crash same = null;
    List<Crash> bystanders = alike;
    Outcome outcome;
    if (direct != null && showsOneOf(reports, direct.report())) {
      same = direct;
      outcome = Outcome.of(BASE_CRASHED, "%s, and base too", onPatched);
    } else if (onBase.variants().equivalent() && !alike.isEmpty()) {
      same = alike.getFirst();
      bystanders = List.of();
      outcome =
          Outcome.of(
              BASE_CRASHED, "base crashed with threads, another fault number or another schedule");
    } else if (direct != null) {
      bystanders = List.of(direct);
      outcome =
          Outcome.of(
              reports.isEmpty() ? UNRELIABLE : BASE_CRASHED_OTHERWISE,
              "%s, and gave another crash on base (%s)",
              onPatched,
              direct.report().title());
    } else if (onBase.variants().equivalent()) {
      bystanders = unrelated;
      outcome =
          Outcome.of(
              BASE_CRASHED_OTHERWISE,
              "%s, and the same calls gave another crash on base (%s)",
              onPatched,
              unrelated.getFirst().report().title());
    } else if (reliability.baseRuns().isEmpty()) {
      outcome = Outcome.of(UNRELIABLE, "%s, too few to compare", onPatched);
    } else {
      String aside =
          unrelated.isEmpty()
              ? ""
              : "; a variant of it gave another crash on base (%s)"
                  .formatted(unrelated.getFirst().report().title());
      outcome =
          Outcome.of(
              BASE_SURVIVED,
              "%s, and base in 0 of %d runs over %s%s%s",
              onPatched,
              base.runs(),
              base.boots() == 1
                  ? "one boot, as its VM cannot be rebooted"
                  : base.boots() + " boots",
              aside,
              raceNote(reliability.recipe()));
    }
    return new Conclusion(
        outcome,
        reliability.recipe(),
        patched,
        base,
        onBase.variants().runs(),
        reliability.seen(),
        same,
        bystanders);
  }

  private static String raceNote(Recipe recipe) {
    return recipe.programs().stream()
        .flatMap(program -> program.calls().stream())
        .flatMap(call -> Stream.ofNullable(call.properties().preemption()))
        .findFirst()
        .map(place ->
            "; it is a race, forced in %s, and base survived being stopped at each step of the same code"
                .formatted(place.place()))
        .orElse("");
  }

  /** Reports that name no bug cannot be told from any other crash of the same program. */
  private boolean showsOneOf(List<Report> patched, Report base) {
    return lab.patch().sameBug(patched, base)
        || (!patched.isEmpty() && patched.stream().allMatch(Investigation::standsForAnyCrash));
  }
}
