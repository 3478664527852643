package syzdiff.prog.mutation;

import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import syzdiff.prog.api.Internal;
import syzdiff.prog.generation.Draft;
import syzdiff.prog.generation.Generator;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.Program;
import syzdiff.prog.program.Site;
import syzdiff.prog.random.Dice;
import syzdiff.prog.types.BufferType;
import syzdiff.prog.types.CallAttributes;
import syzdiff.prog.types.Syscall;

/** Makes variants of programs. It is thread-safe, and cheap to make. */
public final class Mutator {
  /** Programs grow less eagerly past this size: every call costs guest time. */
  private static final int COMFORTABLE_SIZE = 12;

  /** A change can come to nothing, such as a flag that is drawn again. */
  private static final int ATTEMPTS = 8;

  /** Of the changes to a program that mounts an image. The operations on it come first. */
  private static final double IMAGE_SHARE = 0.35;

  /** Of the changes to a call's arguments, where it has something to repeat. */
  private static final double REPETITION_SHARE = 0.12;

  private final Generator generator;
  private final Set<Syscall> noMutate;

  /** The arguments of the calls in {@code noMutate} are never changed. */
  public Mutator(Generator generator, Set<Syscall> noMutate) {
    this.generator = generator;
    this.noMutate = Set.copyOf(noMutate);
  }

  /** Changes arguments, and adds, repeats, removes or splices in calls. */
  public Program mutate(Dice dice, Program program, Supplier<Program> splicePartner) {
    return vary(dice, program, -1, draft -> changeAnywhere(dice, draft, splicePartner));
  }

  /** Changes the arguments of one call, which may bring in creators before it. */
  public Program mutateCall(Dice dice, Program program, int call) {
    return vary(dice, program, call, draft -> changeArguments(dice, draft, draft.firstPinned()));
  }

  /**
   * Keeps the anchor call and its creators as they are, and varies what happens to its resources
   * before and after it.
   */
  public Program mutateAround(
      Dice dice, Program program, int anchorCall, Supplier<Program> splicePartner) {
    return vary(dice, program, anchorCall, draft -> changeAround(dice, draft, splicePartner));
  }

  /**
   * Adds a few calls on any of the program's objects, right before the anchor or right after it.
   * Objects that the program has tied together act on each other, and the anchor names only one.
   */
  @Internal
  public Program interpose(Dice dice, Program program, int anchorCall) {
    Draft draft = generator.edit(dice, program);
    draft.pin(anchorCall);
    int offset = dice.oneIn(3) ? 1 : 0;
    for (int left = dice.between(2, 4); left > 0; left--) {
      draft.insertOnAny(draft.firstPinned() + offset);
    }
    return draft.finish();
  }

  private Program vary(Dice dice, Program program, int pinned, Consumer<Draft> change) {
    Program result = program;
    for (int attempt = 0; attempt < ATTEMPTS && result.equals(program); attempt++) {
      Draft draft = generator.edit(dice, program);
      if (pinned >= 0) {
        draft.pin(pinned);
      }
      do {
        if (!changeImage(dice, draft)) {
          change.accept(draft);
        }
      } while (dice.oneIn(2));
      result = draft.finish();
    }
    return result;
  }

  /** An image is one argument of one call, but holds more to vary than all the others. */
  private boolean changeImage(Dice dice, Draft draft) {
    for (int index = 0; index < draft.size(); index++) {
      Call call = draft.call(index);
      if (call.syscall().attributes().has(CallAttributes.Flag.NO_GENERATE)
          && !noMutate.contains(call.syscall())) {
        Optional<Site> image = Site.all(call).stream().filter(Mutator::isImage).findFirst();
        if (image.isPresent() && dice.chance(IMAGE_SHARE)) {
          draft.change(index, maker -> new ArgMutator(dice, maker).change(image.get()));
          return true;
        }
      }
    }
    return false;
  }

  private static boolean isImage(Site site) {
    return site.arg().type() instanceof BufferType buffer
        && buffer.kind() == BufferType.Kind.COMPRESSED_IMAGE;
  }

  private void changeAnywhere(Dice dice, Draft draft, Supplier<Program> splicePartner) {
    if (draft.size() == 0) {
      draft.insertAny(0);
      return;
    }
    int call = dice.below(draft.size());
    int roll = dice.below(100);
    if (draft.size() > 1 && (roll < 8 || isCrowded(dice, draft))) {
      draft.remove(call);
    } else if (roll < 50) {
      changeArguments(dice, draft, call);
    } else if (roll < 70) {
      draft.insertRelated(dice.between(call + 1, draft.size()), call);
    } else if (roll < 88) {
      draft.insertAny(draft.size() - dice.small(draft.size() + 1));
    } else if (roll < 96) {
      repeat(dice, draft, call);
    } else {
      draft.splice(dice.between(0, draft.size()), splicePartner.get());
    }
  }

  private void changeAround(Dice dice, Draft draft, Supplier<Program> splicePartner) {
    int anchor = draft.firstPinned();
    BitSet kept = draft.withCreators(anchor);
    List<Integer> others =
        IntStream.range(0, draft.size()).filter(i -> !kept.get(i)).boxed().toList();
    int roll = dice.below(100);
    if (!others.isEmpty() && (roll < 5 || isCrowded(dice, draft))) {
      draft.remove(dice.pick(others));
    } else if (!others.isEmpty() && roll < 25) {
      changeArguments(dice, draft, dice.pick(others));
    } else if (!others.isEmpty() && roll < 37) {
      postpone(dice, draft, dice.pick(others));
    } else if (roll % 2 == 0 && roll < 82) {
      draft.insertRelated(dice.between(anchor + 1, draft.size()), anchor);
    } else if (roll < 82) {
      // The anchor's resources exist only after the last of its creators.
      draft.insertRelated(dice.between(kept.previousSetBit(anchor - 1) + 1, anchor), anchor);
    } else if (roll < 93) {
      repeat(dice, draft, anchor);
    } else if (roll < 98) {
      repeat(dice, draft, dice.below(draft.size()));
    } else {
      draft.splice(dice.oneIn(2) ? 0 : draft.size(), splicePartner.get());
    }
  }

  /** Set-up that comes after the use meets objects that are busy. A creator stays in its place. */
  private static void postpone(Dice dice, Draft draft, int call) {
    if (call < draft.size() - 1 && draft.call(call).definedVariables().isEmpty()) {
      draft.duplicate(call, dice.between(call + 2, draft.size()));
      draft.remove(call);
    }
  }

  /** A second, slightly different request on the same object takes the "already there" paths. */
  private void repeat(Dice dice, Draft draft, int call) {
    int position = dice.between(call + 1, draft.size());
    draft.duplicate(call, position);
    if (!dice.oneIn(3)) {
      changeArguments(dice, draft, position);
    }
  }

  private void changeArguments(Dice dice, Draft draft, int index) {
    Call call = draft.call(index);
    if (noMutate.contains(call.syscall())) {
      return;
    }
    Optional<Call> repeating =
        dice.chance(REPETITION_SHARE)
            ? Repetitions.of(
                dice, call, dice.oneIn(2) ? call : draft.call(dice.below(draft.size())))
            : Optional.empty();
    draft.change(
        index,
        maker ->
            repeating.map(maker::settle).orElseGet(() -> new ArgMutator(dice, maker).mutate(call)));
  }

  private static boolean isCrowded(Dice dice, Draft draft) {
    return dice.below(Program.MAX_CALLS) < draft.size() - COMFORTABLE_SIZE;
  }
}
