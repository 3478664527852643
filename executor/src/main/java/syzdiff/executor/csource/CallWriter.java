package syzdiff.executor.csource;

import static syzdiff.executor.csource.Literals.number;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import syzdiff.executor.encoding.Step;
import syzdiff.executor.encoding.Value;
import syzdiff.executor.guest.PseudoCalls;
import syzdiff.prog.error.UserException;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.CallProperties;
import syzdiff.prog.types.IntFormat;
import syzdiff.prog.types.IntFormat.Encoding;
import syzdiff.prog.types.Syscall;

/** Writes steps as C statements. */
final class CallWriter {
  /** Among the descriptor numbers that the runtime keeps from programs. */
  private static final int FIRST_FAULT_FD = 216;

  private static final int FAULT_FDS = 39;

  private final SourceBundle bundle;
  private final SortedMap<Integer, Long> initialValues = new TreeMap<>();

  /** A variable starts as the value that its first use has when its creator fails. */
  CallWriter(SourceBundle bundle, List<Step> steps) {
    this.bundle = bundle;
    for (Step step : steps) {
      if (step instanceof Step.Store store) {
        noteUse(store.value());
      } else if (step instanceof Step.Invoke invoke) {
        invoke.args().forEach(this::noteUse);
      }
    }
  }

  private void noteUse(Value value) {
    if (value instanceof Value.Variable use) {
      initialValues.putIfAbsent(use.index(), use.fallback());
    }
  }

  String variables() {
    var text = new StringBuilder();
    for (Map.Entry<Integer, Long> variable : initialValues.entrySet()) {
      text.append(
          "static uint64_t r%d = %s;\n".formatted(variable.getKey(), number(variable.getValue())));
    }
    return text.isEmpty() ? "" : text + "\n";
  }

  List<String> statements(Step step, int callIndex) {
    return switch (step) {
      case Step.Clear(Step.Range pages) -> List.of(statement("clear_pages", range(pages)));
      case Step.Store store -> List.of(store(store));
      case Step.Copy copy -> copy(copy);
      case Step.Checksum checksum -> List.of(checksum(checksum));
      case Step.Invoke invoke -> invoke(invoke, callIndex);
    };
  }

  private String store(Step.Store store) {
    IntFormat format = store.format();
    String address = number(store.address());
    String value = value(store.value(), false);
    boolean swapped = format.encoding() == Encoding.BIG_ENDIAN;
    if (format.encoding() != Encoding.NATIVE || format.isBitfield()) {
      bundle.require("runtime/formats.h");
    }
    if (format.isText()) {
      int base =
          format.encoding() == Encoding.HEX ? 16 : format.encoding() == Encoding.OCTAL ? 8 : 10;
      return statement("store_digits", address, base, value);
    }
    if (format.isBitfield()) {
      return statement(
          "store_bits",
          address,
          format.size(),
          swapped,
          store.bitOffset(),
          format.bitfield(),
          value);
    }
    return statement(
        "store",
        address,
        format.size(),
        swapped ? call("big_endian", format.size(), value) : value);
  }

  /** Buffers are often a few bytes and then pages of zeros. */
  private List<String> copy(Step.Copy copy) {
    byte[] data = copy.data();
    int end = data.length;
    while (end > 0 && data[end - 1] == 0) {
      end--;
    }
    String head = Literals.string(Arrays.copyOf(data, end));
    if (data.length - end <= 1) {
      return List.of(statement("store_bytes", number(copy.address()), head, data.length));
    }
    bundle.requireSystem("string.h");
    String zeros = call("memset", "(void *)" + number(copy.address() + end), 0, data.length - end);
    return end == 0
        ? List.of(statement("GUARDED", zeros))
        : List.of(
            statement("store_bytes", number(copy.address()), head, end),
            statement("GUARDED", zeros));
  }

  private String checksum(Step.Checksum checksum) {
    bundle.require("runtime/formats.h");
    String sum = number(checksum.seed());
    for (Step.Range range : checksum.ranges()) {
      sum = call("checksum_add", sum, range(range));
    }
    return statement("store_checksum", number(checksum.address()), sum);
  }

