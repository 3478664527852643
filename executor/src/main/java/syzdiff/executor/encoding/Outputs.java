package syzdiff.executor.encoding;

import java.util.ArrayList;
import java.util.List;
import syzdiff.prog.api.Internal;
import syzdiff.prog.program.Arg;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.PointerArg;
import syzdiff.prog.program.Site;
import syzdiff.prog.types.Direction;
import syzdiff.prog.types.Syscall;

/** The memory that a call may write, which a run with data sends back. */
@Internal
public final class Outputs {
  private static final int MAX_POINTEE = 8192;
  private static final int MAX_CALL = 16384;

  private Outputs() {}

  /**
   * The start of one pointee.
   *
   * @param site of the pointee
   * @param address in the guest
   * @param offset where it lies in the call's data
   */
  @Internal
  public record Output(Site site, long address, int offset, int size) {}

  /** Whether the call's data is the netlink messages that answered it, and not its memory. */
  public static boolean areReplies(Syscall call) {
    return call.callName().equals("syz_netlink_send");
  }

  /** In the order of the call's data. What other pseudo-calls write is the agent's doing. */
  public static List<Output> of(Call call) {
    List<Output> outputs = new ArrayList<>();
    int offset = 0;
    for (Site site : call.syscall().isPseudo() ? List.<Site>of() : Site.all(call)) {
      if (site.arg() instanceof PointerArg pointer && !pointer.isSpecial()) {
        Site pointee = site.child(0);
        int size = (int) Math.min(pointee.arg().size(), Math.min(MAX_POINTEE, MAX_CALL - offset));
        if (size > 0 && leadsToOutput(pointee.arg())) {
          outputs.add(new Output(pointee, pointer.guestAddress(), offset, size));
          offset += size;
        }
      }
    }
    return outputs;
  }

  /** A structure that points to a buffer gets its lengths and flags written, as a msghdr does. */
  private static boolean leadsToOutput(Arg arg) {
    return arg.direction() != Direction.IN
        || arg.children().stream().anyMatch(Outputs::leadsToOutput);
  }
}
