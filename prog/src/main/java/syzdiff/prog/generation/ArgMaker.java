package syzdiff.prog.generation;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import syzdiff.prog.api.Internal;
import syzdiff.prog.linux.FileCalls;
import syzdiff.prog.linux.SpecialStructs;
import syzdiff.prog.program.Arg;
import syzdiff.prog.program.ArrayArg;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.Conditions;
import syzdiff.prog.program.DataArea;
import syzdiff.prog.program.Defaults;
import syzdiff.prog.program.Lengths;
import syzdiff.prog.program.NumberArg;
import syzdiff.prog.program.PointerArg;
import syzdiff.prog.program.Site;
import syzdiff.prog.program.StructArg;
import syzdiff.prog.program.UnionArg;
import syzdiff.prog.program.VmaArg;
import syzdiff.prog.random.Dice;
import syzdiff.prog.types.ArrayType;
import syzdiff.prog.types.BufferType;
import syzdiff.prog.types.Direction;
import syzdiff.prog.types.Field;
import syzdiff.prog.types.LengthType;
import syzdiff.prog.types.NumberType;
import syzdiff.prog.types.PointerType;
import syzdiff.prog.types.ResourceType;
import syzdiff.prog.types.StructType;
import syzdiff.prog.types.Syscall;
import syzdiff.prog.types.Type;
import syzdiff.prog.types.UnionType;
import syzdiff.prog.types.VmaType;

/** Makes values for the arguments of one call. */
public final class ArgMaker {
  /** Past either bound, whatever is optional is left out, which ends recursive types. */
  private static final int MAX_DEPTH = 14;

  private static final int MAX_VALUES = 400;

  /** Mappings stay in the last pages, so that munmap and mprotect spare the other arguments. */
  private static final int MAPPING_PAGES = 64;

  private final CallMaker owner;
  private final Syscall syscall;
  private final Dice dice;
  private final boolean sloppy;
  private final Mentions mentions;
  private final NumberMaker numbers;
  private final BufferMaker buffers;
  private final ResourceMaker resources;
  private int depth;
  private int made;

  /**
   * Mistakes are confined to {@code sloppy} calls. If every value had its own small chance to be
   * wrong, hardly any call with a large struct would be valid.
   */
  ArgMaker(CallMaker owner, Syscall syscall, Dice dice, Generator generator, boolean sloppy) {
    Dictionary dictionary = generator.dictionary();
    this.mentions = generator.mentions();
    this.owner = owner;
    this.syscall = syscall;
    this.dice = dice;
    this.sloppy = sloppy;
    numbers = new NumberMaker(dice, dictionary, owner.isMakingCreator());
    buffers = new BufferMaker(dice, dictionary, numbers, owner, syscall);
    resources = new ResourceMaker(dice, owner, syscall);
  }

  public NumberMaker numbers() {
    return numbers;
  }

  /** A new value for the site. The call then needs {@link #settle}. */
  public Arg remake(Site site) {
    Site parent = site.parent();
    if (site.arg().type() instanceof BufferType buffer
        && parent != null
        && parent.arg() instanceof PointerArg) {
      return buffers.make(buffer, site.arg().direction(), true);
    }
    return make(site.arg().type(), site.arg().direction(), site.fieldName());
  }

  /** A value for a place of the given name. */
  public Arg make(Type type, Direction direction, String name) {
    made++;
    depth++;
    Arg arg =
        switch (type) {
          case NumberType number -> number(number, direction, name);
          case ResourceType resource -> resources.make(resource, direction, slips());
          case BufferType buffer -> buffers.make(buffer, direction, false);
          case PointerType pointer -> pointer(pointer, direction, name);
          case VmaType vma -> vma(vma, direction);
          case ArrayType array -> array(array, direction, name);
          case StructType struct -> struct(struct, direction);
          case UnionType union -> option(union, direction, chooseOption(union));
        };
    depth--;
    return arg;
  }

  @Internal
  public Mentions mentions() {
    return mentions;
  }

  /** The index of an option; half of the time one that the dictionary names, if there is any. */
  @Internal
  public int chooseOption(UnionType union) {
    List<Field> options = union.options();
    List<Integer> named =
        IntStream.range(0, options.size())
            .filter(index -> mentions.has(options.get(index).name()))
            .boxed()
            .toList();
    return named.isEmpty() || dice.oneIn(2) ? dice.below(options.size()) : dice.pick(named);
  }

  public UnionArg option(UnionType union, Direction direction, int index) {
    Field field = union.options().get(index);
    Arg option = make(field.type(), field.directionWithin(direction), field.name());
    return new UnionArg(union, direction, index, option);
  }

