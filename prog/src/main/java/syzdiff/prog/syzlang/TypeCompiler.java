package syzdiff.prog.syzlang;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import syzdiff.prog.types.ConstType;
import syzdiff.prog.types.Direction;
import syzdiff.prog.types.FlagsType;
import syzdiff.prog.types.IntFormat;
import syzdiff.prog.types.IntType;
import syzdiff.prog.types.LengthType;
import syzdiff.prog.types.PointerType;
import syzdiff.prog.types.ProcType;
import syzdiff.prog.types.Resource;
import syzdiff.prog.types.ResourceType;
import syzdiff.prog.types.ScalarType;
import syzdiff.prog.types.Type;
import syzdiff.prog.types.VmaType;

/** Turns terms into types. Structs and unions come out empty; {@link Aggregates} fills them. */
final class TypeCompiler {
  private final Scope scope;
  private final Values values;
  private final Instances instances;
  private final Expansion expansion;
  private final NumberTypes numbers;
  private final BufferTypes buffers;
  private final Map<String, Resource> resources = new HashMap<>();
  private final Map<String, Resource> shared = new HashMap<>();

  TypeCompiler(Scope scope, Values values, Instances instances, Expansion expansion) {
    this.scope = scope;
    this.values = values;
    this.instances = instances;
    this.expansion = expansion;
    numbers = new NumberTypes(scope, values, expansion);
    buffers = new BufferTypes(values, expansion);
  }

  /** The type of a call's argument. */
  Type argument(Term term) {
    Type type = compile(term, true, 0);
    if (!(type instanceof ScalarType scalar) || scalar.format().isText() || isBitfield(type)) {
      throw new Mistake(
          term.at(), term.spelling() + " cannot be an argument of a call; pass it with ptr[]");
    }
    return type;
  }

  /** The type of a struct's field or a union's option. */
  Type field(Term term) {
    return compile(term, false, 0);
  }

  Resource resource(Declaration.Resource declaration) {
    return resource(declaration, 0);
  }

  /** From now on, a resource that the other has with the same name and ancestry is that one. */
  void shareResourcesOf(TypeCompiler other) {
    shared.putAll(other.resources);
  }

  static boolean isBitfield(Type type) {
    return type instanceof ScalarType scalar && scalar.format().isBitfield();
  }

  static @Nullable Direction direction(Term term) {
    return switch (term.word()) {
      case "in" -> Direction.IN;
      case "out" -> Direction.OUT;
      case "inout" -> Direction.INOUT;
      default -> null;
    };
  }

  private Type compile(Term term, boolean inRegister, int depth) {
    if (depth > TermParser.MAX_NESTING) {
      throw new Mistake(
          term.at(), "this nests more than " + TermParser.MAX_NESTING + " levels deep");
    }
    Use use = Use.of(term, scope, expansion, inRegister);
    if (use.width() != null && !NumberTypes.isInteger(use.name())) {
      throw new Mistake(use.at(), use.name() + " cannot be a bitfield");
    }
    Type type = numbers.compile(use, inRegister);
    type = type != null ? type : buffers.compile(use);
    if (type != null) {
      return type;
    }
    return switch (use.name()) {
      case "ptr", "ptr64" -> pointer(use, depth);
      case "array" -> array(use, depth);
      case "vma", "vma64" -> vma(use);
      case "fmt" -> formatted(use, depth);
      default -> declared(use);
    };
  }

  private Type declared(Use use) {
    Declaration declaration = scope.type(use.name());
    if (declaration instanceof Declaration.Aggregate aggregate) {
      return instances.of(aggregate, use.term());
    }
    if (declaration instanceof Declaration.Resource declared) {
      use.expectOptions(0, 0, " or " + use.name() + "[opt]");
      Resource resource = resource(declared);
      return new ResourceType(resource, resource.format(), use.optional());
    }
    throw new Mistake(use.at(), "unknown type " + use.name());
  }

  private Resource resource(Declaration.Resource declaration, int depth) {
    Resource resource = resources.get(declaration.name());
    if (resource == null) {
      if (depth > TermParser.MAX_NESTING) {
        throw new Mistake(declaration.at(), declaration.name() + " is derived from itself");
      }
      Resource parent =
          scope.type(Use.of(declaration.base(), scope, expansion).name())
                  instanceof Declaration.Resource base
              ? resource(base, depth + 1)
              : null;
      IntFormat format = parent != null ? parent.format() : numbers.format(declaration.base());
      declaration.specialValues().forEach(expansion::spendOn);
      List<Long> special = values.integers(declaration.specialValues());
      Resource known = shared.get(declaration.name());
      resource =
          known != null && Objects.equals(known.parent(), parent) && known.format().equals(format)
              ? known
              : new Resource(declaration.name(), parent, format, special);
      if (resource.lineage().size() > TermParser.MAX_NESTING) {
        throw new Mistake(
            declaration.at(),
            declaration.name()
                + " is derived more than "
                + TermParser.MAX_NESTING
                + " levels deep");
      }
      expansion.spend(
          (long) Expansion.ITEM_BYTES * resource.specialValues().size(), declaration.at());
      resources.put(declaration.name(), resource);
    }
    return resource;
  }

  private Type pointer(Use use, int depth) {
    use.expectOptions(2, 2, "[direction, type]");
    Direction direction = direction(use.option(0));
    if (direction == null) {
      throw new Mistake(use.option(0).at(), "a direction is in, out or inout");
    }
    return new PointerType(element(use.option(1), depth), direction, use.optional());
  }

  private Type array(Use use, int depth) {
    use.expectOptions(1, 2, "[type, count]");
    Type element = element(use.option(0), depth);
    if (use.options().size() == 1) {
      return buffers.array(use, element, 0, Type.UNBOUNDED);
    }
    Values.Range count = values.counts(use.option(1));
    if (count.high() == 0) {
      throw new Mistake(use.option(1).at(), "an array cannot always be empty; use void");
    }
    return buffers.array(use, element, count.low(), count.high());
  }

  private Type element(Term term, int depth) {
    Type type = compile(term, false, depth + 1);
    if (isBitfield(type)) {
      throw new Mistake(term.at(), "only a field of a struct can be a bitfield");
    }
    return type;
  }

  private Type vma(Use use) {
    use.expectOptions(0, 1, "[pages]");
    Values.Range pages =
        use.options().isEmpty() ? new Values.Range(0, 0) : values.counts(use.option(0));
    return new VmaType(pages.low(), pages.high(), use.optional());
  }

  private Type formatted(Use use, int depth) {
    use.expectOptions(2, 2, "[dec or hex or oct, type]");
    IntFormat format =
        switch (use.option(0).word()) {
          case "dec" -> IntFormat.DECIMAL;
          case "hex" -> IntFormat.HEX;
          case "oct" -> IntFormat.OCTAL;
          default -> throw new Mistake(use.option(0).at(), "a format is dec, hex or oct");
        };
    return switch (compile(use.option(1), true, depth + 1)) {
      case IntType t -> new IntType(t.name(), format, t.range());
      case ConstType t -> new ConstType(format, t.value());
      case FlagsType t -> new FlagsType(t.name(), format, t.flags());
      case LengthType t -> new LengthType(format, t.unit(), t.path());
      case ProcType t -> new ProcType(format, t.start(), t.perProcess(), t.optional());
      case ResourceType t -> new ResourceType(t.resource(), format, t.optional());
      default -> throw new Mistake(use.option(1).at(), "fmt takes a number or a resource");
    };
  }
}
