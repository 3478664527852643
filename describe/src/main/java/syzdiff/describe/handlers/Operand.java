package syzdiff.describe.handlers;

import java.util.Map;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/** What a walk knows of the value of an expression. */
sealed interface Operand {
  enum Unknown implements Operand {
    VALUE
  }

  /** {@code selected} says that it follows from the command that the walk is for. */
  record Known(long value, boolean selected) implements Operand {}

  /** An input, or the address of the kernel's copy of it. */
  record Direct(UserInput input) implements Operand {}

  /** Computed from one input; {@code formula} is null where other values enter too. */
  record Derived(UserInput input, @Nullable LongUnaryOperator formula) implements Operand {}

  /** The address in user space of memory that is known, as in {@code &user->field}. */
  record UserAddress(UserInput whole, UserInput part) implements Operand {}

  /** A new anonymous file, or its descriptor. */
  record NewFile(String operations) implements Operand {}

  record NewHandle() implements Operand {}

  /** A struct of the kernel's own, in some of whose members it has stored inputs. */
  record Holder(Map<String, Operand> members) implements Operand {}

  /** The input that this depends on. */
  default @Nullable UserInput source() {
    return switch (this) {
      case Direct direct -> direct.input;
      case Derived derived -> derived.input;
      default -> null;
    };
  }

  /** From the value of {@link #source} to this value. */
  default @Nullable LongUnaryOperator function() {
    return switch (this) {
      case Known known -> any -> known.value;
      case Direct direct -> value -> value;
      case Derived derived -> derived.formula;
      default -> null;
    };
  }
}
