package syzdiff.kernel.setup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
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
  private String code = "";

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
  void aTruncatedImageIsNamed() throws Exception {
    build(COMPLETE, VERSION);
    Files.write(image(), Arrays.copyOf(Files.readAllBytes(image()), 0x700));

    assertThatThrownBy(() -> check(Map.of()))
        .isInstanceOf(UserException.class)
        .hasMessageContaining(image() + " is damaged: it has 1792 of its 2048 bytes");
  }

  @ParameterizedTest
  @CsvSource({"6.1.0, its checksum is wrong", "6.15.0, does not unpack"})
  void aChangedByteInTheImageIsNamed(String release, String sign) throws Exception {
    build(COMPLETE, VERSION.replace("6.1.0", release));
    assertThat(BootImage.read(image()).orElseThrow().damage()).isEmpty();
    byte[] bytes = Files.readAllBytes(image());
    bytes[0x40c] ^= 1;
    Files.write(image(), bytes);

    assertThatThrownBy(() -> check(Map.of()))
        .hasMessageContainingAll(image() + " is damaged", sign);
  }

  @Test
  void kasanChecksMemcpyIfTheKernelReplacesIt() throws Exception {
    code = "void __memcpy(void) {} void memcpy(void) __attribute__((alias(\"__memcpy\")));";
    build(COMPLETE + " KASAN", VERSION);
    assertThat(SetupCheck.inspect(config(Map.of("cover", false)), true))
        .anyMatch(found -> found.text().contains("does not check memcpy"));

    code = "void __memcpy(void) {} void memcpy(void) { __memcpy(); }";
    build(COMPLETE + " KASAN", VERSION);
    assertThat(SetupCheck.inspect(config(Map.of("cover", false)), true))
        .noneMatch(found -> found.text().contains("memcpy"));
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

  /** A vmlinux with only a banner, and a bzImage of four sectors. */
  private void build(String options, String imageVersion) throws Exception {
    assumeTrue(Executables.find("gcc").isPresent(), "needs gcc");
    Files.write(
        folder.resolve(".config"),
        Stream.of(options.split(" ")).map(o -> "CONFIG_" + o + "=y").toList());
    Files.writeString(
        folder.resolve("k.c"),
        "const char linux_banner[] = \"Linux version 6.1.0 (me@here) (gcc) #7 SMP today\\n\"; void _start(void) {}"
            + code);
    new ProcessBuilder("gcc", "-nostdlib", "-fno-builtin", "-static", "k.c", "-o", "vmlinux")
        .directory(folder.toFile())
        .start()
        .waitFor();
    ByteBuffer image = ByteBuffer.allocate(0x800).order(ByteOrder.LITTLE_ENDIAN);
    image.put(0x202, "HdrS".getBytes(UTF_8)).putShort(0x20e, (short) 0x180);
    image.put(0x380, imageVersion.getBytes(UTF_8));
    image.put(0x1f1, (byte) 1).putInt(0x1f4, 0x400 / 16);
    ByteArrayOutputStream payload = new ByteArrayOutputStream();
    try (GZIPOutputStream gzip = new GZIPOutputStream(payload)) {
      gzip.write("the kernel".getBytes(UTF_8));
    }
    image.put(0x400, payload.toByteArray());
    CRC32 crc = new CRC32();
    crc.update(image.array(), 0, 0x7fc);
    image.putInt(0x7fc, ~(int) crc.getValue());
    Files.createDirectories(image().getParent());
    Files.write(image(), image.array());
  }

  private Path image() {
    return folder.resolve("arch/x86/boot/bzImage");
  }
}