  /** Brings conditional fields, lengths and addresses in line with the values. */
  public Call settle(Call call) {
    return owner.place(
        Lengths.assign(Conditions.fix(call, (type, direction) -> make(type, direction, ""))));
  }

  Call call() {
    List<Arg> args = new ArrayList<>();
    for (Field parameter : syscall.args()) {
      args.add(make(parameter.type(), Direction.IN, parameter.name()));
    }
    Call call = settle(new Call(syscall, args));
    if (sloppy) {
      return Site.rewrite(call, site -> mislead(site.arg()));
    }
    return FileCalls.opens(syscall)
        ? FileCalls.withWorkingFlags(call, owner.scope().files()::contains)
        : call;
  }

  private Arg mislead(Arg arg) {
    return arg instanceof NumberArg number
            && number.type() instanceof LengthType
            && number.direction() != Direction.OUT
            && dice.oneIn(3)
        ? number.withValue(number.type().format().truncate(numbers.wrongLength(number.value())))
        : arg;
  }

  private boolean slips() {
    return sloppy && dice.oneIn(4);
  }

  private boolean exhausted() {
    return depth > MAX_DEPTH || made > MAX_VALUES;
  }

  private Arg number(NumberType type, Direction direction, String name) {
    long value =
        direction == Direction.OUT ? Defaults.valueOf(type) : numbers.value(type, name, slips());
    return new NumberArg(type, direction, value);
  }

  private Arg pointer(PointerType type, Direction direction, String name) {
    // A missing timeout means for ever.
    int nullOdds = NumberMaker.isTimeout(name) ? 40 : 5;
    if (type.optional() && (exhausted() || dice.oneIn(nullOdds))) {
      return PointerArg.nil(type, direction);
    }
    if (slips() && dice.oneIn(2)) {
      return new PointerArg(type, direction, -dice.small(DataArea.SPECIAL_POINTER_COUNT), null);
    }
    Arg pointee =
        type.element() instanceof BufferType buffer
            ? buffers.make(buffer, type.direction(), true)
            : make(type.element(), type.direction(), name);
    return new PointerArg(type, direction, 0, pointee);
  }

  private Arg vma(VmaType type, Direction direction) {
    if (slips() || (type.optional() && dice.oneIn(5))) {
      return new VmaArg(type, direction, 0, 0);
    }
    List<VmaArg> earlier = owner.scope().mappings();
    if (type.maxPages() == 0 && !earlier.isEmpty() && !dice.oneIn(4)) {
      VmaArg old = dice.pick(earlier);
      // A part of a mapping makes the kernel split it.
      long skipped =
          dice.oneIn(3) ? dice.upTo(Math.max(0, old.length() / DataArea.PAGE_SIZE - 1)) : 0;
      long offset = skipped * DataArea.PAGE_SIZE;
      return new VmaArg(type, direction, old.address() + offset, old.length() - offset);
    }
    long areaPages = DataArea.SIZE / DataArea.PAGE_SIZE;
    long wanted =
        type.maxPages() == 0
            ? 1 + dice.small(8)
            : type.minPages()
                + dice.upTo(Math.min(MAPPING_PAGES, type.maxPages() - type.minPages()));
    long pages = Math.clamp(wanted, 1, areaPages);
    long first = areaPages - pages - dice.upTo(Math.max(0, MAPPING_PAGES - pages));
    return new VmaArg(type, direction, first * DataArea.PAGE_SIZE, pages * DataArea.PAGE_SIZE);
  }

  private Arg array(ArrayType type, Direction direction, String name) {
    long count = type.minCount();
    if (!type.hasFixedCount() && !exhausted() && !dice.oneIn(12)) {
      long extra = dice.small(dice.oneIn(8) ? 12 : 4);
      count = Math.min(type.maxCount(), Math.max(1, count) + extra);
    }
    List<Arg> elements = new ArrayList<>();
    while (elements.size() < count) {
      elements.add(make(type.element(), direction, name));
    }
    return new ArrayArg(type, direction, elements);
  }

  private Arg struct(StructType type, Direction direction) {
    if (SpecialStructs.isSpecial(type, direction)) {
      return SpecialStructs.make(dice, type, direction);
    }
    List<Arg> fields = new ArrayList<>();
    for (Field field : type.fields()) {
      fields.add(make(field.type(), type.directionOf(fields.size(), direction), field.name()));
    }
    return new StructArg(type, direction, fields);
  }
}
