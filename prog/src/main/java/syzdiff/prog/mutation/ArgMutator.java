package syzdiff.prog.mutation;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import syzdiff.prog.generation.ArgMaker;
import syzdiff.prog.generation.NumberMaker;
import syzdiff.prog.linux.SpecialStructs;
import syzdiff.prog.program.Arg;
import syzdiff.prog.program.ArrayArg;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.Conditions;
import syzdiff.prog.program.DataArea;
import syzdiff.prog.program.DataArg;
import syzdiff.prog.program.NumberArg;
import syzdiff.prog.program.PointerArg;
import syzdiff.prog.program.ResourceArg;
import syzdiff.prog.program.Site;
import syzdiff.prog.program.StructArg;
import syzdiff.prog.program.UnionArg;
import syzdiff.prog.program.VmaArg;
import syzdiff.prog.random.Dice;
import syzdiff.prog.types.ArrayType;
import syzdiff.prog.types.BufferType;
import syzdiff.prog.types.CallAttributes;
import syzdiff.prog.types.ChecksumType;
import syzdiff.prog.types.ConstType;
import syzdiff.prog.types.Direction;
import syzdiff.prog.types.FlagsType;
import syzdiff.prog.types.IntFormat;
import syzdiff.prog.types.IntType;
import syzdiff.prog.types.LengthType;
import syzdiff.prog.types.PointerType;
import syzdiff.prog.types.ProcType;
import syzdiff.prog.types.ResourceType;
import syzdiff.prog.types.StructType;
import syzdiff.prog.types.UnionType;
import syzdiff.prog.types.VmaType;

/** Changes one argument of a call. */
final class ArgMutator {
  /** Keeps repeated growth from making calls ever more expensive. */
  private static final int MAX_ELEMENTS = 64;

  /** An argument that the patch names is changed this many times as often as another. */
  private static final int NAMED_WEIGHT = 5;

  private final Dice dice;
  private final ArgMaker maker;

  ArgMutator(Dice dice, ArgMaker maker) {
    this.dice = dice;
    this.maker = maker;
  }

  Call mutate(Call call) {
    List<Site> sites = Site.all(call).stream().filter(site -> weight(site) > 0).toList();
    if (sites.isEmpty()) {
      return call;
    }
    return change(
        dice.pickWeighted(
            sites, site -> weight(site) * (maker.mentions().has(site) ? NAMED_WEIGHT : 1)));
  }

  Call change(Site site) {
    Arg changed = mutate(site);
    Call result = site.replace(changed);
    // Settling corrects every length, so it is left out when the shape is as it was.
    boolean sameShape =
        (changed instanceof NumberArg
                || changed instanceof ResourceArg
                || changed instanceof DataArg)
            && changed.size() == site.arg().size()
            && Conditions.fix(result).equals(result);
    return sameShape ? result : maker.settle(result);
  }

  /** How likely a change here is to matter without simply spoiling the call. */
  private static double weight(Site site) {
    Arg arg = site.arg();
    if (SpecialStructs.encloses(site)) {
      return 0;
    }
    if (arg.direction() == Direction.OUT) {
      return (arg instanceof DataArg || arg instanceof ArrayArg) && arg.type().isVariable() ? 2 : 0;
    }
    return switch (arg.type()) {
      case FlagsType flags -> flags.flags().size() > 2 ? 4 : 2;
      case IntType integer -> 3;
      case LengthType length -> 0.7;
      case ProcType proc -> 0.5;
      case ConstType constant -> 0;
      case ChecksumType checksum -> 0;
      case ResourceType resource -> 1.2;
      case VmaType vma -> 1.5;
      case PointerType pointer when ((PointerArg) arg).isSpecial() -> 2;
      // A new output gains nothing, and loses the resources that later calls use.
      case PointerType pointer -> pointer.direction() == Direction.OUT ? 0.15 : 0.6;
      case BufferType buffer -> weight(buffer);
      case ArrayType array -> array.hasFixedCount() ? 0 : 2.5;
      case UnionType union -> union.options().size() > 1 && !union.isConditionalField() ? 3 : 0;
      case StructType struct -> SpecialStructs.isSpecial(struct, arg.direction()) ? 2 : 0;
    };
  }

  private static double weight(BufferType buffer) {
    if (buffer.maxSize() == 0 || buffer.values().size() == 1) {
      return 0;
    }
    return buffer.kind() == BufferType.Kind.BLOB ? 4 : 2;
  }

