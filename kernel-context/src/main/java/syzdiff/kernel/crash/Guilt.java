package syzdiff.kernel.crash;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Chooses the function that a title names. */
final class Guilt {
  private Guilt() {}

  /** Everyone queues behind these, so the waiter's own name would split one hang into many. */
  private static final Pattern BOTTLENECK = Pattern.compile("rtnl_lock|synchronize_s?rcu");

  private static final Pattern TIMER_INTERRUPT = Pattern.compile(".*apic_timer_interrupt");

  static Optional<String> function(CrashKind kind, List<Frame> frames) {
    List<String> stack = frames.stream().map(Frame::function).toList();
    return switch (kind) {
      case STALL -> dispatched(interrupted(stack));
      case HUNG_TASK ->
          stack.stream().filter(BOTTLENECK.asMatchPredicate()).findFirst().or(() -> first(stack));
      default -> first(stack);
    };
  }

  private static Optional<String> first(List<String> stack) {
    return stack.stream().filter(Functions::canBeGuilty).findFirst();
  }

  /** Leaves out the timer tick that noticed a stall, when the stack starts with it. */
  private static List<String> interrupted(List<String> stack) {
    boolean startsInTick = !stack.isEmpty() && Functions.isReporting(stack.getFirst());
    for (int i = 0; startsInTick && i < stack.size(); i++) {
      if (TIMER_INTERRUPT.matcher(stack.get(i)).matches()) {
        return stack.subList(i + 1, stack.size());
      }
    }
    return stack;
  }

  /** A loop is caught at a random depth; only its outermost function is the same each time. */
  private static Optional<String> dispatched(List<String> stack) {
    String callee = null;
    for (String function : stack) {
      if (Functions.isDispatcher(function)) {
        if (callee != null) {
          return Optional.of(callee);
        }
      } else if (Functions.canBeGuilty(function)) {
        callee = function;
      }
    }
    return first(stack);
  }
}
