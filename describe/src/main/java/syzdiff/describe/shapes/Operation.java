package syzdiff.describe.shapes;

import java.util.regex.Pattern;
import syzdiff.describe.handlers.HandlerTrace;
import syzdiff.prog.api.Internal;

/** A call that carries out one command, with what its handler was seen to do. */
@Internal
public record Operation(String name, InferredCall call, HandlerTrace trace) {
  private static final Pattern PREPARES =
      Pattern.compile(
          "SETUP|CREATE|INIT|ALLOC|CONFIG|OPEN|NEW|ADD(?!R)|REGISTER|ATTACH|BIND|ENABLE|START|JOIN|SET_?(FD|IFF)");
  private static final Pattern UNDOES =
      Pattern.compile(
          "DESTROY|FREE|CLOSE|DEL|REMOVE|UNREG|DETACH|UNBIND|DISABLE|STOP|RESET|CLR|CLEAR|RELEASE|LEAVE|DROP");

  /** Whether other commands are likely to need this one first. */
  public boolean prepares() {
    return !undoes() && !isOption() && (!call.makes().isEmpty() || PREPARES.matcher(name).find());
  }

  /** The options of a socket, unlike the commands of a device, hardly depend on one another. */
  public boolean isOption() {
    return call.name().startsWith("setsockopt$") || call.name().startsWith("getsockopt$");
  }

  public boolean undoes() {
    return UNDOES.matcher(name).find();
  }
}
