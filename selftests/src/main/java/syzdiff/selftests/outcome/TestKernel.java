package syzdiff.selftests.outcome;

import com.google.common.collect.ListMultimap;
import java.io.IOException;
import java.util.List;
import syzdiff.prog.api.Internal;

/** A kernel that runs tests. */
@Internal
@FunctionalInterface
public interface TestKernel {
  /** Boots anew, and gives the runs of each test that the kernel got to. A suite runs only once. */
  ListMultimap<TreeTest, TestResult> run(List<TreeTest> tests, int times)
      throws IOException, InterruptedException;
}
