package syzdiff.describe.handlers;

import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import syzdiff.describe.c.CExpression;
import syzdiff.describe.handlers.Operand.Direct;
import syzdiff.describe.handlers.UserInput.Use;
import syzdiff.patchfocus.dwarf.CType;

/** What the kernel's well-known functions tell of their arguments. */
final class KernelHelpers {
  private static final Pattern DESCRIPTOR =
      Pattern.compile(
          "fd?get(_raw|_pos)?|sockfd_lookup|dma_buf_get|eventfd_fget|bpf_(prog|map)_get(_type)?");
  private static final Pattern LOOKUP =
      Pattern.compile("idr_(find|remove)|xa_(load|erase)|ida_(free|simple_remove)");
  private static final Pattern ALLOCATION =
      Pattern.compile("id[ra]_alloc(_cyclic|_range|_min|_max)?|ida_simple_get");
  private static final Pattern TEXT_COMPARISON =
      Pattern.compile("strn?(case)?cmp|sysfs_streq|str_has_prefix|strstarts|memcmp|sscanf");
  private static final Pattern LIMIT =
      Pattern.compile("(min|max|clamp)(_t|_val)?|array_index_nospec");
  private static final Pattern PRODUCT = Pattern.compile("array_size|size_mul|struct_size");
  private static final Pattern SET_BIT = Pattern.compile("\\w*(set|assign)_(bit|flag)");

  private final CallFrame frame;
  private final HandlerTrace trace;

  KernelHelpers(CallFrame frame, HandlerTrace trace) {
    this.frame = frame;
    this.trace = trace;
  }

  /** The result of the call, or null if it is to no such function. */
  @Nullable Operand apply(CExpression.Invocation call, List<Operand> values) {
    Arguments given = new Arguments(call.arguments(), values);
    switch (call.name().replaceFirst("^_+", "")) {
      case "copy_from_user", "copy_from_sockptr" -> copyIn(given.pointee(0), given, 1, 2);
      case "copy_struct_from_user",
          "copy_struct_from_sockptr",
          "copy_safe_from_sockptr",
          "bt_copy_from_sockptr" ->
          copyIn(given.pointee(0), given, 2, 3);
      case "get_user" -> copyIn(given.wordType(), given, 1, -1);
      case "copy_from_sockptr_offset" -> mark(given.value(1), Use.EXTENDED);
      case "strncpy_from_user", "strncpy_from_sockptr" ->
          copy(given.value(1), new CType.Opaque(), Use.COPIED_IN).uses.add(Use.STRING);
      case "strndup_user" ->
          copy(given.value(0), new CType.Opaque(), Use.COPIED_IN).uses.add(Use.STRING);
      case "memdup_user",
          "vmemdup_user",
          "memdup_user_nul",
          "memdup_sockptr",
          "memdup_sockptr_nul",
          "memdup_array_user" -> {
        measure(given.value(1), given.value(0), values.size() == 2);
        return new Direct(copy(given.value(0), new CType.Opaque(), Use.COPIED_IN));
      }
      case "copy_to_user", "copy_to_sockptr" -> {
        measure(given.value(2), given.value(0), true);
        copyOut(given.value(0), given.pointee(1), given.value(1));
      }
      case "put_user" -> copyOut(given.value(1), given.wordType(), given.value(0));
      case "eventfd_ctx_fdget" -> mark(given.value(0), Use.EVENT_DESCRIPTOR);
      default -> {
        return other(call.name(), given);
      }
    }
    return Operand.Unknown.VALUE;
  }

  /** Notes what the kernel stores in a value that goes back to user space. */
  static void noteResult(UserInput place, Operand value) {
    place.uses.add(Use.ASSIGNED);
    if (value instanceof Operand.NewFile(String operations)) {
      place.fileOperations = operations;
    } else if (value instanceof Operand.NewHandle) {
      place.uses.add(Use.HANDLE);
    }
  }

