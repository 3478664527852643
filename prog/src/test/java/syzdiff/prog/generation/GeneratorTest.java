package syzdiff.prog.generation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.BitSet;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import syzdiff.prog.error.UserException;
import syzdiff.prog.mutation.Mutator;
import syzdiff.prog.program.Lengths;
import syzdiff.prog.program.NumberArg;
import syzdiff.prog.program.PointerArg;
import syzdiff.prog.program.Program;
import syzdiff.prog.random.Dice;
import syzdiff.prog.syzlang.Descriptions;
import syzdiff.prog.testing.Fixtures;
import syzdiff.prog.text.ProgramText;
import syzdiff.prog.text.Strictness;
import syzdiff.prog.types.Syscall;
import syzdiff.prog.types.Target;

class GeneratorTest {
  private static final int SAMPLES = 400;

  private final Target target = Fixtures.target();
  private final Generator generator = Fixtures.generator(target);
  private final Dice dice = Dice.seeded(1);

  @Test
  void aCallMostlyGetsAResourceOfThePreciseKind() {
    assertThat(
            share(
                generator,
                "syz_t_use_special",
                "(r\\d+) = syz_t_special\\(r\\d+\\)\\s+syz_t_use_special\\(\\1\\)"))
        .isGreaterThan(0.6);
  }

  @Test
  void lengthsAreMostlyRightButNotAlways() {
    long right =
        samples(generator, "syz_t_write")
            .map(p -> p.call(0))
            .filter(c -> Lengths.assign(c).equals(c))
            .count();
    assertThat((double) right / SAMPLES).isBetween(0.9, 0.995);
  }

  @Test
  void buffersReachPastOnePage() {
    assertThat(share(generator, "syz_t_write", ", 0x1001\\)")).isGreaterThan(0.02);
  }

  @Test
  void dictionaryIntegersAppear() {
    Generator aimed = Fixtures.generator(target, new Dictionary(List.of(0x5a17c0deL), Set.of()));
    assertThat(share(aimed, "syz_t_use", "0x5a17c0de")).isGreaterThan(0.05);
  }

  @Test
  void flagsThatTheDictionaryNamesArePreferred() {
    long excl = target.constants().get("IN_EXCL_UNLINK");
    Generator aimed =
        Fixtures.generator(target, new Dictionary(List.of(), Set.of("IN_EXCL_UNLINK")));
    Predicate<Program> hasFlag =
        p -> (((NumberArg) p.calls().getLast().args().get(2)).value() & excl) != 0;
    assertThat(samples(aimed, "inotify_add_watch").filter(hasFlag).count())
        .isGreaterThan(3 * samples(generator, "inotify_add_watch").filter(hasFlag).count());
  }

  @Test
  void filesMostlyExistBeforeTheyAreUsed() {
    assertThat(share(generator, "chmod", "(?s)'\\.\\\\x00'|(creat|mkdir).*file0.*chmod.*file0"))
        .isGreaterThan(0.8);
  }

  @Test
  void onlyEnabledCallsAppear() {
    Set<Syscall> enabled = Set.of(Fixtures.call("syz_t_pair"), Fixtures.call("syz_t_use"));
    Generator narrow = new Generator(target, CallPriorities.of(target, enabled), Dictionary.EMPTY);
    assertThat(Set.copyOf(narrow.generate(dice, 30).syscalls())).isEqualTo(enabled);
  }

  @Test
  void havingNoCallsIsAnErrorForTheUser() {
    assertThatThrownBy(() -> CallPriorities.of(target, Set.of()))
        .isInstanceOf(UserException.class)
        .hasMessageContaining("enable_syscalls");
  }

  @Test
  void aRelatedCallUsesTheAnchorsResourceOrItsSibling() {
    Program program =
        Fixtures.parse(
            """
            syz_t_pair(&(0x7f0000000000)={<r0=>0xffffffffffffffff, 0xffffffffffffffff})
            syz_t_open()
            syz_t_use(r0, 0x0, 0x0)
            """);
    Set<Integer> variables = new HashSet<>();
    for (int i = 0; i < 50; i++) {
      Program longer = generator.insertRelated(dice, program, 3, 2);
      BitSet used = longer.calls().getLast().usedVariables();
      assertThat(used.intersects(longer.call(0).definedVariables())).isTrue();
      variables.add(used.nextSetBit(0));
    }
    assertThat(variables).containsExactlyInAnyOrder(0, 1);
  }

  @Test
  void interposedCallsStandNextToTheAnchorAndWorkOnTheOtherObjectsToo() {
    Program program =
        ProgramText.parse(
            Descriptions.bundled(),
            """
            r0 = epoll_create1(0x0)
            r1 = eventfd2(0x0, 0x0)
            alarm(0x1)
            lseek(r1, 0x1234567, 0x0)
            alarm(0x2)
            """,
            Strictness.STRICT);
    Mutator mutator = new Mutator(Fixtures.generator(Descriptions.bundled()), Set.of());
    int onEpoll = 0;
    for (int i = 0; i < 100; i++) {
      Program longer = mutator.interpose(dice, program, 3);
      assertThat(longer.size()).isGreaterThan(program.size());
      assertThat(longer.call(2)).isEqualTo(program.call(2));
      assertThat(longer.calls().getLast()).isEqualTo(program.call(4));
      BitSet epoll = longer.call(0).definedVariables();
      onEpoll +=
          longer.calls().stream().anyMatch(call -> call.usedVariables().intersects(epoll)) ? 1 : 0;
    }
    assertThat(onEpoll).isGreaterThan(50);
  }

  @Test
  void pointeesArePackedLowAndDoNotOverlap() {
    List<PointerArg> pointers =
        generator.generate(dice, 30).calls().stream()
            .flatMap(call -> call.find(PointerArg.class).stream())
            .filter(pointer -> !pointer.isSpecial())
            .sorted(Comparator.comparingLong(PointerArg::address))
            .toList();
    assertThat(pointers).hasSizeGreaterThan(5);
    long end = 0;
    for (PointerArg pointer : pointers) {
      assertThat(pointer.address()).isGreaterThanOrEqualTo(end);
      end = pointer.address() + pointer.pointee().size();
    }
    // A single gap may be wider than the granule.
    assertThat(end).isLessThan(pointers.stream().mapToLong(p -> p.pointee().size() + 64).sum());
  }

  @Test
  void learntNeighboursAreChosenMoreOften() {
    Syscall first = Fixtures.call("syz_t_nothing");
    Syscall second = Fixtures.call("syz_t_tree");
    CallPriorities learnt =
        CallPriorities.of(target, Set.copyOf(target.syscalls()))
            .learn(List.of(generator.generate(dice, List.of(first, second))));
    assertThat(
            Stream.generate(() -> learnt.next(dice, List.of(first)))
                .limit(SAMPLES)
                .filter(second::equals))
        .hasSizeGreaterThan(SAMPLES / 10);
  }

  @Test
  void relatedCallsShareTheMostSpecificResource() {
    CallPriorities priorities = CallPriorities.of(target, Set.copyOf(target.syscalls()));
    assertThat(priorities.related(Fixtures.call("syz_t_special")))
        .containsExactly(Fixtures.call("syz_t_use_special"));
  }

  private Stream<Program> samples(Generator source, String call) {
    return Stream.generate(() -> source.generate(dice, List.of(Fixtures.call(call))))
        .limit(SAMPLES);
  }

  private double share(Generator source, String call, String regex) {
    Predicate<String> matches = Pattern.compile(regex).asPredicate();
    return (double) samples(source, call).map(ProgramText::format).filter(matches).count()
        / SAMPLES;
  }
}
