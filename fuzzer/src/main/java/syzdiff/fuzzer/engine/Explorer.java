package syzdiff.fuzzer.engine;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import syzdiff.fuzzer.corpus.Corpus;
import syzdiff.fuzzer.corpus.Input;
import syzdiff.fuzzer.steering.AimedChooser;
import syzdiff.fuzzer.steering.Seed;
import syzdiff.fuzzer.steering.Steering;
import syzdiff.prog.generation.CallPriorities;
import syzdiff.prog.generation.Dictionary;
import syzdiff.prog.generation.Generator;
import syzdiff.prog.linux.DeviceCalls;
import syzdiff.prog.mutation.Collider;
import syzdiff.prog.mutation.Mutator;
import syzdiff.prog.program.Program;
import syzdiff.prog.random.Dice;
import syzdiff.prog.types.Syscall;

/** Makes the next program to try, from what is known at one moment. Thread-safe. */
final class Explorer {
  /** Kept for the rest of the kernel, in case the aim misses a way to the patch. */
  private static final double ELSEWHERE_SHARE = 0.06;

  /** A state that base refuses to enter is the likeliest to do harm, and may show no new path. */
  private static final double DIVERGENT_SHARE = 0.25;

  /** A first program has the most state set up at the moment when it enters the change. */
  private static final double INTERPOSE_SHARE = 0.15;

  private static final double CROSSOVER_SHARE = 0.3;

  /** Minimised seeds soon outnumber the first programs, and have lost their set-up and uses. */
  private static final double FIRST_PROGRAM_SHARE = 0.3;

  /** By the call graph, a probe that fails may be as near the change as one that works. */
  private static final double DEVICE_USE_SHARE = 0.5;

  private static final int MAX_GENERATED_CALLS = 12;
  private static final int MAX_PROMISING_CALLS = 4;

  private final Steering steering;
  private final Corpus corpus;
  private final Crossover crossover;
  private final AimedChooser chooser;
  private final Generator generator;
  private final Mutator mutator;
  private final Generator anyGenerator;
  private final Mutator anyMutator;
  private final double approachShare;

  /**
   * @param approachShare spent on targets not yet reached, as against those that are
   */
  Explorer(
      FuzzerSetup setup,
      Steering steering,
      Corpus corpus,
      Crossover crossover,
      CallPriorities priorities,
      WorkingCreators creators,
      double approachShare) {
    this.steering = steering;
    this.corpus = corpus;
    this.crossover = crossover;
    this.approachShare = approachShare;
    this.chooser = steering.chooser(priorities);
    this.generator = new Generator(setup.target(), creators.filter(chooser), steering.dictionary());
    this.mutator = new Mutator(generator, setup.noMutate());
    this.anyGenerator =
        new Generator(setup.target(), creators.filter(priorities), Dictionary.EMPTY);
    this.anyMutator = new Mutator(anyGenerator, setup.noMutate());
  }

  AimedChooser chooser() {
    return chooser;
  }

  Generator generator() {
    return generator;
  }

  Program next(Dice dice) {
    if (!steering.aimed() || dice.chance(ELSEWHERE_SHARE)) {
      return anywhere(dice);
    }
    Optional<Crossover.Anchored> prepared =
        dice.chance(INTERPOSE_SHARE) ? crossover.reachingHost(dice) : Optional.empty();
    if (prepared.isPresent()) {
      return mutator.interpose(dice, prepared.get().program(), prepared.get().anchor());
    }
    Optional<Program> crossed =
        dice.chance(CROSSOVER_SHARE) ? crossover.next(dice, generator) : Optional.empty();
    if (crossed.isPresent()) {
      return crossed.get();
    }
    Optional<Seed> divergent = steering.divergentSeed(dice);
    if (divergent.isPresent() && dice.chance(DIVERGENT_SHARE)) {
      return dice.oneIn(3)
          ? vary(dice, divergent.get().program(), divergent.get().anchor())
          : extend(dice, divergent.get().program(), divergent.get().anchor());
    }
    Optional<Crossover.Anchored> whole =
        dice.chance(FIRST_PROGRAM_SHARE) ? crossover.reachingHost(dice) : Optional.empty();
    if (whole.isPresent()) {
      return vary(dice, whole.get().program(), whole.get().anchor());
    }
    boolean approach = dice.chance(approachShare);
    Optional<Program> use = steering.deviceUse(dice);
    if (use.isPresent() && approach && dice.chance(DEVICE_USE_SHARE)) {
      int first = DeviceCalls.PROBE + 1;
      return vary(dice, use.get(), first + dice.below(use.get().size() - first));
    }
    Optional<Seed> seed =
        approach
            ? steering.closestSeed(dice)
            : steering.reachingSeed(dice).or(() -> steering.closestSeed(dice));
    if (seed.isEmpty() || dice.oneIn(approach ? 4 : 10)) {
      return promising(dice);
    }
    return vary(dice, seed.get().program(), seed.get().anchor());
  }

  /** Keeps what brings the anchor near the aim, and changes its arguments or its company. */
  Program vary(Dice dice, Program program, int anchor) {
    Supplier<Program> partner =
        () -> steering.closestSeed(dice).map(Seed::program).orElseGet(() -> promising(dice));
    int roll = dice.below(100);
    if (roll < 25) {
      return mutator.mutateCall(dice, program, anchor);
    } else if (roll < 65) {
      return mutator.mutateAround(dice, program, anchor, partner);
    } else if (roll < 85) {
      return surround(dice, program, anchor);
    } else if (roll < 93) {
      return mutator.mutate(dice, program, partner);
    }
    return Collider.collide(dice, program, anchor);
  }

  /** Sets state up before the anchor and uses it afterwards, which is where damage shows. */
  private Program surround(Dice dice, Program seed, int seedAnchor) {
    Program program = seed;
    int anchor = seedAnchor;
    for (int i = dice.below(3); i > 0; i--) {
      Program longer = generator.insertRelated(dice, program, anchor, anchor);
      anchor += longer.size() - program.size();
      program = longer;
    }
    return extend(dice, program, anchor);
  }

  /** Appends a few calls on the anchor's resources. */
  Program extend(Dice dice, Program start, int anchor) {
    Program program = start;
    for (int i = 1 + dice.below(3); i > 0; i--) {
      program = generator.insertRelated(dice, program, program.size(), anchor);
    }
    return program;
  }

  private Program promising(Dice dice) {
    List<Syscall> calls = new ArrayList<>();
    for (int i = 1 + dice.below(MAX_PROMISING_CALLS); i > 0; i--) {
      calls.add(chooser.promising(dice));
    }
    Program program = generator.generate(dice, calls);
    return program.size() > 0 && dice.oneIn(2)
        ? surround(dice, program, program.size() - 1)
        : program;
  }

  /** Plain coverage-guided fuzzing, by the weights of the focus areas alone. */
  private Program anywhere(Dice dice) {
    Optional<Input> input = dice.oneIn(5) ? Optional.empty() : corpus.pick(dice);
    return input.map(each -> smash(dice, each.program())).orElseGet(() -> generateAny(dice));
  }

  Program smash(Dice dice, Program program) {
    return anyMutator.mutate(
        dice, program, () -> corpus.pick(dice).map(Input::program).orElse(program));
  }

  private Program generateAny(Dice dice) {
    return anyGenerator.generate(dice, 2 + dice.below(MAX_GENERATED_CALLS - 1));
  }
}
