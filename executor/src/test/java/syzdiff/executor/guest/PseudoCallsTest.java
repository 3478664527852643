package syzdiff.executor.guest;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import syzdiff.executor.csource.CReproducer;
import syzdiff.executor.request.ReproOptions;
import syzdiff.prog.program.Program;
import syzdiff.prog.syzlang.DescriptionSet;
import syzdiff.prog.syzlang.Descriptions;
import syzdiff.prog.text.ProgramText;
import syzdiff.prog.text.Strictness;
import syzdiff.prog.types.Target;

class PseudoCallsTest {
  private static final List<String> IN_AGENT =
      Pattern.compile("ENTRY\\((syz_\\w+)\\)")
          .matcher(Agent.source("pseudo/table.c").orElseThrow())
          .results()
          .map(match -> match.group(1))
          .toList();

  @TempDir Path folder;

  @Test
  void everyCallInTheAgentsTableIsDeclaredByItsHeader() {
    assertThat(IN_AGENT)
        .isNotEmpty()
        .allSatisfy(name ->
            assertThat(PseudoCalls.header(name).flatMap(Agent::source).orElse(""))
                .contains("long " + name + "("));
  }

  @Test
  void theAgentCanMakeEveryBundledCall() {
    assertThat(Descriptions.bundled().syscalls())
        .allMatch(call -> PseudoCalls.unsupportedReason(call).isEmpty())
        .allMatch(call -> !call.isPseudo() || IN_AGENT.contains(call.callName()));
  }

  @Test
  void otherCallsAreRefusedWithTheirReason() throws IOException {
    Target target =
        describe(
            """
            syz_usbip_server_init(speed intptr)
            syz_kvm_setup_cpu$arm64(vm fd)
            syz_io_uring_complete$old(ring intptr)
            """);

    assertThat(target.syscall("syz_usbip_server_init").flatMap(PseudoCalls::unsupportedReason))
        .hasValueSatisfying(reason -> assertThat(reason).contains("USB/IP server"));
    assertThat(target.syscall("syz_kvm_setup_cpu$arm64").flatMap(PseudoCalls::unsupportedReason))
        .hasValueSatisfying(reason -> assertThat(reason).contains("only for x86"));
    assertThat(target.syscall("syz_io_uring_complete$old").flatMap(PseudoCalls::unsupportedReason))
        .hasValueSatisfying(reason -> assertThat(reason).contains("older form"));
  }

  /** A reproducer is one file, so no two of the agent's files may use one static name. */
  @Test
  void allCallsCompileIntoOneReproducer() throws Exception {
    String calls = IN_AGENT.stream().map(name -> name + "$bare()\n").collect(Collectors.joining());
    Program program = ProgramText.parse(describe(calls), calls, Strictness.STRICT);

    String source =
        CReproducer.source(
            program,
            new ReproOptions(true, true, Sandbox.NONE),
            new Environment(Sandbox.NONE, 1, true, true, true, 1));

    assertThat(source).contains("environment_set_up_network");
    assertThat(CReproducer.compile(source)).startsWith(0x7f, 'E', 'L', 'F');
  }

  private Target describe(String calls) throws IOException {
    Files.writeString(folder.resolve("calls.txt"), calls);
    return Descriptions.load(new DescriptionSet(null, DescriptionSet.Mode.MANUAL, List.of(folder)));
  }
}
