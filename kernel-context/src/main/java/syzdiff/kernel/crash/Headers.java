package syzdiff.kernel.crash;

import static java.util.stream.Collectors.joining;
import static syzdiff.kernel.crash.CrashKind.AGENT_FAILURE;
import static syzdiff.kernel.crash.CrashKind.ATOMIC_SLEEP;
import static syzdiff.kernel.crash.CrashKind.BUG;
import static syzdiff.kernel.crash.CrashKind.FAULT;
import static syzdiff.kernel.crash.CrashKind.HUNG_TASK;
import static syzdiff.kernel.crash.CrashKind.KASAN;
import static syzdiff.kernel.crash.CrashKind.KCSAN;
import static syzdiff.kernel.crash.CrashKind.KFENCE;
import static syzdiff.kernel.crash.CrashKind.KMSAN;
import static syzdiff.kernel.crash.CrashKind.LEAK;
import static syzdiff.kernel.crash.CrashKind.LIST_CORRUPTION;
import static syzdiff.kernel.crash.CrashKind.LOCKDEP;
import static syzdiff.kernel.crash.CrashKind.PANIC;
import static syzdiff.kernel.crash.CrashKind.REFCOUNT;
import static syzdiff.kernel.crash.CrashKind.STALL;
import static syzdiff.kernel.crash.CrashKind.UBSAN;
import static syzdiff.kernel.crash.CrashKind.WARNING;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import syzdiff.kernel.crash.Header.Stack;

/**
 * The report formats of Linux on x86-64. Patterns match at the start of a message, so that a
 * message which merely quotes a program's string starts no report. The first match wins.
 */
final class Headers {
  private Headers() {}

  private static final String SYMBOL = "(\\w++)\\S*+(?: \\[\\w++\\])?";
  private static final String TRAP = "(?:Oops: )?";
  private static final String OOPS_COUNT = ": \\p{XDigit}{4} \\[#\\d++\\]";

