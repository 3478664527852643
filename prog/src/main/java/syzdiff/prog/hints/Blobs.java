package syzdiff.prog.hints;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import syzdiff.prog.api.Internal;
import syzdiff.prog.linux.Neutralizer;
import syzdiff.prog.linux.SpecialStructs;
import syzdiff.prog.program.Allocator;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.DataArg;
import syzdiff.prog.program.Lengths;
import syzdiff.prog.program.Program;
import syzdiff.prog.program.Site;
import syzdiff.prog.program.Validation;
import syzdiff.prog.types.BufferType;
import syzdiff.prog.types.Direction;

/** Prepares buffers of plain bytes, such as packets, so that hints can find their fields. */
@Internal
public final class Blobs {
  private static final int MAX_SIZE = 4096;

  /** Each of these offsets gets a byte of its own. */
  private static final int MARKED_BYTES = 200;

  /** Above the small numbers that code compares anyway. */
  private static final int FIRST_MARK = 0x21;

  private Blobs() {}

  /**
   * The program with the zeros in a call's buffers replaced by bytes that tell their offsets. A
   * zero in a comparison could have come from anywhere.
   */
  public static Program marked(Program program, int call) {
    return rewritten(program, call, Blobs::marked);
  }

  /** The program with all ones in the buffers of some calls, which a later call may parse. */
  public static Program filled(Program program, IntPredicate calls) {
    Program filled = program;
    for (int call : IntStream.range(0, program.size()).filter(calls).toArray()) {
      filled = rewritten(filled, call, Blobs::filled);
    }
    return filled;
  }

  private static Program rewritten(Program program, int call, UnaryOperator<DataArg> change) {
    Call changed =
        Site.rewrite(
            program.call(call),
            site ->
                isBlob(site) && site.arg() instanceof DataArg blob
                    ? change.apply(blob)
                    : site.arg());
    return program.withCall(call, Neutralizer.apply(changed));
  }

  private static DataArg filled(DataArg blob) {
    byte[] data = new byte[blob.data().length];
    Arrays.fill(data, (byte) -1);
    return blob.withData(data);
  }

  private static DataArg marked(DataArg blob) {
    byte[] data = blob.data().clone();
    for (int i = 0; i < Math.min(data.length, MARKED_BYTES); i++) {
      data[i] = data[i] == 0 ? (byte) (FIRST_MARK + i) : data[i];
    }
    return blob.withData(data);
  }

  /**
   * Where the kernel compared the size of a buffer, variants in which that has the wanted size.
   * With only its length changed, the bytes that the kernel goes on to read would be no argument.
   */
  public static List<Program> resized(Program program, int call, List<Operands> comparisons) {
    List<Program> variants = new ArrayList<>();
    for (Site site : Site.all(program.call(call))) {
      for (Operands operands : comparisons) {
        if (isBlob(site)
            && site.arg() instanceof DataArg blob
            && blob.type().isVariable()
            && blob.size() == operands.seen()
            && operands.wanted() > blob.size()
            && operands.wanted() <= MAX_SIZE) {
          Call longer =
              new Allocator().place(Lengths.assign(site.replace(blob.resized(operands.wanted()))));
          if (Validation.problem(longer).isEmpty()) {
            variants.add(program.withCall(call, Neutralizer.apply(longer)));
          }
        }
      }
    }
    return variants;
  }

  private static boolean isBlob(Site site) {
    return site.arg() instanceof DataArg data
        && data.direction() != Direction.OUT
        && data.type().kind() == BufferType.Kind.BLOB
        && data.type().values().isEmpty()
        && !SpecialStructs.encloses(site);
  }
}
