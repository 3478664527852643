package syzdiff.prog.text;

import java.util.ArrayList;
import java.util.List;
import syzdiff.prog.program.Arg;
import syzdiff.prog.program.ArrayArg;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.CallProperties;
import syzdiff.prog.program.DataArea;
import syzdiff.prog.program.DataArg;
import syzdiff.prog.program.Defaults;
import syzdiff.prog.program.NumberArg;
import syzdiff.prog.program.PointerArg;
import syzdiff.prog.program.Preemption;
import syzdiff.prog.program.ResourceArg;
import syzdiff.prog.program.StructArg;
import syzdiff.prog.program.UnionArg;
import syzdiff.prog.program.VmaArg;
import syzdiff.prog.types.BufferType;
import syzdiff.prog.types.Direction;

/** Writes calls. It leaves out only what strict parsing, ours or syzkaller's, puts back. */
final class ProgramWriter {
  /** A default struct or array of more bytes than this is clutter, and is written as nil. */
  private static final int MAX_SPELT_DEFAULT = 32;

  /** Fewer trailing zeros than this are shorter than the size that would replace them. */
  private static final int MIN_TRIMMED_ZEROS = 8;

  private final StringBuilder out;

  ProgramWriter(StringBuilder out) {
    this.out = out;
  }

  void call(Call call) {
    if (call.result() != Call.NONE) {
      out.append('r').append(call.result()).append(" = ");
    }
    out.append(call.syscall().name());
    list('(', call.args(), ')');
    properties(call.properties());
    out.append('\n');
  }

  private void properties(CallProperties properties) {
    List<String> parts = new ArrayList<>();
    if (properties.failNth() != 0) {
      parts.add("fail_nth: " + properties.failNth());
    }
    if (properties.async()) {
      parts.add("async");
    }
    if (properties.rerun() != 0) {
      parts.add("rerun: " + properties.rerun());
    }
    Preemption preemption = properties.preemption();
    if (preemption != null) {
      parts.add("preempt_at: \"" + preemption.text() + "\"");
    }
    if (!parts.isEmpty()) {
      out.append(" (").append(String.join(", ", parts)).append(')');
    }
  }

  private void arg(Arg arg) {
    switch (arg) {
      case NumberArg number -> hex(number.value());
      case ResourceArg resource -> resource(resource);
      case PointerArg pointer -> pointer(pointer);
      case VmaArg vma -> vma(vma);
      case DataArg data -> data(data);
      case StructArg struct -> aggregate('{', struct, '}');
      case ArrayArg array when ConstantArrays.isOne(array.type()) && Defaults.isDefault(array) -> {
        byte[] bytes = ConstantArrays.bytes(array.type());
        DataLiteral.write(out, bytes, trimmedLength(bytes), true);
      }
      case ArrayArg array -> aggregate('[', array, ']');
      case UnionArg union -> {
        out.append('@').append(union.field().name());
        unlessDefault(union.option());
      }
    }
  }

  private void resource(ResourceArg arg) {
    if (arg.definesVariable()) {
      out.append("<r").append(arg.defines()).append("=>");
    }
    if (!arg.usesVariable()) {
      hex(arg.value());
      return;
    }
    out.append('r').append(arg.uses());
    if (arg.divisor() != 0) {
      out.append('/').append(Long.toUnsignedString(arg.divisor()));
    }
    if (arg.addend() != 0) {
      out.append('+').append(Long.toUnsignedString(arg.addend()));
    }
  }

  private void pointer(PointerArg arg) {
    Arg pointee = arg.pointee();
    if (pointee == null) {
      hex(arg.address());
      return;
    }
    out.append("&(");
    hex(DataArea.TEXT_BASE + arg.address());
    out.append(')');
    if (arg.isSquashed()) {
      out.append("=ANY=");
      list('[', pointee.children(), ']');
    } else {
      unlessDefault(pointee);
    }
  }

  private void vma(VmaArg arg) {
    if (arg.isSpecial()) {
      hex(arg.address());
      return;
    }
    out.append("&(");
    hex(DataArea.TEXT_BASE + arg.address());
    out.append('/');
    hex(arg.length());
    out.append(")=nil");
  }

  private void data(DataArg arg) {
    BufferType.Kind kind = arg.type().kind();
    if (arg.direction() == Direction.OUT) {
      out.append("\"\"/").append(arg.size());
    } else if (kind == BufferType.Kind.COMPRESSED_IMAGE) {
      DataLiteral.writeCompressed(out, arg.data());
    } else {
      boolean variable = arg.type().isVariable();
      int length = trimmedLength(arg.data());
      if (variable && arg.size() - length < MIN_TRIMMED_ZEROS) {
        length = arg.data().length;
      }
      DataLiteral.write(
          out, arg.data(), length, kind != BufferType.Kind.BLOB && kind != BufferType.Kind.TEXT);
      if (variable && length < arg.size()) {
        out.append('/').append(arg.size());
      }
    }
  }

  /** One trailing zero stays, so that a string shows its terminator. */
  private static int trimmedLength(byte[] bytes) {
    int length = bytes.length;
    while (length > 1 && bytes[length - 1] == 0 && bytes[length - 2] == 0) {
      length--;
    }
    return length;
  }

  private void unlessDefault(Arg arg) {
    if (!Defaults.isDefault(arg)) {
      out.append('=');
      arg(arg);
    }
  }

  private void aggregate(char open, Arg arg, char close) {
    if (Defaults.isDefault(arg) && arg.size() > MAX_SPELT_DEFAULT) {
      out.append("nil");
    } else {
      list(open, arg.children(), close);
    }
  }

  private void list(char open, List<Arg> args, char close) {
    out.append(open);
    for (int i = 0; i < args.size(); i++) {
      out.append(i == 0 ? "" : ", ");
      arg(args.get(i));
    }
    out.append(close);
  }

  private void hex(long value) {
    out.append("0x").append(Long.toHexString(value));
  }
}
