package syzdiff.selftests.record;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import syzdiff.prog.api.Internal;

/**
 * Reads the recorder's file. Each event has a kind, a thread and a size, as 32-bit words, and then
 * its data. A test can damage the file, so reading ends at the first event that makes no sense.
 */
@Internal
public final class CallLog {
  private static final int ENTRY = 0;
  private static final int EXIT = 1;
  private static final int MEMORY = 2;
  private static final int HEADER_SIZE = 3 * Integer.BYTES;
  private static final int ARGUMENTS = 6;

  /** More than the recorder ever writes. They bound the work that a forged file can cause. */
  private static final int MAX_CALLS = 2048;

  private static final int MAX_BLOCKS = 1024;

  private static final class OpenCall {
    final String name;
    final int thread;
    final List<Long> args;
    final CapturedMemory before = new CapturedMemory();
    final CapturedMemory after = new CapturedMemory();
    long result = -1;
    boolean returned;
    int blocks;

    OpenCall(String name, int thread, List<Long> args) {
      this.name = name;
      this.thread = thread;
      this.args = args;
    }
  }

  private CallLog() {}

  /** The calls in the order in which they began. */
  public static List<RecordedCall> read(byte[] file, CapturePlan plan) {
    ByteBuffer in = ByteBuffer.wrap(file).order(ByteOrder.LITTLE_ENDIAN);
    List<OpenCall> calls = new ArrayList<>();
    Map<Integer, OpenCall> latest = new HashMap<>();
    while (in.remaining() >= HEADER_SIZE + Long.BYTES && calls.size() < MAX_CALLS) {
      int kind = in.getInt();
      int thread = in.getInt();
      int size = in.getInt();
      if (size < Long.BYTES || size > in.remaining()) {
        break;
      }
      long first = in.getLong();
      int rest = size - Long.BYTES;
      OpenCall call = latest.get(thread);
      if (kind == ENTRY && rest == ARGUMENTS * Long.BYTES && plan.nameOf(first).isPresent()) {
        List<Long> args = Stream.generate(in::getLong).limit(ARGUMENTS).toList();
        calls.add(new OpenCall(plan.nameOf(first).orElseThrow(), thread, args));
        latest.put(thread, calls.getLast());
      } else if (kind == EXIT && rest == 0 && call != null) {
        call.result = first;
        call.returned = true;
      } else if (kind == MEMORY && first > 0 && call != null && call.blocks++ < MAX_BLOCKS) {
        byte[] bytes = new byte[rest];
        in.get(bytes);
        (call.returned ? call.after : call.before).add(first, bytes);
      } else {
        break;
      }
    }
    return calls.stream()
        .map(c -> new RecordedCall(c.name, c.thread, c.args, c.result, c.before, c.after))
        .toList();
  }
}
