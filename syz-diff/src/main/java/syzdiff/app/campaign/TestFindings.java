package syzdiff.app.campaign;

import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.common.base.Ascii;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.app.result.ResultFiles;
import syzdiff.kernel.config.KernelConfig;
import syzdiff.kernel.config.VmConfig;
import syzdiff.kernel.vm.qemu.TestVm;
import syzdiff.prog.api.Internal;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.FindingKind;
import syzdiff.repro.finding.Findings;
import syzdiff.repro.finding.Status;
import syzdiff.repro.loop.Recheck;
import syzdiff.selftests.c.CSelftests;
import syzdiff.selftests.outcome.TestBoots;
import syzdiff.selftests.outcome.TestComparison;
import syzdiff.selftests.outcome.TestResult;
import syzdiff.selftests.outcome.TreeTest;

/** Findings for a test of the tree that only the patched kernel fails. */
@Internal
public final class TestFindings {
  private static final Logger log = LoggerFactory.getLogger(TestFindings.class);
  private static final String TEST_FILE = "test.json";
  private static final int MAX_CASES_TEXT = 200;

  /** What {@link #TEST_FILE} holds. */
  record Stored(boolean kunit, String name, Set<String> cases) {}

  private TestFindings() {}

  static String title(TreeTest test) {
    return "failing " + test.label();
  }

  static void record(
      Findings findings, TestComparison.Failure failure, Status status, double seconds) {
    TreeTest test = failure.test();
    String id = Finding.idOf(title(test));
    Finding.Builder finding =
        Finding.builder(
                FindingKind.TEST_FAILURE,
                title(test),
                findings.find(id).map(Finding::firstSeenSeconds).orElse(seconds))
            .status(status, reason(failure, status), seconds)
            .addFiles(List.of(TEST_FILE, "patched_report"));
    findings.writeFile(
        id,
        TEST_FILE,
        ResultFiles.json(new Stored(test instanceof TreeTest.Suite, test.name(), failure.cases())));
    findings.writeFile(id, "patched_report", failure.onPatched().getLast().output());
    if (!failure.onBase().isEmpty()) {
      findings.writeFile(id, "base_report", failure.onBase().getLast().output());
      finding.addFiles(List.of("base_report"));
    }
    findings.put(finding.build());
  }

  private static String reason(TestComparison.Failure failure, Status status) {
    List<String> named =
        failure.cases().stream().filter(name -> !name.equals(TestResult.WHOLE)).toList();
    String what =
        named.isEmpty()
            ? "The test"
            : Ascii.truncate(String.join(", ", named), MAX_CASES_TEXT, "...");
    if (failure.onBase().isEmpty()) {
      return what + " failed on the patched kernel, and base has no result to compare with.";
    }
    return "%s failed in %d of %2$d runs on the patched kernel, and passed in %d of %3$d on base%s."
        .formatted(
            what,
            failure.onPatched().size(),
            failure.onBase().size(),
            status == Status.PATCHED_ONLY ? "" : ", which are too few to be sure");
  }

  /**
   * Runs a finding's test on a third kernel.
   *
   * @param source the tree to take a selftest from
   */
  public static Recheck.Answer recheck(
      Finding finding, Findings findings, KernelConfig kernel, Path source)
      throws InterruptedException {
    try {
      Stored stored =
          new JsonMapper()
              .readValue(findings.file(finding.id(), TEST_FILE).orElse(""), Stored.class);
      Optional<TreeTest> test =
          stored.kunit()
              ? Optional.of(new TreeTest.Suite(stored.name()))
              : CSelftests.build(source, stored.name())
                  .map(executable -> new TreeTest.Selftest(stored.name(), executable));
      if (test.isEmpty() || !(kernel.vm() instanceof VmConfig.Qemu vm)) {
        return Recheck.Answer.UNKNOWN;
      }
      for (TestResult run :
          new TestBoots(new TestVm(kernel, vm)).run(List.of(test.get()), 1).values()) {
        if (run.passed().containsAll(stored.cases())) {
          return Recheck.Answer.SURVIVES;
        } else if (run.failed().stream().anyMatch(stored.cases()::contains)) {
          return Recheck.Answer.SHOWS;
        }
      }
    } catch (IOException e) {
      log.warn("cannot run the test of \"{}\": {}", finding.title(), e.getMessage());
    }
    return Recheck.Answer.UNKNOWN;
  }
}