  private static final List<Header> ALL =
      List.of(
          traced(KASAN, "BUG: KASAN: (?:double|invalid)-free", "KASAN: invalid-free in %F"),
          traced(KASAN, "BUG: KASAN: ([a-z-]++)", "KASAN: $1 in %F"),
          listed(KMSAN, "BUG: KMSAN: ([a-z-]++) in ", "KMSAN: $1 in %F"),
          listed(KFENCE, "BUG: KFENCE: ([a-z-]++(?: [a-z]++)?) in ", "KFENCE: $1 in %F"),
          listed(
              KCSAN,
              "BUG: KCSAN: (data-race|assert: race) in " + SYMBOL + " / " + SYMBOL,
              "KCSAN: $1 in $2 / $3"),
          listed(KCSAN, "BUG: KCSAN: (data-race|assert: race) in ", "KCSAN: $1 in %F"),
          traced(UBSAN, "UBSAN: ([a-z-]++) in \\S", "UBSAN: $1 in %F"),
          listed(
              LEAK, "(?:kmemleak: )?unreferenced object(?: \\(\\w++\\))? 0x", "memory leak in %F"),
          traced(
              FAULT,
              "BUG: (?:unable to handle )?kernel NULL pointer dereference",
              "BUG: unable to handle kernel NULL pointer dereference in %F"),
          traced(
              FAULT,
              "BUG: unable to handle (?:page fault|kernel paging request)",
              "BUG: unable to handle kernel paging request in %F"),
          traced(FAULT, "BUG: (?:\\S++ )?stack guard page", "BUG: stack guard page was hit in %F"),
          traced(
              FAULT,
              TRAP + "general protection fault.{0,80}" + OOPS_COUNT,
              "general protection fault in %F"),
          traced(FAULT, "(?:traps: )?PANIC: double fault", "PANIC: double fault in %F"),
          traced(FAULT, "(?:Oops: )?Oops" + OOPS_COUNT, "BUG: kernel oops in %F"),
          traced(FAULT, TRAP + "([A-Za-z][\\w -]{2,40})" + OOPS_COUNT, "$1 in %F"),
          traced(BUG, RustPanics.HEADER, RustPanics.MESSAGE + " in %F"),
          traced(BUG, "[Kk]ernel BUG at \\S", "kernel BUG in %F"),
          traced(
              LOCKDEP,
              "WARNING: (?:possible (?:circular locking|recursive locking|irq lock inversion)"
                  + "|\\S++ -> \\S++ lock order detected)",
              "possible deadlock in %F"),
          traced(LOCKDEP, "WARNING: inconsistent lock state", "inconsistent lock state in %F"),
          traced(
              LOCKDEP,
              "WARNING: (suspicious RCU usage|bad unlock balance|bad contention|held lock freed"
                  + "|Nested lock was not taken)",
              "WARNING: $1 in %F"),
          traced(
              LOCKDEP,
              "WARNING: .{1,30} still has locks held",
              "WARNING: still has locks held in %F"),
          untraced(
              LOCKDEP,
              "WARNING: lock held when returning to user space",
              "WARNING: lock held when returning to user space in %F"),
          traced(LOCKDEP, "\\[ BUG: Invalid wait context \\]", "WARNING: locking bug in %F"),
          traced(LOCKDEP, "(INFO: trying to register non-static key)", "$1 in %F"),
          traced(LOCKDEP, "(BUG: (?:spinlock|rwlock) [a-zA-Z ]{1,30}) on CPU#", "$1 in %F"),
          traced(WARNING, "WARNING: at .{1,600}, CPU#\\d", "WARNING in %F"),
          traced(WARNING, "WARNING: CPU: \\d++ PID: \\d++ at ", "WARNING in %F"),
          traced(WARNING, "WARNING: (?:\\[.{0,300}\\] )?[\\w./-]++:\\d++ at ", "WARNING in %F"),
          traced(
              ATOMIC_SLEEP,
              "(BUG: (?:sleeping function called from invalid context|scheduling while atomic"
                  + "|scheduling in a non-blocking section|assuming atomic context))",
              "$1 in %F"),
          traced(BUG, "(BUG: using \\w++\\(\\) in preemptible)", "$1 code in %F"),
          traced(
              HUNG_TASK,
              "INFO: task .{1,40} (?:blocked (?:in I/O wait )?for|can't die for) more",
              "INFO: task hung in %F"),
          untraced(
              HUNG_TASK,
              "unregister_netdevice: waiting for \\S++ to become free",
              "unregister_netdevice: waiting for DEV to become free"),
          untraced(
              STALL,
              "INFO: rcu_\\w++ (?:self-)?detected (?:expedited )?stall",
              "INFO: rcu detected stall in %F"),
          traced(STALL, "(?:watchdog: )?BUG: soft lockup", "BUG: soft lockup in %F"),
          traced(
              STALL,
              "(?:(?:NMI )?watchdog: )?(?:CPU\\d++: )?Watchdog detected hard LOCKUP",
              "BUG: hard lockup in %F"),
          untraced(STALL, "(BUG: workqueue lockup)", "$1"),
          traced(BUG, "(BUG: Bad page (?:state|map|cache)) in process", "$1 in %F"),
          traced(BUG, "BUG \\S++ \\((?:Not t|T)ainted[^)]*+\\): ", "BUG: slab corruption in %F"),
          untraced(
              BUG,
              "(BUG: (?:Bad rss-counter state|non-zero pgtables_bytes on freeing mm"
                  + "|workqueue leaked (?:atomic, lock or RCU|lock or atomic)|MAX_\\w++ too low!))",
              "$1"),
          traced(BUG, "(BUG: (?!Dentry |memory leak).++)", "$1"),
          traced(
              PANIC,
              "Kernel panic - not syncing: stack-protector",
              "kernel panic: stack is corrupted in %F"),
          // The agent is the guest's init.
          untraced(
              AGENT_FAILURE,
              "Kernel panic - not syncing: (Attempted to kill init!)",
              "kernel panic: $1"),
          untraced(
              PANIC,
              "Kernel panic - not syncing: (VFS: Unable to mount root fs"
                  + "|No working init found|System is deadlocked on memory)",
              "kernel panic: $1"),
          traced(PANIC, "Kernel panic - not syncing: (.+?)(?: \\.\\.\\.)?$", "kernel panic: $1"));

  /** Nearly no line is a header, and one matcher tells that far sooner than one for each. */
  private static final Pattern ANY =
      Pattern.compile(ALL.stream().map(header -> header.pattern().pattern()).collect(joining("|")));

  /** Messages that come just before a WARNING or a BUG, and say what it is about. */
  private static final List<Header> CAUSES =
      List.of(
          traced(REFCOUNT, "refcount_t: ", "WARNING: refcount bug in %F"),
          traced(
              LIST_CORRUPTION,
              "list_(?:add|del) (?:corruption|double add)",
              "BUG: corrupted list in %F"),
          traced(LOCKDEP, "DEBUG_(?:LOCKS|RWSEMS)_WARN_ON", "WARNING: locking bug in %F"),
          traced(WARNING, "ODEBUG: ", "WARNING: ODEBUG bug in %F"),
          traced(BUG, "usercopy: Kernel memory ", "BUG: bad usercopy in %F"));

  private static Header traced(CrashKind kind, String pattern, String title) {
    return new Header(Pattern.compile(pattern), kind, Stack.CALL_TRACE, title);
  }

  private static Header listed(CrashKind kind, String pattern, String title) {
    return new Header(Pattern.compile(pattern), kind, Stack.FIRST_FRAMES, title);
  }

  private static Header untraced(CrashKind kind, String pattern, String title) {
    return new Header(Pattern.compile(pattern), kind, Stack.OPTIONAL, title);
  }

  static Optional<Header> of(String message) {
    return ANY.matcher(message).lookingAt() ? first(ALL, message) : Optional.empty();
  }

  static Optional<Header> causeIn(String message) {
    return first(CAUSES, message);
  }

  private static Optional<Header> first(List<Header> headers, String message) {
    for (Header header : headers) {
      if (header.pattern().matcher(message).lookingAt()) {
        return Optional.of(header);
      }
    }
    return Optional.empty();
  }
}
