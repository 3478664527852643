package syzdiff.prog.generation;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import syzdiff.prog.program.ResourceArg;
import syzdiff.prog.random.Dice;
import syzdiff.prog.types.AnyTypes;
import syzdiff.prog.types.Direction;
import syzdiff.prog.types.Resource;
import syzdiff.prog.types.ResourceType;
import syzdiff.prog.types.Syscall;

/** Chooses the resources that one call is given. */
final class ResourceMaker {
  private static final long INVALID = -1;

  private final Dice dice;
  private final CallMaker owner;
  private final Syscall syscall;
  private @Nullable Variable subject;

  /** How many places that fit the subject are still to be passed over, as for dup2's second one. */
  private int placesToSkip;

  ResourceMaker(Dice dice, CallMaker owner, Syscall syscall) {
    this.dice = dice;
    this.owner = owner;
    this.syscall = syscall;
    Variable insisted = owner.scope().takeSubject();
    if (insisted != null) {
      long places =
          syscall.args().stream()
              .filter(arg ->
                  arg.type() instanceof ResourceType use && insisted.kind().isA(use.resource()))
              .count();
      subject = insisted;
      placesToSkip = dice.below((int) Math.max(1, places));
    }
  }

  /** Whether the kind has a special value that works, as AT_FDCWD does, or 0 for a process. */
  static boolean hasUsefulValue(Resource kind) {
    return kind.specialValues().stream().anyMatch(value -> value != INVALID);
  }

  ResourceArg make(ResourceType type, Direction direction, boolean wrong) {
    Resource kind = type.resource();
    if (direction == Direction.OUT) {
      return ResourceArg.literal(type, direction, kind.defaultValue());
    }
    return choose(type, wrong)
        .map(variable -> ResourceArg.using(type, direction, variable.number()))
        .orElseGet(() -> ResourceArg.literal(type, direction, specialValue(type, wrong)));
  }

  private Optional<Variable> choose(ResourceType type, boolean wrong) {
    Resource kind = type.resource();
    Variable insisted = subject;
    if (insisted != null && insisted.kind().isA(kind) && placesToSkip-- == 0) {
      subject = null;
      return Optional.of(insisted);
    }
    if (wrong || kind.equals(AnyTypes.RESOURCE)) {
      List<Variable> akin = owner.scope().akin(kind);
      return akin.isEmpty() || dice.oneIn(3) ? Optional.empty() : Optional.of(dice.pick(akin));
    }
    List<Variable> open = owner.scope().open(kind);
    if (dice.chance(specialShare(type, !open.isEmpty()))) {
      return Optional.empty();
    }
    if (open.isEmpty() || (!owner.isMakingCreator() && dice.oneIn(12))) {
      Optional<Variable> created = owner.create(kind);
      if (created.isPresent() || open.isEmpty()) {
        return created;
      }
    }
    // Specific kinds have more behind them, and recent resources are what the program is about.
    return Optional.of(
        dice.pickWeighted(
            open, variable -> variable.kind().lineage().size() * (2.0 + variable.creator())));
  }

  private double specialShare(ResourceType type, boolean haveOne) {
    Resource kind = type.resource();
    if (hasUsefulValue(kind)) {
      return haveOne ? 0.2 : 0.6;
    }
    if (type.optional()) {
      return haveOne ? 0.3 : 0.6;
    }
    // Some calls, such as signalfd, make a new object when given -1 and else change the old one.
    Resource result = syscall.result();
    boolean mayCreate =
        result != null && !result.equals(kind) && result.isA(kind) && kind.parent() == null;
    return mayCreate ? 0.3 : 0;
  }

  private long specialValue(ResourceType type, boolean wrong) {
    Resource kind = type.resource();
    List<Long> values =
        kind.specialValues().stream().filter(value -> wrong || value != INVALID).toList();
    return values.isEmpty() ? kind.defaultValue() : values.get(dice.small(values.size()));
  }
}
