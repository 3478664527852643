package syzdiff.prog.linux;

import syzdiff.prog.program.Call;
import syzdiff.prog.program.NumberArg;
import syzdiff.prog.program.PointerArg;
import syzdiff.prog.program.StructArg;

/** The bridge firewall's replace request, whose length descriptions cannot express. */
final class Ebtables {
  private Ebtables() {}

  /** The kernel wants the size of {@code struct ebt_replace} plus that of its entries. */
  static Call withFullLength(Call call) {
    if (call.args().size() < 5
        || !(call.args().get(3) instanceof PointerArg pointer)
        || !(pointer.pointee() instanceof StructArg replace)
        || !(call.args().get(4) instanceof NumberArg length)) {
      return call;
    }
    int field = replace.type().indexOf("entries_size");
    return field >= 0 && replace.fields().get(field) instanceof NumberArg entries
        ? call.withArg(4, length.withValue(replace.size() + entries.value()))
        : call;
  }
}
