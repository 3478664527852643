package syzdiff.kernel.hooks;

import java.util.Arrays;
import java.util.Optional;
import java.util.regex.Pattern;

/** A kind of function whose calls the kernel works without. */
enum Hook {
  KCOV("__sanitizer_cov_trace_pc"),
  COMPARISON("__sanitizer_cov_trace_(?!pc).*"),
  KASAN("__asan_(load|store)(\\d+|N)(_noabort)?|__kasan_check_(read|write)"),
  /** With {@code debug_locks} clear these do nothing, and the last one returns 0. */
  LOCKDEP(
      "lock_acquire|lock_release|lockdep_hardirqs_(on|off|on_prepare)|debug_lockdep_rcu_enabled");

  @SuppressWarnings("ImmutableEnumChecker")
  private final Pattern names;

  Hook(String names) {
    this.names = Pattern.compile(names);
  }

  static Optional<Hook> named(String function) {
    // Most of 50,000 functions are ruled out without a pattern.
    return function.startsWith("__") || function.contains("lock")
        ? Arrays.stream(values()).filter(hook -> hook.names.matcher(function).matches()).findFirst()
        : Optional.empty();
  }
}
