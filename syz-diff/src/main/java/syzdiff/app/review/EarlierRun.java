package syzdiff.app.review;

import com.google.common.collect.HashBasedTable;
import com.google.common.collect.Sets;
import com.google.common.collect.Table;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import syzdiff.app.campaign.Dismissals;
import syzdiff.app.result.RunResult;
import syzdiff.app.result.Verdict;
import syzdiff.app.saved.RunSetup;
import syzdiff.app.saved.SavedRun;
import syzdiff.kernel.kconfig.KernelConfiguration;
import syzdiff.prog.api.Internal;
import syzdiff.prog.error.UserException;
import syzdiff.prog.syzlang.DescriptionSet;
import syzdiff.prog.syzlang.Descriptions;
import syzdiff.prog.types.Target;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.FindingStore;
import syzdiff.repro.finding.Findings;
import syzdiff.repro.finding.Side;
import syzdiff.repro.finding.Status;

/**
 * The open findings of the run that {@code -since} names. It is read whole at the start, since the
 * new run may replace it in the same workdir.
 *
 * @param ledger those findings, with their reports
 * @param target the descriptions that their reproducers are written in
 */
@Internal
public record EarlierRun(
    Findings ledger,
    Target target,
    Optional<RunSetup> setup,
    Set<String> builtIn,
    List<String> missingDetectors) {
  public static EarlierRun read(Path workdir, Dismissals dismissals) {
    SavedRun run = SavedRun.read(workdir);
    RunResult result = run.result();
    if (result.verdict() == Verdict.ERROR && result.findings().isEmpty()) {
      throw new UserException(
          "-since names a run that failed, and has no finding to retest: %s: %s"
              .formatted(workdir, result.reason()));
    }
    List<Finding> open =
        result.findings().stream()
            .filter(finding ->
                finding.status() != Status.AFFECTS_BOTH && finding.status() != Status.BASE_ONLY)
            .filter(finding -> !dismissals.dismisses(finding))
            .toList();
    KernelConfiguration kconfig =
        Optional.of(RunSetup.kconfig(workdir, Side.PATCHED))
            .filter(Files::exists)
            .map(KernelConfiguration::read)
            .orElse(null);
    return new EarlierRun(
        new Findings(new Copy(open, files(run, open))),
        Descriptions.load(run.descriptions(DescriptionSet.BUNDLED)),
        run.setup(),
        kconfig == null ? Set.of() : Sets.filter(kconfig.options().keySet(), kconfig::isBuiltIn),
        result.missingDetectors());
  }

  private static Table<String, String, String> files(SavedRun run, List<Finding> findings) {
    Table<String, String, String> files = HashBasedTable.create();
    findings.forEach(finding -> files.row(finding.id()).putAll(run.records(finding)));
    return files;
  }

  /** A store that can only be read. Its files are by finding and name. */
  private record Copy(List<Finding> load, Table<String, String, String> files)
      implements FindingStore {
    @Override
    public Optional<String> readFile(String id, String name) {
      return Optional.ofNullable(files.get(id, name));
    }

    @Override
    public void save(Finding finding) {
      throw new UnsupportedOperationException("an earlier run is only read");
    }

    @Override
    public void remove(String id) {
      throw new UnsupportedOperationException("an earlier run is only read");
    }

    @Override
    public void writeFile(String id, String name, String content) {
      throw new UnsupportedOperationException("an earlier run is only read");
    }
  }

  /** Why a new kernel could survive a reproducer and still have its bug, if there is a reason. */
  Optional<String> handicap(RunSetup now, KernelConfiguration kconfig, List<String> missingNow) {
    Optional<String> turnedOff =
        builtIn.stream()
            .filter(option -> kconfig.options().containsKey(option) && !kconfig.isBuiltIn(option))
            .findFirst()
            .map(option ->
                "CONFIG_%s was on and is off now (-kconfig takes the earlier kernels/patched.config)"
                    .formatted(option));
    return turnedOff
        .or(() ->
            missingNow.stream()
                .filter(detector -> !missingDetectors.contains(detector))
                .findFirst()
                .map(detector -> "only the earlier kernel had " + detector))
        .or(() -> setup.flatMap(before -> difference(before, now)));
  }

  private static Optional<String> difference(RunSetup before, RunSetup now) {
    if (before.cpus() > now.cpus()) {
      return Optional.of("the earlier run had -cpus " + before.cpus());
    }
    if (before.sandbox() != now.sandbox()) {
      return Optional.of("the earlier run had the sandbox " + before.sandbox().label());
    }
    return before.cmdline().equals(now.cmdline())
        ? Optional.empty()
        : Optional.of("the earlier run had -cmdline '%s'".formatted(before.cmdline()));
  }
}
