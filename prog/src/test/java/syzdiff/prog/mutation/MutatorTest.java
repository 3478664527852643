package syzdiff.prog.mutation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import syzdiff.prog.generation.Dictionary;
import syzdiff.prog.generation.Draft;
import syzdiff.prog.generation.Generator;
import syzdiff.prog.generation.Mentions;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.Images;
import syzdiff.prog.program.PointerArg;
import syzdiff.prog.program.Program;
import syzdiff.prog.random.Dice;
import syzdiff.prog.testing.Fixtures;
import syzdiff.prog.text.ProgramText;

class MutatorTest {
  private static final Program PROGRAM =
      Fixtures.parse(
          """
          r0 = syz_t_open()
          syz_t_nothing()
          syz_t_use(r0, 0x5, 0x1234)
          """);

  private final Generator generator = Fixtures.generator(Fixtures.target());
  private final Dice dice = Dice.seeded(1);

  @Test
  void mutatingAroundACallKeepsItAndItsCreator() {
    Mutator mutator = new Mutator(generator, Set.of());
    for (int i = 0; i < 300; i++) {
      Program mutant = mutator.mutateAround(dice, PROGRAM, 2, () -> PROGRAM);
      assertThat(mutant).isNotEqualTo(PROGRAM);
      assertThat(ProgramText.format(mutant))
          .containsPattern("(?s)(r\\d+) = syz_t_open\\(\\).*syz_t_use\\(\\1, 0x5, 0x1234\\)");
    }
  }

  @Test
  void setUpMayMoveBehindTheAnchor() {
    String calls = "r0 = syz_t_open()\n%s\n%s\n";
    String setUp = "syz_t_use(r0, 0x1, 0x7)";
    String anchor = "syz_t_use(r0, 0x5, 0x1234)";
    Program program = Fixtures.parse(calls.formatted(setUp, anchor));
    Mutator mutator = new Mutator(generator, Set.of());

    assertThat(
            Stream.generate(() -> mutator.mutateAround(dice, program, 2, () -> program)).limit(300))
        .map(ProgramText::format)
        .contains(calls.formatted(anchor, setUp));
  }

  @Test
  void theAnchorSurvivesAtTheEndOfAFullProgram() {
    Program filler = Fixtures.parse("syz_t_nothing()\n".repeat(Program.MAX_CALLS - PROGRAM.size()));
    Program full = filler.concat(PROGRAM);
    Mutator mutator = new Mutator(generator, Set.of());
    for (int i = 0; i < 200; i++) {
      Program mutant = mutator.mutateAround(dice, full, full.size() - 1, () -> filler);
      assertThat(mutant.size()).isLessThanOrEqualTo(Program.MAX_CALLS);
      assertThat(ProgramText.format(mutant)).containsPattern("syz_t_use\\(r\\d+, 0x5, 0x1234\\)");
    }
  }

  @Test
  void callsThatMayNotBeMutatedKeepTheirArguments() {
    Mutator mutator = new Mutator(generator, Set.of(Fixtures.call("syz_t_use")));
    assertThat(mutator.mutateCall(dice, PROGRAM, 2)).isEqualTo(PROGRAM);
  }

  @Test
  void anEmptyProgramGainsACall() {
    Mutator mutator = new Mutator(generator, Set.of());
    assertThat(mutator.mutate(dice, Program.EMPTY, () -> PROGRAM).calls()).isNotEmpty();
  }

  @Test
  void squashingKeepsTheBytesAndTheResources() {
    Program program =
        Fixtures.parse(
            "r0 = syz_t_open()\nsyz_t_flat(&(0x7f0000000000)={0x1, 0x2, 0x1234, r0, 0x7})");
    Call call = program.call(1);
    PointerArg squashed = Squasher.squash((PointerArg) call.args().getFirst()).orElseThrow();
    assertThat(program.withCall(1, call.withArg(0, squashed)))
        .isEqualTo(
            Fixtures.parse(
                """
                r0 = syz_t_open()
                syz_t_flat(&(0x7f0000000000)=ANY=[@ANYBLOB="11001234", @ANYRES32=r0, @ANYBLOB="07000000"])
                """));
  }

