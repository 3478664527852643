package syzdiff.selftests.outcome;

import com.google.common.collect.ListMultimap;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import syzdiff.prog.api.Internal;

/** Runs tests on the patched kernel, and those that fail there on both kernels again and again. */
@Internal
public record TestComparison(TestKernel patched, TestKernel base, Listener listener) {
  /**
   * How often a selftest runs in each further boot of each kernel. Most that fail do so on base
   * too.
   */
  private static final List<Integer> RUNS = List.of(1, 5);

  /**
   * Cases that have failed in every run on the patched kernel.
   *
   * @param onBase in each of which they passed; none if base lacks the suite
   */
  @Internal
  public record Failure(
      TreeTest test, Set<String> cases, List<TestResult> onPatched, List<TestResult> onBase) {}

  /** Hears of the outcomes as they come. */
  @Internal
  public interface Listener {
    void ran(TreeTest test, int cases);

    /** The test says nothing against the patch, whatever was heard of it before. */
    void cleared(TreeTest test);

    void suspected(Failure failure);

    void confirmed(Failure failure);

    void notice(String text);
  }

  public void run(List<TreeTest> tests) throws IOException, InterruptedException {
    List<Failure> open = firstRuns(tests);
    for (int round = 0; round < RUNS.size() && !open.isEmpty(); round++) {
      ListMultimap<TreeTest, TestResult> onBase = base.run(testsOf(open), RUNS.get(round));
      List<Failure> passing = new ArrayList<>();
      open.forEach(failure -> weighBase(failure, onBase.get(failure.test()), passing));
      open = new ArrayList<>();
      if (!passing.isEmpty()) {
        ListMultimap<TreeTest, TestResult> again = patched.run(testsOf(passing), RUNS.get(round));
        for (Failure failure : passing) {
          weighPatched(failure, again.get(failure.test()), open);
        }
      }
    }
    open.forEach(listener::confirmed);
  }

  /** A test that ends the kernel keeps those after it from running, so they get another boot. */
  private List<Failure> firstRuns(List<TreeTest> tests) throws IOException, InterruptedException {
    List<Failure> failures = new ArrayList<>();
    List<TreeTest> left = new ArrayList<>(tests);
    while (!left.isEmpty()) {
      ListMultimap<TreeTest, TestResult> runs = patched.run(List.copyOf(left), 1);
      for (TreeTest test : left) {
        runs.get(test).stream().findFirst().ifPresent(run -> weighFirst(test, run, failures));
      }
      left.removeAll(runs.keySet());
      if (runs.values().stream().noneMatch(run -> run.whole() == TestResult.Outcome.UNFINISHED)) {
        break;
      }
    }
    left.forEach(test -> listener.notice("The %s gave no result.".formatted(test.label())));
    return failures;
  }

  private void weighFirst(TreeTest test, TestResult run, List<Failure> failures) {
    if (run.whole() == TestResult.Outcome.SKIPPED) {
      listener.notice(
          "The %s skipped itself, as it lacks something in this guest.".formatted(test.label()));
    } else {
      listener.ran(test, Math.max(1, run.cases().size() - 1));
    }
    if (run.failed().isEmpty()) {
      listener.cleared(test);
    } else {
      failures.add(new Failure(test, run.failed(), List.of(run), List.of()));
    }
  }

  private void weighBase(Failure failure, List<TestResult> runs, List<Failure> passing) {
    Set<String> cases = new LinkedHashSet<>(failure.cases());
    runs.forEach(run -> cases.retainAll(run.passed()));
    Failure now =
        new Failure(failure.test(), cases, failure.onPatched(), plus(failure.onBase(), runs));
    if (cases.isEmpty()) {
      listener.cleared(failure.test());
      listener.notice(
          "The %s %s on the patched kernel, but does not pass on base here either."
              .formatted(
                  failure.test().label(),
                  failure.onPatched().getFirst().whole() == TestResult.Outcome.UNFINISHED
                      ? "did not finish in %d s".formatted(TestBoots.TEST_LIMIT.toSeconds())
                      : "fails"));
      return;
    }
    listener.suspected(now);
    if (!runs.isEmpty()) {
      passing.add(now);
    }
  }

  private void weighPatched(Failure failure, List<TestResult> runs, List<Failure> failing) {
    Set<String> cases = new LinkedHashSet<>(failure.cases());
    runs.forEach(run -> cases.retainAll(run.failed()));
    if (cases.isEmpty()) {
      listener.cleared(failure.test());
      listener.notice(
          "The %s fails on the patched kernel only at times.".formatted(failure.test().label()));
    } else if (!runs.isEmpty()) {
      failing.add(
          new Failure(failure.test(), cases, plus(failure.onPatched(), runs), failure.onBase()));
    }
  }

  private static List<TreeTest> testsOf(List<Failure> failures) {
    return failures.stream().map(Failure::test).toList();
  }

  private static List<TestResult> plus(List<TestResult> some, List<TestResult> more) {
    List<TestResult> all = new ArrayList<>(some);
    all.addAll(more);
    return all;
  }
}
