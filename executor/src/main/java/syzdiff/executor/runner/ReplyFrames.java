package syzdiff.executor.runner;

import com.google.protobuf.ByteString;
import java.net.ProtocolException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import syzdiff.executor.wire.BinaryExit;
import syzdiff.executor.wire.CallReport;
import syzdiff.executor.wire.Execution;
import syzdiff.executor.wire.Ready;
import syzdiff.executor.wire.Reply;

/**
 * Reads the agent's replies. No count from the guest sizes an allocation: each element is taken
 * from the frame, so a false count runs into its end.
 */
final class ReplyFrames {
  private static final int MAX_CALLS = 1024;
  private static final int MAX_FEATURES = 256;
  private static final int CALL_BLOCKED = 1;
  private static final int CALL_FAULT_INJECTED = 2;
  private static final int CALL_DATA = 4;

  private ReplyFrames() {}

  static Reply reply(Frame frame) throws ProtocolException {
    ByteBuffer in = frame.payload();
    Reply.Builder reply = Reply.newBuilder();
    try {
      switch (frame.type()) {
        case Frame.SET_UP -> reply.setReady(ready(in));
        case Frame.EXECUTE -> reply.setExecution(execution(in));
        case Frame.READ_FILE, Frame.SET_TUNABLE, Frame.CHECK_LEAKS ->
            reply.setData(ByteString.copyFrom(in));
        case Frame.RUN_BINARY ->
            reply.setBinaryExit(
                BinaryExit.newBuilder()
                    .setTimedOut(in.getInt() != 0)
                    .setStatus(in.getInt())
                    .setOutput(ByteString.copyFrom(in)));
        case Frame.REFUSAL -> reply.setRefusal(ByteString.copyFrom(in).toStringUtf8());
        default -> throw new ProtocolException("the guest sent a frame of type " + frame.type());
      }
    } catch (BufferUnderflowException e) {
      throw new ProtocolException("the guest sent a frame that is shorter than its contents");
    }
    if (in.hasRemaining()) {
      throw new ProtocolException("the guest sent a frame that is longer than its contents");
    }
    return reply.build();
  }

  private static Ready ready(ByteBuffer in) {
    Ready.Builder ready = Ready.newBuilder().setKaslrOffset(in.getLong());
    ready.setKernelVersion(terminated(in));
    for (int i = 0; i < MAX_FEATURES && in.hasRemaining(); i++) {
      ready.putFeatures(terminated(in), terminated(in));
    }
    return ready.build();
  }

  private static Execution execution(ByteBuffer in) throws ProtocolException {
    Execution.Builder execution =
        Execution.newBuilder().setOutcomeValue(in.getInt()).setElapsedMicros(in.getInt());
    long calls = count(in);
    if (calls > MAX_CALLS) {
      throw new ProtocolException("the guest reported " + calls + " calls");
    }
    for (long i = 0; i < calls; i++) {
      execution.addCalls(call(in));
    }
    return execution.setBackground(call(in)).build();
  }

  private static CallReport call(ByteBuffer in) {
    CallReport.Builder call = CallReport.newBuilder().setStateValue(in.getInt());
    int flags = in.getInt();
    call.setBlocked((flags & CALL_BLOCKED) != 0)
        .setFaultInjected((flags & CALL_FAULT_INJECTED) != 0)
        .setErrno(in.getInt())
        .setValue(in.getLong());
    for (long left = count(in); left > 0; left--) {
      call.addSignal(in.getInt());
    }
    for (long left = count(in); left > 0; left--) {
      call.addCoverage(point(in));
    }
    for (long left = count(in); left > 0; left--) {
      call.addWatched(point(in));
    }
    for (long left = count(in) * 4; left > 0; left--) {
      call.addComparisons(in.getLong());
    }
    if ((flags & CALL_DATA) != 0) {
      long size = count(in);
      if (size > in.remaining()) {
        throw new BufferUnderflowException();
      }
      call.setData(ByteString.copyFrom(in, (int) size));
    }
    return call.build();
  }

  /** Kernel code lies in the top 2 GiB, so the agent sends only the low half of an address. */
  private static long point(ByteBuffer in) {
    return 0xffffffff00000000L | in.getInt();
  }

  private static long count(ByteBuffer in) {
    return Integer.toUnsignedLong(in.getInt());
  }

  private static String terminated(ByteBuffer in) {
    ByteString.Output text = ByteString.newOutput();
    for (byte next = in.get(); next != 0; next = in.get()) {
      text.write(next);
    }
    return text.toByteString().toStringUtf8();
  }
}
