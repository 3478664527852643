package syzdiff.patchfocus.source;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KunitSuitesTest {
  @TempDir Path root;

  private void write(String path, String text) throws IOException {
    Files.createDirectories(root.resolve(path).getParent());
    Files.writeString(root.resolve(path), text);
  }

  private void suite(String path, String name, String code) throws IOException {
    write(path, code + "\nstatic struct kunit_suite s = {\n\t.name = \"" + name + "\",\n};\n");
  }

  @Test
  void aSuiteBelongsToAPatchThatChangesItItsNamesakeOrAFunctionThatItCalls() throws IOException {
    write("lib/lamp.c", "int lamp_dim(void)\n{\n\treturn 1;\n}\n");
    suite("lib/tests/lamp_kunit.c", "lamp", "");
    suite("lib/test_room.c", "room", "void f(void) { lamp_dim(); }");
    suite("lib/test_plug.c", "plug", "void f(void) { lamp_off(); }");
    suite("net/new-test.c", "new", "");

    assertThat(
            KunitSuites.of(
                new SourceTree(root),
                Map.of("lib/lamp.c", List.of(3), "net/new-test.c", List.of(1))))
        .flatExtracting(KunitSuites.SuiteFile::suites)
        .containsExactly("new", "lamp", "room");
  }
}
