package syzdiff.executor.encoding;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Function;
import syzdiff.executor.request.RunOptions;
import syzdiff.prog.api.Internal;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.CallProperties;
import syzdiff.prog.program.Preemption;
import syzdiff.prog.types.IntFormat;

/** Packs steps into the 64-bit words that the agent's interpreter.c reads, and describes. */
public final class Bytecode {
  private static final int OP_END = 0;
  private static final int OP_CLEAR = 1;
  private static final int OP_STORE = 2;
  private static final int OP_COPY = 3;
  private static final int OP_CHECKSUM = 4;
  private static final int OP_SYSCALL = 5;
  private static final int OP_PSEUDO_CALL = 6;
  private static final int OP_CAPTURE = 7;
  private static final int OP_POISON = 8;
  private static final int OP_PREEMPT = 9;

  private ByteBuffer out = ByteBuffer.allocate(2048).order(ByteOrder.LITTLE_ENDIAN);

  private Bytecode() {}

  public static byte[] encode(List<Step> steps) {
    return encode(steps, RunOptions.PLAIN);
  }

  public static byte[] encode(List<Step> steps, RunOptions options) {
    return encode(steps, options, place -> OptionalLong.empty());
  }

  /** A call runs to its end if {@code addresses} does not know its place in the guest's kernel. */
  @Internal
  @SuppressWarnings("ByteBufferBackingArray")
  public static byte[] encode(
      List<Step> steps, RunOptions options, Function<Preemption, OptionalLong> addresses) {
    var code = new Bytecode();
    if (options.poison() != 0) {
      code.words(OP_POISON, options.poison());
    }
    for (Step step : steps) {
      if (step instanceof Step.Invoke invoke) {
        if (options.data()) {
          code.capture(invoke.call());
        }
        Preemption place = invoke.call().properties().preemption();
        if (place != null) {
          addresses.apply(place).ifPresent(address -> code.words(OP_PREEMPT, address));
        }
      }
      code.step(step);
    }
    code.words(OP_END);
    return Arrays.copyOf(code.out.array(), code.out.position());
  }

  private void step(Step step) {
    switch (step) {
      case Step.Clear(Step.Range pages) -> words(OP_CLEAR, pages.address(), pages.size());
      case Step.Store store -> {
        words(OP_STORE | format(store.format(), store.bitOffset()) << 8, store.address());
        value(store.value());
      }
      case Step.Copy copy -> {
        words(OP_COPY, copy.address());
        bytes(copy.data());
      }
      case Step.Checksum sum -> {
        words(OP_CHECKSUM, sum.address(), sum.seed(), sum.ranges().size());
        sum.ranges().forEach(range -> words(range.address(), range.size()));
      }
      case Step.Invoke invoke -> invoke(invoke);
    }
  }

  private void capture(Call call) {
    List<Outputs.Output> outputs = Outputs.of(call);
    if (!outputs.isEmpty() || Outputs.areReplies(call.syscall())) {
      words(OP_CAPTURE, outputs.size());
      outputs.forEach(output -> words(output.address(), output.size()));
    }
  }

  private void invoke(Step.Invoke invoke) {
    String pseudoCall = invoke.pseudoCall().orElse(null);
    if (pseudoCall != null) {
      words(OP_PSEUDO_CALL);
      bytes((pseudoCall + '\0').getBytes(US_ASCII));
    } else {
      words(OP_SYSCALL, invoke.call().syscall().number());
    }
    CallProperties properties = invoke.call().properties();
    words(properties.async() ? 1 : 0, properties.failNth(), properties.rerun());
    words(invoke.patienceMillis(), invoke.call().result(), invoke.args().size());
    invoke.args().forEach(this::value);
    words(invoke.loads().size());
    invoke
        .loads()
        .forEach(load -> words(load.address(), format(load.format(), 0), load.variable()));
  }

  private void value(Value value) {
    switch (value) {
      case Value.Constant constant -> words(0, constant.value());
      case Value.Variable use ->
          words(use.index() + 1L, use.fallback(), use.divisor(), use.addend());
    }
  }

  private static long format(IntFormat format, int bitOffset) {
    long encoding =
        switch (format.encoding()) {
          case NATIVE -> 0;
          case BIG_ENDIAN -> 1;
          case DECIMAL -> 2;
          case HEX -> 3;
          case OCTAL -> 4;
        };
    return format.size() | encoding << 8 | (long) bitOffset << 16 | (long) format.bitfield() << 24;
  }

  private void bytes(byte[] data) {
    words(data.length);
    int padded = Math.ceilDiv(data.length, Long.BYTES) * Long.BYTES;
    reserve(padded);
    out.put(out.position(), data).position(out.position() + padded);
  }

  private void words(long... words) {
    reserve(words.length * Long.BYTES);
    for (long word : words) {
      out.putLong(word);
    }
  }

  private void reserve(int bytes) {
    if (out.remaining() < bytes) {
      out = ByteBuffer.allocate(2 * out.capacity() + bytes).order(out.order()).put(out.flip());
    }
  }
}