  private List<String> invoke(Step.Invoke invoke, int callIndex) {
    CallProperties properties = invoke.call().properties();
    List<String> results = results(invoke);
    String expression = expression(invoke);
    String assigned = results.isEmpty() ? expression : "result = " + expression;
    boolean pseudo = invoke.call().syscall().isPseudo();
    int faultFd = FIRST_FAULT_FD + callIndex % FAULT_FDS;

    List<String> lines = new ArrayList<>();
    if (pseudo && !results.isEmpty()) {
      lines.add("volatile long result = -1;");
    }
    if (properties.preemption() != null) {
      lines.add(statement("preempt_arm", preemptionVariable(callIndex)));
    }
    if (properties.failNth() > 0) {
      bundle.require("runtime/fault.h");
      lines.add(statement("fault_arm", faultFd, properties.failNth()));
    }
    lines.add(
        pseudo
            ? statement("GUARDED", assigned)
            : (results.isEmpty() ? "" : "long ") + assigned + ";");
    if (properties.failNth() > 0) {
      lines.add(statement("fault_disarm", faultFd));
    }
    if (properties.preemption() != null) {
      lines.add(statement("preempt_disarm"));
    }
    if (!results.isEmpty()) {
      lines.add("if (result != -1) {");
      results.forEach(line -> lines.add("\t" + line));
      lines.add("}");
    }
    if (properties.rerun() > 0) {
      lines.add("for (volatile int i = 0; i < %d; i++)".formatted(properties.rerun()));
      lines.add("\t" + (pseudo ? statement("GUARDED", expression) : expression + ";"));
    }
    return lines;
  }

  /** Holds the address in the kernel at which a call is stopped. */
  static String preemptionVariable(int callIndex) {
    return "stop_" + callIndex;
  }

  private List<String> results(Step.Invoke invoke) {
    List<String> lines = new ArrayList<>();
    Call call = invoke.call();
    if (initialValues.containsKey(call.result())) {
      lines.add("r" + call.result() + " = result;");
    }
    for (Step.Load load : invoke.loads()) {
      String variable = "r" + load.variable();
      if (initialValues.containsKey(load.variable())) {
        lines.add(statement("load", number(load.address()), load.format().size(), "&" + variable));
        if (load.format().encoding() == Encoding.BIG_ENDIAN) {
          bundle.require("runtime/formats.h");
          lines.add(variable + " = " + statement("big_endian", load.format().size(), variable));
        }
      }
    }
    return lines;
  }

  private String expression(Step.Invoke invoke) {
    Syscall syscall = invoke.call().syscall();
    List<String> args = new ArrayList<>();
    invoke.args().forEach(arg -> args.add(value(arg, true)));
    String pseudoCall = invoke.pseudoCall().orElse(null);
    if (pseudoCall == null) {
      // By number, since the compiler's headers may be older than the kernel.
      args.addFirst("/* " + syscall.callName() + " */ " + syscall.number());
      padWithZeros(args, 7);
      return call("syscall", args.toArray());
    }
    bundle.require(
        PseudoCalls.header(pseudoCall)
            .orElseThrow(
                () -> new UserException("no C reproducer can make the call " + syscall.name())));
    // Variants of one pseudo-call differ in their number of arguments.
    bundle.require("repro/pseudo.h");
    padWithZeros(args, 9);
    args.addFirst(pseudoCall);
    return call("PSEUDO_CALL", args.toArray());
  }

  /** Descriptions leave unused arguments out, and the agent passes zeros for them. */
  private static void padWithZeros(List<String> args, int count) {
    while (args.size() < count) {
      args.add("0L");
    }
  }

  private String value(Value value, boolean argument) {
    return switch (value) {
      case Value.Constant(long constant) ->
          argument ? Literals.argument(constant) : number(constant);
      case Value.Variable use -> {
        String name = "r" + use.index();
        String computed =
            name
                + (use.divisor() == 0 ? "" : " / " + number(use.divisor()))
                + (use.addend() == 0 ? "" : " + " + number(use.addend()));
        long unset = initialValues.getOrDefault(use.index(), use.fallback());
        yield computed.equals(name) && unset == use.fallback()
            ? name
            : "(%s == (uint64_t)%s ? (uint64_t)%s : %s)"
                .formatted(name, number(unset), number(use.fallback()), computed);
      }
    };
  }

  private static String range(Step.Range range) {
    return number(range.address()) + ", " + number(range.size());
  }

  private static String statement(String function, Object... args) {
    return call(function, args) + ";";
  }

  private static String call(String function, Object... args) {
    return function
        + "("
        + String.join(", ", Arrays.stream(args).map(String::valueOf).toList())
        + ")";
  }
}
