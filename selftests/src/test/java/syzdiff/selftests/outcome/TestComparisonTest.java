package syzdiff.selftests.outcome;

import static org.assertj.core.api.Assertions.assertThat;
import static syzdiff.selftests.outcome.TestResult.Outcome.FAILED;
import static syzdiff.selftests.outcome.TestResult.Outcome.PASSED;
import static syzdiff.selftests.outcome.TestResult.Outcome.SLOW;
import static syzdiff.selftests.outcome.TestResult.Outcome.UNFINISHED;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import syzdiff.selftests.outcome.TestComparison.Failure;
import syzdiff.selftests.outcome.TestResult.Outcome;

class TestComparisonTest implements TestComparison.Listener {
  private static final TreeTest LAMP = new TreeTest.Suite("lamp");

  private final List<String> heard = new ArrayList<>();

  /** Each boot has the next outcome, and the last stays. With none, the test is not there. */
  private static TestKernel kernel(Outcome... outcomes) {
    AtomicInteger boots = new AtomicInteger();
    return (tests, times) -> {
      ListMultimap<TreeTest, TestResult> runs = ArrayListMultimap.create();
      if (outcomes.length > 0) {
        Outcome outcome = outcomes[Math.min(boots.getAndIncrement(), outcomes.length - 1)];
        runs.put(tests.getFirst(), new TestResult(Map.of(TestResult.WHOLE, outcome), ""));
      }
      return runs;
    };
  }

  private List<String> compare(TestKernel patched, TestKernel base) throws Exception {
    heard.clear();
    new TestComparison(patched, base, this).run(List.of(LAMP));
    return heard;
  }

  @Test
  void aTestThatAlwaysFailsOnPatchedAndAlwaysPassesOnBaseIsConfirmed() throws Exception {
    assertThat(compare(kernel(FAILED), kernel(PASSED))).endsWith("confirmed 3 2");
    assertThat(compare(kernel(UNFINISHED), kernel(PASSED))).endsWith("confirmed 3 2");
  }

  @Test
  void oneOtherOutcomeOnEitherKernelClearsIt() throws Exception {
    assertThat(compare(kernel(PASSED), kernel(FAILED))).endsWith("cleared");
    assertThat(compare(kernel(FAILED, FAILED, PASSED), kernel(PASSED))).endsWith("cleared");
    assertThat(compare(kernel(FAILED), kernel(PASSED, FAILED))).endsWith("cleared");
    assertThat(compare(kernel(UNFINISHED), kernel(SLOW))).endsWith("cleared");
  }

  @Test
  void aFailingSuiteThatBaseLacksStaysSuspected() throws Exception {
    assertThat(compare(kernel(FAILED), kernel())).endsWith("suspected");
  }

  @Test
  void theTestsAfterOneThatEndsTheKernelGetAnotherBoot() throws Exception {
    new TestComparison(kernel(UNFINISHED, PASSED), kernel(FAILED), this)
        .run(List.of(LAMP, new TreeTest.Suite("plug")));

    assertThat(heard).contains("ran lamp", "ran plug");
  }

  @Override
  public void ran(TreeTest test, int cases) {
    heard.add("ran " + test.name());
  }

  @Override
  public void cleared(TreeTest test) {
    heard.add("cleared");
  }

  @Override
  public void suspected(Failure failure) {
    heard.add("suspected");
  }

  @Override
  public void confirmed(Failure failure) {
    heard.add("confirmed " + failure.onPatched().size() + " " + failure.onBase().size());
  }

  @Override
  public void notice(String text) {}
}
