package syzdiff.executor.runner;

import com.google.protobuf.ByteString;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import syzdiff.executor.wire.Command;
import syzdiff.executor.wire.Execute;
import syzdiff.executor.wire.RunBinary;
import syzdiff.executor.wire.SetUp;
import syzdiff.executor.wire.Watch;

/** Lays commands out as the structures of the agent's protocol.h. */
final class CommandFrames {
  private CommandFrames() {}

  static Frame frame(Command command) throws ProtocolException {
    return switch (command.getKindCase()) {
      case SET_UP -> setUp(command.getSetUp());
      case WATCH -> watch(command.getWatch());
      case EXECUTE -> execute(command.getExecute());
      case READ_FILE -> frame(Frame.READ_FILE, terminated(command.getReadFile().getPath()));
      case SET_TUNABLE ->
          frame(
              Frame.SET_TUNABLE,
              terminated(command.getSetTunable().getPath())
                  .concat(command.getSetTunable().getValueBytes()));
      case CHECK_LEAKS -> frame(Frame.CHECK_LEAKS, ByteString.EMPTY);
      case RUN_BINARY -> runBinary(command.getRunBinary());
      case KIND_NOT_SET -> throw new ProtocolException("the runner does not know this command");
    };
  }

  private static Frame setUp(SetUp setUp) throws ProtocolException {
    return frame(
        Frame.SET_UP,
        terminated(setUp.getHostBootId()),
        setUp.getSandboxValue(),
        bit(setUp.getCover()),
        bit(setUp.getCoverEdges()),
        bit(setUp.getRemoteCover()));
  }

  private static Frame watch(Watch watch) throws ProtocolException {
    ByteBuffer payload = allocate((long) watch.getPointsCount() * Long.BYTES);
    watch.getPointsList().forEach(payload::putLong);
    return new Frame(Frame.WATCH, payload.flip());
  }

  private static Frame execute(Execute execute) throws ProtocolException {
    return frame(
        Frame.EXECUTE,
        execute.getCode(),
        execute.getCollectValue(),
        bit(execute.getThreaded()),
        bit(execute.getFresh()),
        execute.getEffects(),
        execute.getLimitMillis(),
        execute.getCalls());
  }

  private static Frame runBinary(RunBinary run) throws ProtocolException {
    return frame(Frame.RUN_BINARY, run.getBinary(), run.getLimitMillis());
  }

  /** Every command is a few 32-bit fields and then bytes to the end of the frame. */
  private static Frame frame(int type, ByteString tail, int... fields) throws ProtocolException {
    ByteBuffer payload = allocate((long) fields.length * Integer.BYTES + tail.size());
    for (int field : fields) {
      payload.putInt(field);
    }
    tail.copyTo(payload);
    return new Frame(type, payload.flip());
  }

  private static ByteBuffer allocate(long bytes) throws ProtocolException {
    if (bytes > Frame.MAX_PAYLOAD) {
      throw new ProtocolException("a command of " + bytes + " bytes is too large for the agent");
    }
    return Frame.allocate((int) bytes);
  }

  private static ByteString terminated(String text) {
    return ByteString.copyFromUtf8(text + '\0');
  }

  private static int bit(boolean value) {
    return value ? 1 : 0;
  }
}
