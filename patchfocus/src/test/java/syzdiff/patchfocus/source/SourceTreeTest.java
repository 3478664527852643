package syzdiff.patchfocus.source;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import syzdiff.patchfocus.source.Condition.Need;

class SourceTreeTest {
  @TempDir private Path root;

  @Test
  void optionsComeFromFoldersCompositeObjectsAndIfdefs() throws IOException {
    write("Kbuild", "obj-$(CONFIG_NET) += net/\n");
    write("net/Makefile", "ifdef CONFIG_INET\nobj-$(CONFIG_TOY) += \\\n toy/ # a comment\nendif\n");
    write(
        "net/toy/Makefile",
        "obj-$(CONFIG_TOY_CORE) += toy.o\ntoy-$(CONFIG_TOY_DIAG) += sub/diag.o\n");
    write("net/toy/sub/diag.c", "#if IS_ENABLED(CONFIG_IPV6)\nint six;\n#endif\nint any;\n");
    SourceTree tree = new SourceTree(root);

    assertThat(tree.buildOptions("net/toy/sub/diag.c", Kconfig.EMPTY))
        .containsExactly(
            "CONFIG_NET", "CONFIG_INET", "CONFIG_TOY", "CONFIG_TOY_CORE", "CONFIG_TOY_DIAG");
    assertThat(tree.file("net/toy/sub/diag.c").conditions(2))
        .containsExactly(new Condition("IS_ENABLED(CONFIG_IPV6)", true));
    assertThat(tree.buildOptions("net/toy/sub/diag.h", Kconfig.EMPTY))
        .containsExactly("CONFIG_NET", "CONFIG_INET", "CONFIG_TOY");
  }

  @Test
  void aConditionIsUnmetOnlyWhenTheConfigDecidesIt() {
    Kconfig config = new Kconfig(Map.of("CONFIG_A", "y"));

    assertThat(new Condition("defined(CONFIG_A) && defined(CONFIG_B)", true).unmet(config))
        .containsExactly(new Need("CONFIG_B", true));
    assertThat(new Condition("CONFIG_A", false).unmet(config))
        .containsExactly(new Need("CONFIG_A", false));
    assertThat(new Condition("defined(CONFIG_B) || defined(CONFIG_A)", true).unmet(config))
        .isEmpty();
    assertThat(new Condition("defined(CONFIG_B) || BITS == 64", true).unmet(config)).isEmpty();
  }

  @Test
  void findsFunctionsAndStatementsPastCommentsAndMacros() {
    CFile file =
        new CFile(
            """
            #define OPEN \\
            \t{
            static struct ops table = { .name = "}" };
            SYSCALL_DEFINE2(toy, int, a,
            \t\tint, b)
            {
            \tif (a && /* { */
            \t    b)
            \t\treturn 1;
            \treturn 0;
            }
            """
                .lines()
                .toList());

    assertThat(file.macroAt(2)).hasValue("OPEN");
    assertThat(file.functionAt(3)).isEmpty();
    assertThat(file.functionAt(5)).hasValue(new SourceFunction("sys_toy", 4, 6, 11));
    assertThat(file.statements(file.functionAt(5).orElseThrow()))
        .startsWith(new Statement(7, 8, 8, "if (a && b)"), new Statement(9, 9, 16, "return 1;"));
  }

  private void write(String path, String text) throws IOException {
    Files.createDirectories(root.resolve(path).getParent());
    Files.writeString(root.resolve(path), text);
  }
}
