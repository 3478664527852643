package syzdiff.prog.syzlang;

import static java.util.stream.Collectors.toUnmodifiableMap;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import syzdiff.prog.syzlang.Declaration.Member;
import syzdiff.prog.types.CallAttributes;
import syzdiff.prog.types.CallAttributes.Flag;
import syzdiff.prog.types.Field;
import syzdiff.prog.types.Fields;
import syzdiff.prog.types.Resource;
import syzdiff.prog.types.ResourceType;
import syzdiff.prog.types.Syscall;

/** Compiles the declarations of calls. */
final class Calls {
  /** The kernel takes six arguments, and pseudo-calls up to nine. */
  private static final int MAX_ARGS = 9;

  private static final Map<String, Flag> FLAGS =
      Arrays.stream(Flag.values())
          .collect(toUnmodifiableMap(flag -> flag.name().toLowerCase(Locale.ROOT), flag -> flag));

  /** They tell syzbot how to check a disk image, and have no bearing on how a call runs. */
  private static final Set<String> UNUSED_ATTRIBUTES = Set.of("fsck", "filesystem");

  private final TypeCompiler types;
  private final Values values;
  private final IdentityHashMap<Field, Position> positions;
  private final Diagnostics diagnostics;

  /** Notes in {@code positions} where each argument was declared. */
  Calls(
      TypeCompiler types,
      Values values,
      IdentityHashMap<Field, Position> positions,
      Diagnostics diagnostics) {
    this.types = types;
    this.values = values;
    this.positions = positions;
    this.diagnostics = diagnostics;
  }

  /** Gives null for a call that amd64 lacks, which shows in a constant without a value. */
  @Nullable Syscall compile(int id, Declaration.Call call, ParsedFile file) {
    values.forgetMissing();
    List<Field> args = args(call);
    Resource result = result(call.result());
    CallAttributes attributes = attributes(call, file.automatic());
    long number = number(call);
    String missing = values.missing();
    if (missing == null) {
      return new Syscall(id, call.name(), number, args, result, attributes);
    }
    if (file.origin() == SourceFile.Origin.OWN) {
      diagnostics.warn(call.at(), call.name() + " is left out, as " + missing + " has no value");
    }
    return null;
  }

  private long number(Declaration.Call call) {
    String name = call.name();
    int variant = name.indexOf('$');
    String constant = "__NR_" + (variant < 0 ? name : name.substring(0, variant));
    return name.startsWith("syz_")
        ? 0
        : values.integer(new Term.Name(call.at(), constant, List.of()));
  }

  private List<Field> args(Declaration.Call call) {
    if (call.args().size() > MAX_ARGS) {
      throw new Mistake(call.at(), "a call has at most " + MAX_ARGS + " arguments");
    }
    List<Field> args = new ArrayList<>();
    for (Member arg : call.args()) {
      try {
        if (Fields.indexOf(args, arg.name()) >= 0) {
          throw new Mistake(arg.at(), "there is already an argument " + arg.name());
        }
        arg.attributes()
            .forEach(unknown -> Attributes.warnUnknown(unknown, "argument", diagnostics));
        args.add(new Field(arg.name(), types.argument(arg.type())));
        positions.put(args.getLast(), arg.at());
      } catch (Mistake mistake) {
        diagnostics.error(mistake);
      }
    }
    return args;
  }

  private @Nullable Resource result(@Nullable Term term) {
    if (term == null) {
      return null;
    }
    if (types.argument(term) instanceof ResourceType type) {
      return type.resource();
    }
    throw new Mistake(term.at(), "a call can only return a resource");
  }

  private CallAttributes attributes(Declaration.Call call, boolean automatic) {
    Set<Flag> flags = automatic ? EnumSet.of(Flag.AUTOMATIC) : EnumSet.noneOf(Flag.class);
    long timeout = 0;
    long programTimeout = 0;
    for (Term attribute : call.attributes()) {
      String name = Attributes.name(attribute);
      Flag flag = FLAGS.get(name);
      if (flag != null) {
        flags.add(flag);
      } else if (name.equals("timeout")) {
        timeout = values.integer(Attributes.value(attribute));
      } else if (name.equals("prog_timeout")) {
        programTimeout = values.integer(Attributes.value(attribute));
      } else if (!UNUSED_ATTRIBUTES.contains(name)) {
        Attributes.warnUnknown(attribute, "call", diagnostics);
      }
    }
    return new CallAttributes(flags, timeout, programTimeout);
  }
}