  private @Nullable Operand other(String name, Arguments given) {
    if (name.startsWith("anon_inode_") && !given.name(1).isEmpty()) {
      trace.createdFile = given.name(1);
      return new Operand.NewFile(given.name(1));
    } else if (name.startsWith("get_unused_fd")) {
      return new Operand.NewFile(""); // The file may come later.
    } else if (ALLOCATION.matcher(name).matches()) {
      trace.createsHandle = true;
      return new Operand.NewHandle();
    } else if (DESCRIPTOR.matcher(name).matches()) {
      mark(given.value(0), Use.DESCRIPTOR);
    } else if (LOOKUP.matcher(name).matches()) {
      mark(given.value(1), Use.HANDLE);
    } else if (TEXT_COMPARISON.matcher(name).matches()) {
      given.sources.forEach(source -> frame.unit().text(source).ifPresent(trace.words::add));
    } else if (SET_BIT.matcher(name).matches()) {
      given.sources.stream().flatMap(CExpression::parts).forEach(this::noteFlag);
    } else if (LIMIT.matcher(name).matches() || PRODUCT.matcher(name).matches()) {
      return combined(given.values, LIMIT.matcher(name).matches());
    } else {
      return null;
    }
    return Operand.Unknown.VALUE;
  }

  /** A bit that is set by name is state, just as a member that is assigned to. */
  private void noteFlag(CExpression argument) {
    if (argument instanceof CExpression.Name(String name) && !frame.declares(name)) {
      trace.assignedMembers.add(name);
    }
  }

  private static Operand combined(List<Operand> values, boolean limited) {
    for (Operand value : values.reversed()) {
      UserInput input = value.source();
      if (input != null) {
        for (Operand limit : values) {
          if (limited && limit instanceof Operand.Known known) {
            input.bounds.add(known.value());
          }
        }
        return limited ? value : new Operand.Derived(input, null);
      }
    }
    return Operand.Unknown.VALUE;
  }

  private void copyIn(CType type, Arguments given, int from, int size) {
    measure(given.value(size), given.value(from), true);
    if (given.value(from).source() != null || given.value(from) instanceof Operand.UserAddress) {
      frame.put(given.source(0), new Direct(copy(given.value(from), type, Use.COPIED_IN)));
    }
  }

  private void copyOut(Operand to, CType type, Operand value) {
    if (value instanceof Direct(UserInput copied) && copied.is(Use.COPIED_IN)) {
      copied.uses.add(Use.COPIED_OUT);
      return;
    }
    UserInput result = copy(to, type, Use.COPIED_OUT);
    noteResult(result, value);
    if (type instanceof CType.Struct struct) {
      // Its members were assigned while it was still the kernel's own.
      for (CType.Member member : struct.namedMembers()) {
        Operand stored = frame.lastStoredIn(member.name());
        if (stored != null) {
          noteResult(result.touch(member.name()), stored);
        }
      }
    }
  }

  /** The memory behind a pointer. It belongs to nothing if the pointer is no input. */
  private static UserInput copy(Operand pointer, CType type, Use direction) {
    UserInput memory = UserInput.untouched();
    switch (pointer) {
      case Direct direct -> memory = direct.input().pointeeAs(type);
      case Operand.UserAddress address -> {
        address.whole().uses.add(direction);
        memory = address.part();
      }
      case Operand.Derived beyond -> beyond.input().uses.add(Use.EXTENDED);
      default -> {}
    }
    memory.adopt(type);
    memory.uses.add(direction);
    return memory;
  }

  private static void measure(Operand size, Operand pointer, boolean bytes) {
    UserInput length = size.source();
    UserInput measured =
        pointer instanceof Operand.UserAddress inner ? inner.part() : pointer.source();
    if (length != null && measured != null && length.measured == null) {
      length.measured = measured;
      length.measuresBytes = bytes && size instanceof Direct;
    }
  }

  private static void mark(Operand value, Use use) {
    if (value instanceof Direct(UserInput input)) {
      input.uses.add(use);
    }
  }

  /** A function of the same name may take fewer arguments than the one that is meant. */
  private final class Arguments {
    final List<CExpression> sources;
    final List<Operand> values;

    Arguments(List<CExpression> sources, List<Operand> values) {
      this.sources = sources;
      this.values = values;
    }

    CExpression source(int index) {
      return index < sources.size() ? sources.get(index) : new CExpression.Unparsed();
    }

    Operand value(int index) {
      return index >= 0 && index < values.size() ? values.get(index) : Operand.Unknown.VALUE;
    }

    CType pointee(int index) {
      CType type = frame.typeOf(source(index));
      return type instanceof CType.Array ? type : CallFrame.target(type);
    }

    /** What get_user or put_user moves. */
    CType wordType() {
      return pointee(1).size() > 0 ? pointee(1) : frame.typeOf(source(0));
    }

    String name(int index) {
      return source(index).parts().toList().getLast() instanceof CExpression.Name(String name)
          ? name
          : "";
    }
  }
}
