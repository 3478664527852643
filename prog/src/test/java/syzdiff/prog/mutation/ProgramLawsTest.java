package syzdiff.prog.mutation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import syzdiff.prog.corpusdb.CorpusDb;
import syzdiff.prog.generation.Dictionary;
import syzdiff.prog.generation.Generator;
import syzdiff.prog.hints.Hints;
import syzdiff.prog.hints.Operands;
import syzdiff.prog.minimization.Minimizer;
import syzdiff.prog.minimization.Mode;
import syzdiff.prog.minimization.Oracle;
import syzdiff.prog.program.NumberArg;
import syzdiff.prog.program.Program;
import syzdiff.prog.program.Validation;
import syzdiff.prog.random.Dice;
import syzdiff.prog.testing.Fixtures;
import syzdiff.prog.text.ProgramText;
import syzdiff.prog.text.Strictness;
import syzdiff.prog.types.CallAttributes;
import syzdiff.prog.types.Syscall;
import syzdiff.prog.types.Target;

/** Holds everything that makes or changes programs to the same laws. */
class ProgramLawsTest {
  private static final Dictionary DICTIONARY =
      new Dictionary(List.of(0x5a17L, -7L, Long.MAX_VALUE), Set.of("O_SYNC", "lo"));

  @Test
  void longChainsOfChangesStaySound() throws InterruptedException {
    Target target = Fixtures.target();
    Generator generator = Fixtures.generator(target, DICTIONARY);
    for (int seed = 0; seed < 60; seed++) {
      Dice dice = Dice.seeded(seed);
      Program program = generator.generate(dice, dice.between(1, Program.MAX_CALLS));
      changeRepeatedly(target, generator, dice, program, 25);
    }
  }

  @Test
  void everyBundledCallStaysSound() throws InterruptedException {
    exerciseEachCall(Fixtures.target(), 4);
  }

  @Test
  void everyCallOfSyzkallerStaysSound() throws InterruptedException {
    exerciseEachCall(Fixtures.syzkaller(), 1);
  }

  @Test
  void rareConstructsStaySoundUnderManyMutations() {
    Target target = Fixtures.target();
    Generator generator = Fixtures.generator(target);
    Mutator mutator = new Mutator(generator, Set.of());
    Dice dice = Dice.seeded(1);
    for (Syscall call : target.syscalls()) {
      if (call.name().startsWith("syz_t_")) {
        Program program = generator.generate(dice, List.of(call));
        for (int i = 0; i < 100; i++) {
          program = mutator.mutateCall(dice, program, program.size() - 1);
          Fixtures.assertSound(target, program);
        }
      }
    }
  }

  @Test
  void programsOfARealCorpusStaySound() throws InterruptedException {
    String corpus = System.getenv("SYZ_DIFF_TEST_CORPUS");
    assumeTrue(corpus != null, "set SYZ_DIFF_TEST_CORPUS to a corpus.db");
    Target target = Fixtures.syzkaller();
    Generator generator = Fixtures.generator(target);
    Dice dice = Dice.seeded(1);
    for (String text : CorpusDb.read(Path.of(corpus)).programTexts()) {
      changeRepeatedly(
          target, generator, dice, ProgramText.parse(target, text, Strictness.LENIENT), 2);
    }
  }

  @Test
  void theSameSeedGivesTheSameProgram() {
    Supplier<Program> run =
        () -> {
          Generator generator = Fixtures.generator(Fixtures.target(), DICTIONARY);
          Dice dice = Dice.seeded(7);
          Program program = generator.generate(dice, 20);
          return new Mutator(generator, Set.of()).mutate(dice, program, () -> program);
        };
    assertThat(run.get()).isEqualTo(run.get());
  }

  private static void exerciseEachCall(Target target, int changes) throws InterruptedException {
    Generator generator = Fixtures.generator(target);
    Mutator mutator = new Mutator(generator, Set.of());
    for (Syscall call : target.syscalls()) {
      if (!call.attributes().has(CallAttributes.Flag.DISABLED)) {
        Dice dice = Dice.seeded(call.id());
        Program program = generator.generate(dice, List.of(call));
        assertThat(program.calls().getLast().syscall()).isEqualTo(call);
        Fixtures.assertSound(target, program);
        changeRepeatedly(
            target,
            generator,
            dice,
            mutator.mutateCall(dice, program, program.size() - 1),
            changes);
      }
    }
  }

  private static void changeRepeatedly(
      Target target, Generator generator, Dice dice, Program start, int changes)
      throws InterruptedException {
    Mutator mutator = new Mutator(generator, Set.of());
    Program program = start;
    for (int i = 0; i < changes; i++) {
      int call = dice.below(program.size());
      program =
          switch (dice.below(10)) {
            case 0 -> Collider.collide(dice, program, dice.oneIn(2) ? call : -1);
            case 1 -> hinted(dice, program, call);
            case 2 -> minimized(dice, program, call);
            case 3 -> generator.insertRelated(dice, program, dice.between(0, program.size()), call);
            case 4, 5 -> mutator.mutateCall(dice, program, call);
            case 6, 7 -> mutator.mutateAround(dice, program, call, () -> start);
            default -> mutator.mutate(dice, program, () -> start);
          };
      Fixtures.assertSound(target, program);
    }
  }

  private static Program hinted(Dice dice, Program program, int call) {
    List<Operands> comparisons =
        program.call(call).find(NumberArg.class).stream()
            .limit(4)
            .map(arg -> new Operands(arg.value(), dice.upTo(300), 1 << dice.below(4)))
            .toList();
    List<Program> mutants = Hints.mutants(program, call, comparisons);
    return mutants.isEmpty() ? program : dice.pick(mutants);
  }

  private static Program minimized(Dice dice, Program program, int call)
      throws InterruptedException {
    Syscall kept = program.call(call).syscall();
    Oracle oracle =
        (candidate, index) -> {
          assertThat(candidate.call(index).syscall()).isEqualTo(kept);
          Validation.check(candidate);
          return dice.oneIn(4);
        };
    return Minimizer.minimize(program, call, Mode.ARGUMENTS, oracle).program();
  }
}
