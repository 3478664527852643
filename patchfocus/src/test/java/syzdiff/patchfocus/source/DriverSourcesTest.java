package syzdiff.patchfocus.source;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DriverSourcesTest {
  private static final String DRIVER = "static struct i2c_driver lamp_driver = {\n};\n";

  @TempDir Path root;

  private void write(String path, String text) throws IOException {
    Files.createDirectories(root.resolve(path).getParent());
    Files.writeString(root.resolve(path), text);
  }

  private List<String> driversOf(String path) {
    return new DriverSources(new SourceTree(root)).of(List.of(path));
  }

  @Test
  void aFileBelongsToTheDriverOfItsModuleEvenFromASubfolder() throws IOException {
    write(
        "drivers/lamps/Makefile",
        "obj-$(CONFIG_A) += a.o\na-y := main.o hw/regs.o\nobj-$(CONFIG_B) += b.o\n");
    write("drivers/lamps/main.c", DRIVER);
    write("drivers/lamps/b.c", DRIVER);
    write("drivers/lamps/hw/regs.c", "int regs;\n");

    assertThat(driversOf("drivers/lamps/hw/regs.c")).containsExactly("drivers/lamps/main.c");
    assertThat(driversOf("drivers/lamps/b.c")).containsExactly("drivers/lamps/b.c");
  }

  @Test
  void aChipsCoreAndItsHeaderBelongToItsBusDriversButASubsystemsCoreToNone() throws IOException {
    StringBuilder makefile = new StringBuilder();
    for (String name : List.of("chip", "core", "a", "b", "c", "d")) {
      makefile.append("obj-$(CONFIG_X_%s) += %s.o\n".formatted(name, name));
      write("drivers/lamps/" + name + ".c", "#include \"core.h\"\n" + DRIVER);
    }
    write("drivers/lamps/Makefile", makefile.toString());
    write("drivers/lamps/core.c", "#include \"core.h\"\n");
    write("drivers/lamps/chip.c", "#include \"chip.h\"\n");
    write("drivers/lamps/a.c", "#include \"chip.h\"\n#include \"core.h\"\n" + DRIVER);

    assertThat(driversOf("drivers/lamps/chip.c")).containsExactly("drivers/lamps/a.c");
    assertThat(driversOf("drivers/lamps/chip.h")).containsExactly("drivers/lamps/a.c");
    assertThat(driversOf("drivers/lamps/core.c")).isEmpty();
  }

  @Test
  void aDriverThatTheGuestRunsOnGetsNoDevice() throws IOException {
    write("drivers/virtio/Makefile", "obj-$(CONFIG_VIRTIO_PCI) += pci.o\n");
    write("drivers/virtio/pci.c", "static struct pci_driver virtio = {\n};\n");

    assertThat(driversOf("drivers/virtio/pci.c")).isEmpty();
  }
}