  @Test
  void collidingOverlapsACallOnTheSameResourceButNeverItsCreator() {
    for (int i = 0; i < 50; i++) {
      assertThat(Collider.collide(dice, PROGRAM, 2).calls())
          .filteredOn(call -> call.properties().async())
          .isNotEmpty()
          .allMatch(
              call -> call.syscall().name().equals("syz_t_use") && !call.usedVariables().isEmpty());
    }
  }

  @Test
  void aMutatedImageStillInflatesToItsSize() {
    byte[] image = new byte[8192];
    Arrays.fill(image, 1024, 1100, (byte) 0x53);
    Draft draft = generator.edit(dice, PROGRAM);
    draft.change(
        1,
        maker -> {
          byte[] stream =
              ImageMutator.mutate(
                  dice, new ByteMutator(dice, maker.numbers()), Images.deflate(image));
          assertThat(Images.inflate(stream).orElseThrow()).hasSameSizeAs(image).isNotEqualTo(image);
          return draft.call(1);
        });
  }

  @Test
  void aCallTakesTheValueThatAnotherHasInTheSameField() {
    Program program = Fixtures.parse("syz_t_use(0x0, 0x1, 0x5a3c1e77)\nsyz_t_use(0x0, 0x1, 0x1)");
    assertThat(mutantsOfCall(program, 1))
        .anyMatch(text -> text.matches("(?s).*0x5a3c1e77.*0x5a3c1e77.*"));
  }

  @Test
  void anArrayRepeatsAnElementOnceOrManyTimes() {
    Program program =
        Fixtures.parse(
            "syz_t_message(&(0x7f0000000000)={0x0, 0x0, 0x0, {0x0, 0x0, [0x5a3c1e77]}}, 0x0)");
    assertThat(mutantsOfCall(program, 0))
        .anyMatch(text -> text.contains("[0x5a3c1e77, 0x5a3c1e77]"))
        .anyMatch(text -> text.contains("0x5a3c1e77, ".repeat(32)));
  }

  private List<String> mutantsOfCall(Program program, int call) {
    Mutator mutator = new Mutator(generator, Set.of());
    return Stream.generate(() -> mutator.mutateCall(dice, program, call))
        .limit(2000)
        .map(ProgramText::format)
        .toList();
  }

  @Test
  void aTransplantTakesTheDonorsNumbersTogetherToo() {
    String call = "r0 = syz_t_open()\nsyz_t_use(r0, %s)\n";
    Program host = Fixtures.parse(call.formatted("0x5, 0x1234"));
    Program donor = Fixtures.parse(call.formatted("0x6, 0x0"));

    assertThat(Transplants.into(dice, host, donor.call(1), new Mentions(Dictionary.EMPTY)))
        .contains(donor);
  }

  @Test
  void aTransplantKeepsTheHostsOtherCallsAndTheDonorsWrongLength() {
    String call = "syz_t_message(&(0x7f0000000000)={%s, 0x1, 0x4, {0x10, 0x20, [%s]}}, 0x10)\n";
    Program host = Fixtures.parse(call.formatted("0x10", "0x7") + "syz_t_nothing()");
    Call donor = Fixtures.parse(call.formatted("0x3", "0x9")).call(0);

    assertThat(Transplants.into(dice, host, donor, new Mentions(Dictionary.EMPTY)))
        .containsExactlyInAnyOrder(
            Fixtures.parse(call.formatted("0x3", "0x9") + "syz_t_nothing()"),
            Fixtures.parse(call.formatted("0x3", "0x7") + "syz_t_nothing()"),
            Fixtures.parse(call.formatted("0x10", "0x9") + "syz_t_nothing()"));
  }
}
