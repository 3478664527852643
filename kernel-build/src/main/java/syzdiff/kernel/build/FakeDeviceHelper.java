package syzdiff.kernel.build;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import java.util.List;
import syzdiff.patchfocus.series.Patch;
import syzdiff.patchfocus.series.PatchReader;
import syzdiff.prog.api.Internal;
import syzdiff.prog.encoding.BundledText;

/** The kernel code that gives drivers fake devices. It only adds files, so it fits any tree. */
@Internal
public final class FakeDeviceHelper {
  private static final String FILES =
      "Kbuild fake.h answers.c device.c i2c.c irq.c mmio.c nodes.c pci.c platform.c sleep.c spi.c"
          + " supplies.c usb.c";

  /** Kbuild reads a file of this name in place of the folder's Makefile. */
  private static final String HOOK = "include $(srctree)/drivers/Makefile\nobj-y += syz_diff/\n";

  private FakeDeviceHelper() {}

  public static Patch patch() {
    StringBuilder diff = new StringBuilder(newFile("drivers/Kbuild", HOOK));
    for (String name : Splitter.on(' ').split(FILES)) {
      diff.append(newFile("drivers/syz_diff/" + name, resource(name)));
    }
    return PatchReader.parse("the fake device helper", diff.toString().getBytes(UTF_8))
        .patches()
        .getFirst();
  }

  private static String newFile(String path, String text) {
    List<String> lines = text.lines().toList();
    return "diff --git a/%1$s b/%1$s\nnew file mode 100644\n--- /dev/null\n+++ b/%1$s\n@@ -0,0 +1,%2$d @@\n+%3$s\n"
        .formatted(path, lines.size(), String.join("\n+", lines));
  }

  private static String resource(String name) {
    return BundledText.of(FakeDeviceHelper.class, "helper/" + name);
  }
}
