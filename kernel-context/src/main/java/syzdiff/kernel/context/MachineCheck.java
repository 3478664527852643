package syzdiff.kernel.context;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.executor.guest.Feature;
import syzdiff.executor.guest.GuestInfo;
import syzdiff.executor.request.Request;
import syzdiff.executor.request.Result;
import syzdiff.kernel.config.BuildOptions;
import syzdiff.kernel.config.KernelConfig;
import syzdiff.kernel.config.VmConfig;
import syzdiff.kernel.support.CallSupport;
import syzdiff.kernel.support.Detectors;
import syzdiff.kernel.support.ProbeAnswers;
import syzdiff.patchfocus.binary.KernelBinary;
import syzdiff.prog.error.UserException;
import syzdiff.prog.types.EnabledCalls;
import syzdiff.prog.types.Syscall;
import syzdiff.prog.types.Target;

/** Finds out what a freshly started guest can do. */
final class MachineCheck {
  private static final Logger log = LoggerFactory.getLogger(MachineCheck.class);

  /** The type and the owner, "GNU", of the ELF note that holds a build id. */
  private static final String BUILD_ID_NOTE = "03000000474e5500";

  private final Instance instance;
  private final KernelConfig config;
  private final Consumer<Crash> onCrash;
  private final Supplier<KernelBinary> binary;

  MachineCheck(Instance instance, KernelConfig config, Consumer<Crash> onCrash) {
    this.instance = instance;
    this.config = config;
    this.onCrash = onCrash;
    binary = Suppliers.memoize(() -> KernelBinary.open(config.vmlinux()));
  }

  /**
   * @param factsFile where the probes' answers are kept between runs
   * @param cold whether to disregard that file
   */
  MachineReport run(Target target, Optional<Path> factsFile, boolean cold)
      throws BootException, InterruptedException {
    Map<Syscall, String> byConfig = config.calls().disabled(target);
    GuestInfo info = instance.guest().info();
    requireCoverage(info);
    requireSameBuild(read("/sys/kernel/notes"));
    ProbeAnswers answers = new ProbeAnswers();
    factsFile.filter(file -> !cold).ifPresent(answers::load);
    CallSupport.Survey survey =
        CallSupport.survey(
            target,
            info,
            new String(read("/proc/filesystems"), UTF_8),
            answers,
            (program, options) -> probe(new Request(program, options)));
    factsFile.ifPresent(answers::save);
    answers.unanswered().forEach(probe -> instance.record(Incident.Kind.PROBE_UNANSWERED, probe));
    if (instance.restoresQuickly()) {
      instance.discardIfUsed();
    }

    Map<Syscall, String> reasons = new HashMap<>(survey.unsupported());
    reasons.putAll(byConfig);
    EnabledCalls calls = EnabledCalls.resolve(target, reasons);
    if (calls.enabled().isEmpty()) {
      throw allDisabled(calls, byConfig.keySet());
    }
    return new MachineReport(
        info.features(),
        info.missing(),
        calls,
        survey.unsupported(),
        info.kernelVersion(),
        missingDetectors(),
        survey.unanswered());
  }

  private void requireCoverage(GuestInfo info) {
    if (config.environment().cover() && !info.has(Feature.COVERAGE)) {
      throw new UserException(
          "%s: the kernel gives no coverage (%s). Build it with CONFIG_KCOV and CONFIG_DEBUG_FS, or set \"cover\": false to fuzz blind."
              .formatted(config.file(), info.missing().get(Feature.COVERAGE)));
    }
  }

  /** With another build's vmlinux, coverage and reports would point at the wrong lines. */
  private void requireSameBuild(byte[] notesOfGuest) {
    String notes = HexFormat.of().formatHex(notesOfGuest);
    if (notes.contains(BUILD_ID_NOTE)
        && binary.get().buildId().filter(id -> !notes.contains(id)).isPresent()) {
      throw new UserException(
          "%s: the kernel that boots is not %s, as their build ids differ. Correct kernel_obj, or boot the image of that build."
              .formatted(config.file(), config.vmlinux()));
    }
  }

  private byte[] read(String path) throws BootException, InterruptedException {
    try {
      return instance.guest().readFile(path);
    } catch (GuestLost lost) {
      report(lost);
      return new byte[0];
    }
  }

  /** A probe that crashes the kernel leaves its calls enabled, so the fuzzer will find that bug. */
  private Result probe(Request request) throws InterruptedException {
    try {
      Guest guest = instance.guest();
      guest.submit(request);
      guest.drain();
      return request.await();
    } catch (GuestLost lost) {
      report(lost);
    } catch (BootException e) {
      throw new UserException(requireNonNull(e.getMessage()), e);
    }
    return Result.unanswered(Result.Outcome.LOST);
  }

  private void report(GuestLost lost) throws InterruptedException {
    instance.bury(lost);
    instance.requireOpen();
    log.debug("{}: during the machine check: {}", instance.name(), lost.reason());
    lost.crash()
        .ifPresent(crash -> {
          instance.record(Incident.Kind.PROBE_CRASH, crash.report().title());
          onCrash.accept(crash);
        });
  }

  private List<String> missingDetectors() {
    if (config.vm() instanceof VmConfig.External external && external.consoles().isEmpty()) {
      return List.of("all of them, as no console is read (see vm.consoles)");
    }
    return Detectors.missing(BuildOptions.read(config.kernelObj()), binary);
  }

  private UserException allDisabled(EnabledCalls calls, Set<Syscall> byConfig) {
    String examples =
        calls.disabled().entrySet().stream()
            .filter(entry -> !byConfig.contains(entry.getKey()))
            .limit(5)
            .map(entry -> "\n  " + entry.getKey().name() + ": " + entry.getValue())
            .collect(Collectors.joining());
    return new UserException(
        config.file()
            + ": all calls are disabled. Check enable_syscalls and disable_syscalls."
            + examples);
  }
}
