package syzdiff.prog.syzlang;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import syzdiff.prog.types.EnabledCalls;
import syzdiff.prog.types.Resource;
import syzdiff.prog.types.Syscall;

class BundledDescriptionsTest {
  private static final Path FOLDER = Path.of("src/main/resources/syzdiff/prog/descriptions");

  @Test
  void compileWithoutWarnings() {
    List<String> warnings = new ArrayList<>();

    assertThat(Descriptions.load(DescriptionSet.BUNDLED, warnings::add).syscalls())
        .hasSizeGreaterThan(700);
    assertThat(warnings).isEmpty();
  }

  @Test
  void everyConstantHasAValue() {
    for (ConstantUses uses : ConstantUses.in(FOLDER)) {
      assertThat(Descriptions.bundled().constants().keySet())
          .as(uses.file())
          .containsAll(uses.names());
    }
  }

  @Test
  void theIndexListsEveryFile() throws IOException {
    assertThat(Files.readAllLines(FOLDER.resolve("index")))
        .containsExactlyInAnyOrderElementsOf(
            ConstantUses.in(FOLDER).stream()
                .map(uses -> FOLDER.relativize(Path.of(uses.file())).toString())
                .toList());
  }

  @Test
  void everyResourceHasACreator() {
    List<Syscall> calls = Descriptions.bundled().syscalls();
    List<Resource> created = calls.stream().flatMap(call -> call.outputs().stream()).toList();

    assertThat(calls.stream().flatMap(call -> call.accepted().stream()).distinct())
        .allMatch(wanted -> created.stream().anyMatch(made -> made.isA(wanted)));
    assertThat(EnabledCalls.resolve(Descriptions.bundled(), Map.of()).disabled()).isEmpty();
  }
}
