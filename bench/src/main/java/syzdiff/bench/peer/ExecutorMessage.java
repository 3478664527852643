package syzdiff.bench.peer;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.OptionalInt;

/** Reads as much of a message from syzkaller's executor as it takes to count calls. */
final class ExecutorMessage {
  // The messages are FlatBuffers. These are positions of fields in syzkaller's flatrpc.fbs.
  private static final int MESSAGE_KIND = 0;
  private static final int MESSAGE_BODY = 1;
  private static final int RESULT_INFO = 5;
  private static final int INFO_CALLS = 0;
  private static final int CALL_FLAGS = 0;

  private static final int KIND_RESULT = 1;
  private static final int FLAG_STARTED = 1;

  private final ByteBuffer bytes;

  ExecutorMessage(byte[] content) {
    this.bytes = ByteBuffer.wrap(content).order(ByteOrder.LITTLE_ENDIAN);
  }

  /** How many calls were started, if this is the result of a program. */
  OptionalInt callsStarted() {
    int message = follow(0);
    if (octet(message, MESSAGE_KIND) != KIND_RESULT) {
      return OptionalInt.empty();
    }
    int calls = child(child(child(message, MESSAGE_BODY), RESULT_INFO), INFO_CALLS);
    int started = 0;
    for (int i = 1; calls != 0 && i <= bytes.getInt(calls); i++) {
      started += octet(follow(calls + i * Integer.BYTES), CALL_FLAGS) & FLAG_STARTED;
    }
    return OptionalInt.of(started);
  }

  private int octet(int table, int index) {
    int field = field(table, index);
    return field == 0 ? 0 : bytes.get(field);
  }

  private int child(int table, int index) {
    int field = table == 0 ? 0 : field(table, index);
    return field == 0 ? 0 : follow(field);
  }

  private int follow(int pointer) {
    return pointer + bytes.getInt(pointer);
  }

  /** Where a table's field lies, or 0 if it was left out. */
  private int field(int table, int index) {
    int layout = table - bytes.getInt(table);
    int entry = (2 + index) * Short.BYTES;
    int offset = entry < bytes.getChar(layout) ? bytes.getChar(layout + entry) : 0;
    return offset == 0 ? 0 : table + offset;
  }
}
