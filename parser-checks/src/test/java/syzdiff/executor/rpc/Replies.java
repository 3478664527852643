package syzdiff.executor.rpc;

import java.io.IOException;
import syzdiff.executor.wire.Reply;

/** Lets a check in another package take a reply as far as a session does. */
public final class Replies {
  private Replies() {}

  public static Object interpret(Reply reply) throws IOException {
    return switch (reply.getKindCase()) {
      case EXECUTION -> Messages.result(reply.getExecution(), reply.getExecution().getCallsCount());
      case READY -> Messages.info(reply.getReady());
      case REFUSAL -> Messages.printable(reply.getRefusal());
      default -> reply;
    };
  }
}
