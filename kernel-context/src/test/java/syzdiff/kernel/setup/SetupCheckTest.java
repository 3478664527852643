package syzdiff.kernel.setup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import syzdiff.kernel.config.ConfigReader;
import syzdiff.kernel.config.KernelConfig;
import syzdiff.kernel.vm.Executables;
import syzdiff.prog.error.UserException;

class SetupCheckTest {
  private static final String BOOTABLE =
      "BLK_DEV_INITRD BINFMT_ELF DEVTMPFS PROC_FS SYSFS PCI VIRTIO_PCI VIRTIO_CONSOLE SERIAL_8250_CONSOLE PRINTK";
  private static final String COMPLETE = BOOTABLE + " KCOV DEBUG_FS DEBUG_INFO";
  private static final String VERSION = "6.1.0 (me@here) #7 SMP today";

  @TempDir Path folder;

  @Test
  void aCompleteBuildPasses() throws Exception {
    build(COMPLETE, VERSION);

    assertThat(check(Map.of())).isEmpty();
  }

  @Test
  void aMissingVmlinuxAndAMissingQemuAreBothNamed() {
    assertThatThrownBy(() -> check(Map.of("vm", Map.of("qemu", "qemu-that-is-not-there"))))
        .isInstanceOf(UserException.class)
        .hasMessageContainingAll(
            "vmlinux does not exist", "qemu-that-is-not-there is not installed");
  }

  @Test
  void aKernelWithoutKcovPassesOnlyForBlindFuzzing() throws Exception {
    build(BOOTABLE, VERSION);

    assertThatThrownBy(() -> check(Map.of()))
        .hasMessageContainingAll("CONFIG_KCOV=y", "\"cover\": false");
    assertThat(check(Map.of("cover", false))).isEmpty();
  }

  @Test
  void missingDebugInformationIsNamed() throws Exception {
    build(BOOTABLE + " KCOV DEBUG_FS", VERSION);

    assertThatThrownBy(() -> check(Map.of())).hasMessageContaining("no debug information");
  }

  @Test
  void anImageOfAnotherBuildIsRefused() throws Exception {
    build(COMPLETE, VERSION.replace("#7", "#6"));

    assertThatThrownBy(() -> check(Map.of())).hasMessageContaining("not from the same build");
  }

  @Test
  void theThoroughCheckDoesNotBelieveTheDotConfig() throws Exception {
    build(COMPLETE, VERSION);

    assertThat(SetupCheck.inspect(config(Map.of()), true))
        .anyMatch(found -> found.text().contains("no KCOV coverage points"));
  }

  private List<String> check(Map<String, ?> keys) {
    return SetupCheck.brief(config(keys));
  }

  private KernelConfig config(Map<String, ?> keys) {
    Map<String, Object> all =
        new HashMap<>(Map.of("kernel_obj", "" + folder, "vm", Map.of("qemu", "sh")));
    all.putAll(keys);
    return ConfigReader.of(folder.resolve("c.cfg"), all);
  }

  /** A vmlinux with only a banner, and a bzImage with only a header. */
  private void build(String options, String imageVersion) throws Exception {
    assumeTrue(Executables.find("gcc").isPresent(), "needs gcc");
    Files.write(
        folder.resolve(".config"),
        Stream.of(options.split(" ")).map(o -> "CONFIG_" + o + "=y").toList());
    Files.writeString(
        folder.resolve("k.c"),
        "const char linux_banner[] = \"Linux version 6.1.0 (me@here) (gcc) #7 SMP today\\n\"; void _start(void) {}");
    new ProcessBuilder("gcc", "-nostdlib", "-static", "k.c", "-o", "vmlinux")
        .directory(folder.toFile())
        .start()
        .waitFor();
    ByteBuffer image = ByteBuffer.allocate(0x800).order(ByteOrder.LITTLE_ENDIAN);
    image.put(0x202, "HdrS".getBytes(UTF_8)).putShort(0x20e, (short) 0x180);
    image.put(0x380, imageVersion.getBytes(UTF_8));
    Files.write(
        Files.createDirectories(folder.resolve("arch/x86/boot")).resolve("bzImage"), image.array());
  }
}
