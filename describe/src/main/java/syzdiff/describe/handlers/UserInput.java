package syzdiff.describe.handlers;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongUnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import syzdiff.describe.c.CExpression;
import syzdiff.describe.c.CUnit;
import syzdiff.patchfocus.dwarf.CType;
import syzdiff.prog.api.Internal;

/**
 * A value that user space controls, with what a handler does to it: an argument, the memory behind
 * a pointer, or a member of that. {@link HandlerWalk} fills it in.
 */
@Internal
public final class UserInput {
  /** What the functions that the value is passed to make of it. */
  public enum Use {
    READ,
    /** The kernel assigns to it, as to a result. */
    ASSIGNED,
    COPIED_IN,
    COPIED_OUT,
    /** Something is copied from beyond it. */
    EXTENDED,
    STRING,
    DESCRIPTOR,
    EVENT_DESCRIPTOR,
    /** It is the key of an IDR or an XArray. */
    HANDLE,
    SWITCHED_ON,
    /** It goes to a function that is called through a pointer, where the walk cannot follow. */
    PASSED_ON
  }

  /** A constant that the value is compared with for equality, and how the source spells it. */
  public record Named(long value, CExpression source, CUnit unit) {
    public String name() {
      return source
          .parts()
          .map(part ->
              part instanceof CExpression.Invocation call
                  ? call.name()
                  : part instanceof CExpression.Name name ? name.name() : "")
          .filter(name -> !name.isEmpty() && !name.startsWith("_IOC"))
          .findFirst()
          .orElse(Long.toHexString(value));
    }
  }

  final String path;
  final Set<Use> uses = new HashSet<>();
  final Map<String, UserInput> members = new LinkedHashMap<>();
  final Map<String, UserInput> pointees = new LinkedHashMap<>();
  final Map<Long, Named> equalities = new LinkedHashMap<>();

  /** Equalities with a part of the value, as in {@code switch (_IOC_NR(cmd))}. */
  final Map<Long, Named> partialEqualities = new LinkedHashMap<>();

  final Set<Long> bounds = new LinkedHashSet<>();
  final List<LongUnaryOperator> refusals = new ArrayList<>();
  CType type = new CType.Opaque();
  long bits;
  @Nullable UserInput measured;
  boolean measuresBytes;
  @Nullable String fileOperations;

  UserInput(String path) {
    this.path = path;
  }

  /** For a value of which only the type is known. */
  public static UserInput untouched() {
    return new UserInput("");
  }

  public CType type() {
    return type;
  }

  /** Whether it is passed in a register. */
  public boolean isArgument() {
    return !path.isEmpty() && path.chars().allMatch(Character::isLetter);
  }

  public boolean is(Use use) {
    return uses.contains(use);
  }

  /** Whether the handler touches it or anything in it. */
  public boolean isTouched() {
    return !uses.isEmpty() || !members.isEmpty() || !pointees.isEmpty();
  }

  public UserInput member(String name) {
    return members.getOrDefault(name, untouched());
  }

  /** What the value points to. A handler may copy it as several types; the largest counts. */
  public Optional<UserInput> pointee() {
    return List.copyOf(pointees.values()).reversed().stream()
        .max(Comparator.comparingLong(each -> each.type.size()));
  }

  public boolean pointeeIs(Use use) {
    return pointees.values().stream().anyMatch(each -> each.is(use));
  }

  public Collection<Named> equalities() {
    return Collections.unmodifiableCollection(equalities.values());
  }

  /** The constants in its comparisons of order. */
  public Set<Long> bounds() {
    return Collections.unmodifiableSet(bounds);
  }

  /** The bits that are tested, or that a mask lets through. */
  public long bits() {
    return bits;
  }

  /** How many of the handler's checks would fail the call for this value. */
  public long refusalsOf(long value) {
    return refusals.stream().filter(refusal -> refusal.applyAsLong(value) != 0).count();
  }

  /** Whether this is the size of what is copied through that pointer. */
  public boolean measures(UserInput pointer) {
    return pointer.equals(measured);
  }

  /** False if the kernel multiplies it, as it does a count of elements. */
  public boolean measuresBytes() {
    return measuresBytes;
  }

  /** The name of the operations of the new file whose descriptor the kernel stores here. */
  public Optional<String> fileOperations() {
    return Optional.ofNullable(fileOperations);
  }

  UserInput touch(String name) {
    return members.computeIfAbsent(name, key -> new UserInput(path + "." + name));
  }

  UserInput pointeeAs(CType wanted) {
    String name = wanted instanceof CType.Struct struct ? struct.name() : "" + wanted.size();
    UserInput pointee = pointees.computeIfAbsent(name, key -> new UserInput(path + ">" + name));
    pointee.adopt(wanted);
    return pointee;
  }

  /** Untyped memory takes the type of the first pointer through which it is used. */
  void adopt(CType wanted) {
    if (type.size() == 0 || (isPlaceholder(type) && wanted instanceof CType.Struct)) {
      type = wanted;
    }
  }

  private static boolean isPlaceholder(CType type) {
    return type.size() == 1
        || (type instanceof CType.Struct struct && struct.name().equals("sockaddr"));
  }

  /** This and all that is reached from it. */
  Stream<UserInput> all() {
    return Stream.concat(
        Stream.of(this),
        Stream.concat(members.values().stream(), pointees.values().stream())
            .flatMap(UserInput::all));
  }
}
