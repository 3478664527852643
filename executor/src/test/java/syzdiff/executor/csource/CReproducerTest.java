package syzdiff.executor.csource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import syzdiff.executor.Programs;
import syzdiff.executor.guest.Environment;
import syzdiff.executor.guest.PseudoCalls;
import syzdiff.executor.guest.Sandbox;
import syzdiff.executor.request.ReproOptions;
import syzdiff.prog.generation.CallPriorities;
import syzdiff.prog.generation.Dictionary;
import syzdiff.prog.generation.Generator;
import syzdiff.prog.program.Program;
import syzdiff.prog.random.Dice;
import syzdiff.prog.types.Syscall;
import syzdiff.prog.types.Target;

/** Reproducers are only compiled here. They run in the tests that have a guest. */
class CReproducerTest {
  private static final ReproOptions SIMPLE = new ReproOptions(false, false, Sandbox.NONE);
  private static final ReproOptions FULL = new ReproOptions(true, true, Sandbox.NAMESPACE);
  private static final byte[] ELF = {0x7f, 'E', 'L', 'F'};

  private static String source(Program program, ReproOptions options) {
    return CReproducer.source(program, options, Environment.DEFAULT);
  }

  @Test
  void aPreemptionIsFoundByItsSymbolAndNamesItsLine() throws Exception {
    Program program =
        Programs.parse(
            "r0 = eventfd(0x1)\nclose(r0) (preempt_at: \"f fs/a.c:7 g+0x1c\")\nclose(r0)");
    String source = source(program, FULL);

    assertThat(source)
        .contains("stopped in f (fs/a.c:7)", "stop_1 = kernel_symbol(\"g\") + 0x1c;")
        .contains("preempt_expect();\n\trun_async(call_1);\n\tpreempt_await();");
    assertThat(CReproducer.compile(source)).startsWith(ELF);
  }

  @Test
  void aSimpleProgramGetsOnlyWhatItNeeds() throws Exception {
    String source = source(Programs.parse("r0 = eventfd(0x1)\nclose(r0)"), SIMPLE);

    assertThat(source)
        .contains("// r0 = eventfd(0x1)", "r0 = result;", "/* close */ 3, r0", ".repeat = false")
        .doesNotContain("#include \"", "pthread_create", "fail-nth", "checksum", "environment_");
    assertThat(CReproducer.compile(source)).startsWith(ELF);
  }

  @Test
  void aGlobIsExpandedAndItsSettingPutBack() throws Exception {
    Program program =
        Programs.parse(
            "openat$shapes_glob(AUTO, &AUTO='/proc/sys/**/pipe-max-size\\x00', 0x1, AUTO)");

    String source = source(program, SIMPLE);

    assertThat(source)
        .containsPattern("PSEUDO_CALL\\(\\s*syz_open_glob")
        .contains(".reset = environment_reset");
    assertThat(CReproducer.compile(source)).startsWith(ELF);
  }

  @Test
  void propertiesOptionsAndEveryLayoutCompile() throws Exception {
    Program program =
        Programs.parse(
            """
            r0 = eventfd(0x1) (fail_nth: 3)
            write$shapes_bits(r0, &(0x7f0000000000)={0x1, 0x2, 0x3, 0x4}, 0x8) (async, rerun: 8)
            write$shapes_text(r0/0x2+0x1, &(0x7f0000000040)={0x7, r0}, 0x26)
            write$shapes_packet(r0, &(0x7f0000000080)={{0x0, 0x1, 0x2}, {0x0, '*/"??/\\\\'}}, 0xf)
            """);

    String source = source(program, FULL);

    assertThat(source)
        .contains("run_async(call_1);", "i < 8", ".sandbox = SANDBOX_NAMESPACE", ".repeat = true")
        .containsPattern("fault_arm\\(\\d+, 3\\)");
    assertThat(CReproducer.compile(source)).startsWith(ELF);
  }

  @Test
  void allPseudoCallsFitInOneFile() throws Exception {
    Target target = Programs.TARGET;
    List<Syscall> supported =
        target.syscalls().stream()
            .filter(call -> PseudoCalls.unsupportedReason(call).isEmpty())
            .toList();
    var generator =
        new Generator(
            target,
            CallPriorities.of(target, Set.copyOf(supported)),
            new Dictionary(List.of(), Set.of()));
    Dice dice = Dice.seeded(1);
    Program program = generator.generate(dice, 30);
    Set<String> seen = new HashSet<>();
    for (Syscall call : supported) {
      if (call.isPseudo() && seen.add(call.callName())) {
        program = program.concat(generator.generate(dice, List.of(call)));
      }
    }

    assertThat(CReproducer.compile(source(program, FULL))).startsWith(ELF);
  }

  @Test
  void aFailureCarriesTheCompilersWords() {
    assertThatThrownBy(() -> CReproducer.compile("#error no such luck\n"))
        .isInstanceOf(IOException.class)
        .hasMessageContaining("no such luck");
  }
}
