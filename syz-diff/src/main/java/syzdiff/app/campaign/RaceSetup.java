package syzdiff.app.campaign;

import java.util.List;
import java.util.regex.Pattern;
import syzdiff.kernel.config.BuildOptions;
import syzdiff.kernel.config.KernelConfig;
import syzdiff.kernel.config.VmConfig;
import syzdiff.patchfocus.series.FileChange;
import syzdiff.patchfocus.series.HunkLine;

/** Whether races are likely in a patch, and whether a kernel lets them be forced. */
final class RaceSetup {
  /** A call or a macro with such a word in its name. */
  private static final Pattern LOCKING =
      Pattern.compile(
          "(?i)(?:\\b|_)(?:(?:un|try|spin)?lock|mutex|down|up|guard|s?rcu|synchronize|once|smp"
              + "|atomic\\d*|(?:cmp)?xchg|refcount|kref|(?:f|d|fd)?(?:get|put)|hold|release|(?:k|kv|v)?free"
              + "|destroy|flush|cancel|sync)(?:_\\w*+)?\\s*+\\(");

  private RaceSetup() {}

  static boolean touchesLocking(List<FileChange> changes) {
    return changes.stream()
        .flatMap(change -> change.hunks().stream())
        .flatMap(hunk -> hunk.lines().stream())
        .anyMatch(
            line -> line.kind() != HunkLine.Kind.CONTEXT && LOCKING.matcher(line.text()).find());
  }

  static boolean isPreemptible(KernelConfig config) {
    BuildOptions options = BuildOptions.read(config.kernelObj());
    return !options.lacks("PREEMPT")
        || options.has("PREEMPT_RT")
        || (options.has("PREEMPT_DYNAMIC")
            && config.vm() instanceof VmConfig.Qemu qemu
            && qemu.commandLine().contains("preempt=full"));
  }
}