  private Arg mutate(Site site) {
    return switch (site.arg()) {
      case NumberArg number -> number(site, number);
      case DataArg data -> data(site, data);
      case ArrayArg array -> array(site, array);
      case PointerArg pointer -> pointer(site, pointer);
      case UnionArg union -> {
        int options = union.type().options().size();
        int chosen = maker.chooseOption(union.type());
        int other =
            chosen != union.index() ? chosen : (chosen + dice.between(1, options - 1)) % options;
        yield maker.option(union.type(), union.direction(), other);
      }
      case ResourceArg resource -> ((ResourceArg) maker.remake(site)).defining(resource.defines());
      case VmaArg vma -> maker.remake(site);
      case StructArg struct -> maker.remake(site);
    };
  }

  private Arg number(Site site, NumberArg arg) {
    IntFormat format = arg.type().format();
    long old = arg.value();
    if (arg.type() instanceof LengthType) {
      return arg.withValue(format.truncate(maker.numbers().wrongLength(old)));
    }
    if (arg.type() instanceof FlagsType flags && flags.isBitmask() && !dice.oneIn(4)) {
      long flag = maker.numbers().flag(flags);
      long selector = flags.selectorMask();
      boolean selects = selector != 0 && (flag & ~selector) == 0;
      return arg.withValue(format.truncate(selects ? (old & ~selector) | flag : old ^ flag));
    }
    boolean free = arg.type() instanceof IntType integer && integer.range() == null;
    if (arg.type() instanceof ProcType
        || NumberMaker.isTimeout(site.fieldName())
        || !dice.oneIn(free ? 3 : 10)) {
      return maker.remake(site);
    }
    long near = dice.oneIn(2) ? old + dice.between(-4, 4) : old ^ 1L << dice.below(format.bits());
    return arg.withValue(format.truncate(near));
  }

  private Arg data(Site site, DataArg arg) {
    BufferType type = arg.type();
    if (arg.direction() == Direction.OUT || !type.values().isEmpty()) {
      return maker.remake(site);
    }
    ByteMutator bytes = new ByteMutator(dice, maker.numbers());
    return switch (type.kind()) {
      case FILENAME, GLOB -> maker.remake(site);
      case COMPRESSED_IMAGE -> arg.withData(ImageMutator.mutate(dice, bytes, arg.data()));
      case BLOB, STRING, TEXT ->
          dice.oneIn(3)
              ? maker.remake(site)
              : arg.withData(bytes.mutate(arg.data(), type.minSize(), type.maxSize()));
    };
  }

  private Arg array(Site site, ArrayArg arg) {
    List<Arg> elements = new ArrayList<>(arg.elements());
    ArrayType type = arg.type();
    boolean mayGrow = elements.size() < Math.min(type.maxCount(), MAX_ELEMENTS);
    if (elements.size() > type.minCount() && (!mayGrow || dice.oneIn(3))) {
      elements.remove(dice.below(elements.size()));
    } else if (mayGrow && !elements.isEmpty() && Repetitions.isPlain(arg) && dice.oneIn(3)) {
      // Once for a duplicate, or often enough to overrun a table in the kernel.
      long room = Math.min(type.maxCount(), MAX_ELEMENTS) - elements.size();
      int copies = dice.oneIn(4) ? dice.between(1, (int) room) : 1;
      elements.addAll(Collections.nCopies(copies, dice.pick(elements)));
    } else if (mayGrow) {
      Arg element = maker.make(type.element(), arg.direction(), site.fieldName());
      elements.add(dice.between(0, elements.size()), element);
    }
    return arg.withChildren(elements);
  }

  private Arg pointer(Site site, PointerArg arg) {
    if (arg.isSpecial()) {
      return maker.remake(site);
    }
    if (dice.oneIn(3) && !site.call().syscall().attributes().has(CallAttributes.Flag.NO_SQUASH)) {
      Optional<PointerArg> squashed = Squasher.squash(arg);
      if (squashed.isPresent()) {
        return damage(squashed.get());
      }
    }
    if (dice.oneIn(4)) {
      long special = -dice.small(DataArea.SPECIAL_POINTER_COUNT);
      return new PointerArg(arg.type(), arg.direction(), special, null);
    }
    // Images and the like cannot be made anew.
    return site.call().syscall().attributes().has(CallAttributes.Flag.NO_GENERATE)
        ? arg
        : maker.remake(site);
  }

  /** Squashing alone changes no byte, so one of the parts is changed as well. */
  private Arg damage(PointerArg squashed) {
    Arg array = requireNonNull(squashed.pointee());
    List<Arg> parts = new ArrayList<>(array.children());
    int index = dice.below(parts.size());
    if (parts.get(index).children().getFirst() instanceof DataArg blob) {
      byte[] data =
          new ByteMutator(dice, maker.numbers()).mutate(blob.data(), blob.size(), blob.size());
      parts.set(index, parts.get(index).withChildren(List.of(blob.withData(data))));
    }
    return squashed.withPointee(array.withChildren(parts));
  }
}
