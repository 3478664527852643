package syzdiff.prog.constants;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import syzdiff.prog.error.UserException;
import syzdiff.prog.syzlang.DescriptionSet;
import syzdiff.prog.syzlang.Descriptions;
import syzdiff.prog.types.Target;

class ConstantExtractorTest {
  @TempDir Path folder;

  @Test
  void aNewInterfaceCompilesWithItsExtractedConstants() throws Exception {
    write(
        "widget.h",
        """
        #include <linux/ioctl.h>
        enum { WIDGET_OFF, WIDGET_ON };
        #define WIDGET_ANY (-2)
        #define WIDGET_SET _IOW('w', 1, int)
        """);
    write(
        "widget.txt",
        """
        include <uapi/widget.h>
        type widget_cell[VALUE] ptr[in, VALUE]
        ioctl$widget(fd fd, cmd const[WIDGET_SET], arg widget_cell[flags[widget_modes, int32]])
        widget_modes = WIDGET_OFF, WIDGET_ANY, WIDGET_TWICE, WIDGET_MISSING
        define WIDGET_TWICE WIDGET_ON << 1
        """);

    ConstantTable table = extract();
    write("amd64.const", table.text());
    Target target =
        Descriptions.load(new DescriptionSet(null, DescriptionSet.Mode.MANUAL, List.of(folder)));

    assertThat(table.undefined()).containsExactly("WIDGET_MISSING");
    assertThat(target.syscall("ioctl$widget")).isPresent();
    assertThat(target.constants())
        .containsEntry("WIDGET_OFF", 0L)
        .containsEntry("WIDGET_ANY", -2L)
        .containsEntry("WIDGET_TWICE", 2L)
        .containsEntry("WIDGET_SET", 0x40047701L);
  }

  @Test
  void aMacroThatDoesNotCompileHasTheCompilersReason() throws Exception {
    write(
        "widget.h",
        """
        #include <linux/ioctl.h>
        #define WIDGET_DIM _IOW('w', 3, uint16_t)
        #define WIDGET_GET _IOR('w', 4, struct widget_state)
        """);
    write("widget.txt", "include <widget.h>\nwidget_commands = WIDGET_DIM, WIDGET_GET\n");

    ConstantTable table = extract();

    assertThat(table.values()).containsEntry("WIDGET_DIM", 0x40027703L);
    assertThat(table.reasons().get("WIDGET_GET")).contains("incomplete type", "widget_state");
  }

  @Test
  void aMissingHeaderIsNamed() throws IOException {
    write("widget.txt", "include <no/such.h>\nmodes = ONE\n");

    assertThatThrownBy(this::extract)
        .isInstanceOf(UserException.class)
        .hasMessageContainingAll("widget.txt", "no/such.h");
  }

  @Test
  void twoValuesForOneNameAreRefused() throws IOException {
    write("a.txt", "define LIMIT 1\n");
    write("b.txt", "define LIMIT 2\n");

    assertThatThrownBy(this::extract).hasMessageContainingAll("LIMIT", "a.txt", "b.txt");
  }

  @Test
  void aMissingCompilerIsNamed() throws IOException {
    write("a.txt", "define LIMIT 1\n");

    assertThatThrownBy(() -> new ConstantExtractor("no-such-gcc", List.of()).extract(folder))
        .isInstanceOf(UserException.class)
        .hasMessageContainingAll("no-such-gcc", "-cc");
  }

  private ConstantTable extract() throws InterruptedException {
    return new ConstantExtractor("gcc", List.of(folder)).extract(folder);
  }

  private void write(String name, String text) throws IOException {
    Files.writeString(folder.resolve(name), text);
  }
}
