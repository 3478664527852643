package syzdiff.repro.output;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import syzdiff.executor.request.CallResult;
import syzdiff.executor.request.Result;
import syzdiff.prog.api.Internal;
import syzdiff.prog.program.NumberArg;
import syzdiff.prog.program.Program;
import syzdiff.repro.output.DataField.Meaning;

/** What one run of a program returned, field by field. For one thread's use. */
@Internal
public final class ReturnedData {
  /** Sizes that follow from the machine's memory, and addresses, are at least this large. */
  private static final long MIN_MEASURE = 1024;

  /** Two builds have them alike to one part in this many. */
  private static final int MEASURE_TOLERANCE = 32;

  /**
   * Where a field is.
   *
   * @param occurrence among the call's fields of that name, from 0
   */
  @Internal
  public record FieldAt(int call, String name, int occurrence) {
    public FieldAt inCall(int other) {
      return new FieldAt(other, name, occurrence);
    }
  }

  private final Program program;
  private final Result result;
  private final int poison;
  private final Descriptors descriptors;
  private final Map<Integer, ListMultimap<String, DataField>> decoded = new HashMap<>();

  /**
   * @param result of a run with data, which has an answer
   * @param poison the byte that the heap was filled with, or 0
   */
  public ReturnedData(Program program, Result result, int poison) {
    this.program = program;
    this.result = result;
    this.poison = poison;
    descriptors = new Descriptors(program);
  }

  public Result result() {
    return result;
  }

  public int poison() {
    return poison;
  }

  /** Whether the call is on a netlink socket, where a new attribute changes each length. */
  public boolean usesNetlink(int call) {
    return descriptors.netlinkProtocol(program.call(call)).isPresent();
  }

  /** Empty if the call failed, or returned no such field. */
  public Optional<DataField> at(FieldAt place) {
    List<DataField> named = fields(place.call()).get(place.name());
    return place.occurrence() < named.size()
        ? Optional.of(named.get(place.occurrence()))
        : Optional.empty();
  }

  /** A bit for each byte of the field that holds this run's poison. */
  public int poisonAt(FieldAt place) {
    return poison == 0 ? 0 : at(place).map(field -> field.bytesHolding(poison)).orElse(0);
  }

  /** The fields that hold poison in a byte where base has none. */
  public List<FieldAt> poisoned(ReturnedData base) {
    List<FieldAt> places = new ArrayList<>();
    for (int call = 0; poison != 0 && call < program.size(); call++) {
      if (!isSame(base, call)) {
        places(call).stream()
            .filter(place ->
                (poisonAt(place)
                        & ~base.at(place).map(field -> field.bytesHolding(poison)).orElse(0))
                    != 0)
            .forEach(places::add);
      }
    }
    return places;
  }

  /**
   * The fields that base gives otherwise, up to the first call that ends in another way. A field
   * that base lacks is an addition, and no difference.
   */
  public List<FieldAt> differences(ReturnedData base) {
    List<FieldAt> places = new ArrayList<>();
    for (int call = 0; call < program.size() && !descriptors.maySeeMachine(call); call++) {
      CallResult ours = result.calls().get(call);
      CallResult theirs = base.result.calls().get(call);
      if (ours.state() != theirs.state() || ours.errno() != theirs.errno()) {
        break;
      }
      if (isSame(base, call) || Structures.isVolatile(program.call(call))) {
        continue;
      }
      if (base.refusesOtherwise(this, call)) {
        break;
      }
      base.places(call).stream().filter(place -> differs(base, place)).forEach(places::add);
    }
    return places;
  }

  private boolean isSame(ReturnedData base, int call) {
    CallResult ours = result.calls().get(call);
    CallResult theirs = base.result.calls().get(call);
    return ours.value() == theirs.value() && Arrays.equals(ours.data(), theirs.data());
  }

  /** A request that base refuses may be a new one. */
  private boolean refusesOtherwise(ReturnedData other, int call) {
    return places(call).stream()
        .anyMatch(place ->
            at(place)
                    .filter(
                        field -> field.meaning() == Meaning.NETLINK_ERROR && field.number() != 0)
                    .isPresent()
                && !at(place).equals(other.at(place)));
  }

  private boolean differs(ReturnedData base, FieldAt place) {
    DataField theirs = base.at(place).orElseThrow();
    Optional<DataField> ours = at(place);
    if (theirs.meaning() == Meaning.VOLATILE || ours.equals(Optional.of(theirs))) {
      return false;
    }
    if (ours.isEmpty()) {
      return lostAttribute(place);
    }
    // A dump walks hash tables, whose order is chance.
    boolean reordered =
        HashMultiset.create(fields(place.call()).get(place.name()))
            .containsAll(base.fields(place.call()).get(place.name()));
    return !reordered
        && !(theirs.meaning() == Meaning.UNKNOWN && areClose(ours.get().number(), theirs.number()));
  }

  /** Whether no message has the field, although one of its kind is there. */
  private boolean lostAttribute(FieldAt place) {
    ListMultimap<String, DataField> fields = fields(place.call());
    String kind = place.name().substring(0, place.name().indexOf(NetlinkFields.SEPARATOR) + 1);
    return usesNetlink(place.call())
        && !kind.isEmpty()
        && !fields.containsKey(place.name())
        && fields.keySet().stream().anyMatch(name -> name.startsWith(kind));
  }

  /** A number that the program itself has passed is no measure of the machine. */
  private boolean areClose(long ours, long theirs) {
    long larger = Math.max(Math.abs(ours), Math.abs(theirs));
    return larger >= MIN_MEASURE
        && (ours < 0) == (theirs < 0)
        && Math.abs(ours - theirs) <= larger / MEASURE_TOLERANCE
        && program.calls().stream()
            .flatMap(call -> call.find(NumberArg.class).stream())
            .noneMatch(arg -> arg.value() == theirs);
  }

  private List<FieldAt> places(int call) {
    List<FieldAt> places = new ArrayList<>();
    fields(call)
        .asMap()
        .forEach((name, named) -> {
          for (int i = 0; i < named.size(); i++) {
            places.add(new FieldAt(call, name, i));
          }
        });
    return places;
  }

  private ListMultimap<String, DataField> fields(int call) {
    return decoded.computeIfAbsent(call, this::decode);
  }

  private ListMultimap<String, DataField> decode(int call) {
    ListMultimap<String, DataField> fields =
        MultimapBuilder.linkedHashKeys().arrayListValues().build();
    CallResult own = result.calls().get(call);
    if (own.succeeded()) {
      CallFields.of(program.call(call), own, descriptors)
          .forEach(field -> fields.put(field.name(), field));
    }
    return fields;
  }
}
