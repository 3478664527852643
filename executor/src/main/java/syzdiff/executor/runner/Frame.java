package syzdiff.executor.runner;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** One message between runner and agent. The numbers are those of the agent's protocol.h. */
record Frame(int type, ByteBuffer payload) {
  static final int MAGIC = 0xd1ff5a79;
  static final int HEADER_BYTES = 24;
  static final int MAX_PAYLOAD = 32 << 20;

  static final int HELLO = 1;
  static final int SET_UP = 2;
  static final int WATCH = 3;
  static final int EXECUTE = 4;
  static final int READ_FILE = 5;
  static final int SET_TUNABLE = 6;
  static final int CHECK_LEAKS = 7;
  static final int RUN_BINARY = 8;
  static final int REFUSAL = 9;

  static ByteBuffer allocate(int bytes) {
    return ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  /** Header and payload, ready to be written. */
  ByteBuffer encode(int sequence, long nonce) {
    return allocate(HEADER_BYTES + payload.remaining())
        .putInt(MAGIC)
        .putInt(type)
        .putInt(payload.remaining())
        .putInt(sequence)
        .putLong(nonce)
        .put(payload.duplicate())
        .flip();
  }
}
