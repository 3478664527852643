package syzdiff.app.review;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.app.campaign.Recorder;
import syzdiff.app.evidence.Retest;
import syzdiff.app.result.Options;
import syzdiff.app.saved.RunSetup;
import syzdiff.app.text.PlainText;
import syzdiff.kernel.config.KernelConfig;
import syzdiff.kernel.context.BootException;
import syzdiff.kernel.context.ContextOptions;
import syzdiff.kernel.context.KernelContext;
import syzdiff.kernel.context.MachineReport;
import syzdiff.kernel.kconfig.KernelConfiguration;
import syzdiff.repro.check.Certainty;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.FindingKind;
import syzdiff.repro.finding.Reproducer;
import syzdiff.repro.finding.Status;

/** Tries an earlier version's findings on the new patched kernel, and records each answer. */
final class Retester {
  private static final Logger log = LoggerFactory.getLogger(Retester.class);

  private final EarlierRun earlier;
  private final Recorder recorder;
  private final Map<String, Retest> answers = new LinkedHashMap<>();

  Retester(EarlierRun earlier, Recorder recorder) {
    this.earlier = earlier;
    this.recorder = recorder;
    if (earlier.ledger().all().isEmpty()) {
      recorder.notice("The run that -since names has no open finding to retest.");
    }
    answerAll(
        finding -> true,
        Retest.Outcome.NOT_DECIDED,
        "the new kernel did not get as far as running it");
  }

  /** They seed the fuzzing, since a fix is often incomplete. */
  List<Reproducer> reproducers() {
    return earlier.ledger().all().stream()
        .map(Finding::reproducer)
        .filter(Objects::nonNull)
        .toList();
  }

  void buildFailed(String title) {
    answerAll(
        finding -> finding.title().equals(title),
        Retest.Outcome.STILL_THERE,
        "the build fails in the same way");
  }

  /**
   * @param renames from a function's name in the new patched kernel to its name in base
   */
  void run(KernelConfig config, Map<String, String> renames) throws InterruptedException {
    answerAll(
        finding -> finding.kind() == FindingKind.BUILD_FAILURE,
        Retest.Outcome.FIXED,
        "the kernel builds");
    List<Finding> open =
        earlier.ledger().all().stream()
            .filter(finding -> finding.kind() != FindingKind.BUILD_FAILURE)
            .toList();
    if (open.isEmpty()) {
      return;
    }
    log.info("retesting the earlier findings");
    Options options = recorder.plan().options();
    try (KernelContext context =
        KernelContext.start(
            "retest",
            config,
            earlier.target(),
            new ContextOptions(options.debug(), options.cold()),
            crash -> {})) {
      MachineReport machine = context.awaitReady();
      Optional<String> handicap =
          earlier.handicap(
              RunSetup.of(config.descriptions(), config),
              KernelConfiguration.read(config.kernelObj().resolve(".config")),
              machine.missingDetectors());
      ThirdKernel kernel =
          new ThirdKernel(
              context,
              config,
              config.kernelSrc(),
              machine,
              earlier.ledger(),
              earlier.target(),
              renames);
      for (Finding finding : open) {
        Retest retest = retest(finding, kernel);
        if (retest.outcome() == Retest.Outcome.FIXED && handicap.isPresent()) {
          retest =
              answer(
                  finding, Retest.Outcome.NOT_DECIDED, retest.detail() + ", but " + handicap.get());
        }
        record(retest);
        log.info("{}: {}", retest.outcome().words(), PlainText.line(retest.title()));
      }
    } catch (BootException e) {
      // The campaign boots it again, and decides whose fault that is.
      answerAll(
          finding -> finding.kind() == FindingKind.BOOT_FAILURE,
          Retest.Outcome.STILL_THERE,
          "the kernel does not boot");
    }
  }

  private static Retest retest(Finding finding, ThirdKernel kernel) throws InterruptedException {
    return switch (kernel.recheck(finding)) {
      case SHOWS -> answer(finding, Retest.Outcome.STILL_THERE, "the new kernel shows it too");
      case UNKNOWN ->
          answer(
              finding,
              Retest.Outcome.NOT_DECIDED,
              finding.reproducer() == null && finding.kind() != FindingKind.TEST_FAILURE
                  ? "it has no reproducer"
                  : "its reproducer did something else on the new kernel, or the VM failed");
      // Only a decided finding has a reproducer whose silence means something.
      case SURVIVES ->
          finding.status() == Status.PATCHED_ONLY || finding.status() == Status.BEHAVIOUR_CHANGE
              ? answer(finding, Retest.Outcome.FIXED, proof(finding))
              : answer(
                  finding,
                  Retest.Outcome.NOT_DECIDED,
                  "the new kernel survived its reproducer, which was never shown to be reliable");
    };
  }

  private static String proof(Finding finding) {
    return switch (finding.kind()) {
      case BOOT_FAILURE -> "the kernel boots";
      case TEST_FAILURE -> "the test passes";
      case CRASH, HANG, LOST_MACHINE ->
          "the new kernel survived its reproducer %d times"
              .formatted(Math.max(Certainty.MIN_BASE_RUNS, finding.base().reproducer().runs()));
      default -> "the new kernel behaves as base did";
    };
  }

  private void answerAll(Predicate<Finding> which, Retest.Outcome outcome, String detail) {
    earlier.ledger().all().stream()
        .filter(which)
        .forEach(finding -> record(answer(finding, outcome, detail)));
  }

  private static Retest answer(Finding finding, Retest.Outcome outcome, String detail) {
    return new Retest(finding.id(), finding.title(), outcome, detail);
  }

  private void record(Retest retest) {
    answers.put(retest.finding(), retest);
    recorder.retests(List.copyOf(answers.values()));
  }
}
