package syzdiff.repro.output;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import syzdiff.prog.generation.CallPriorities;
import syzdiff.prog.generation.Dictionary;
import syzdiff.prog.generation.Generator;
import syzdiff.prog.program.NumberArg;
import syzdiff.prog.program.Program;
import syzdiff.prog.random.Dice;
import syzdiff.prog.types.Syscall;
import syzdiff.repro.fake.Fakes;

class ReadBackTest {
  @Test
  void readsAtOnceComeBeforeTheCallsThatCouldOverwriteTheState() {
    Program program = Fakes.program("r0 = eventfd(0x5)", "write$eventfd(r0)", "read$eventfd(r0)");
    Set<Syscall> enabled = program.syscalls().stream().collect(Collectors.toSet());
    Generator generator =
        new Generator(Fakes.TARGET, CallPriorities.of(Fakes.TARGET, enabled), Dictionary.EMPTY);

    Program read =
        new ReadBack(Fakes.TARGET, enabled, generator).atOnce(program, 0, Dice.seeded(1));

    List<?> rest = read.calls().subList(read.size() - 2, read.size());
    assertThat(rest).isEqualTo(program.calls().subList(1, 3));
    assertThat(read.calls().subList(1, read.size() - 2))
        .hasSizeGreaterThan(3)
        .allSatisfy(call -> {
          assertThat(call.syscall().name()).isEqualTo("read$eventfd");
          assertThat(call.usedVariables()).isEqualTo(program.call(0).definedVariables());
        });
  }

  @Test
  void readsAtOnceAskWithEachCommand() {
    Program program = Fakes.program("r0 = msgget$private(0x0, 0x1b6)", "msgctl$IPC_STAT(r0)");
    Set<Syscall> enabled = program.syscalls().stream().collect(Collectors.toSet());
    Generator generator =
        new Generator(Fakes.TARGET, CallPriorities.of(Fakes.TARGET, enabled), Dictionary.EMPTY);

    Program read =
        new ReadBack(Fakes.TARGET, enabled, generator).atOnce(program, 0, Dice.seeded(1));

    assertThat(read.calls().subList(1, 6))
        .extracting(call -> ((NumberArg) call.args().get(1)).value())
        .containsExactly(2L, 3L, 12L, 11L, 13L);
  }
}
