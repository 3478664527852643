package syzdiff.kernel.vm.qemu;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import syzdiff.executor.guest.Initramfs;
import syzdiff.kernel.config.KernelConfig;
import syzdiff.kernel.config.VmConfig;
import syzdiff.kernel.vm.CpuTime;
import syzdiff.kernel.vm.Executables;
import syzdiff.kernel.vm.GuestClock;
import syzdiff.kernel.vm.Scratch;
import syzdiff.kernel.vm.Tether;
import syzdiff.patchfocus.binary.Symbol;
import syzdiff.prog.api.Internal;
import syzdiff.prog.error.UserException;

/**
 * A guest that boots, runs its first process to the end, and is gone. It is always emulated, since
 * QEMU then tells which code has run: KCOV does not see the boot, or the threads of KUnit.
 */
@Internal
public final class TestVm {
  private static final int MAX_LOG_BYTES = 16 << 20;
  private static final Pattern TRANSLATED = Pattern.compile("(?m)^0x(\\p{XDigit}{16}):");

  /**
   * @param console untrusted text
   * @param ended whether the guest reset itself in time, as it also does after a panic
   * @param executed addresses in the traced functions, with the start of every block that ran
   */
  @Internal
  public record Boot(String console, boolean ended, LongSet executed) {}

  private final QemuCommand command;

  /** It has the config's machine and kernel, but never its disk image. */
  public TestVm(KernelConfig config, VmConfig.Qemu vm) {
    VmConfig.Qemu diskless = vm.diskless();
    command =
        new QemuCommand(
            Executables.find(vm.binary())
                .orElseThrow(() -> new UserException(QemuBackend.missing(vm))),
            diskless,
            diskless.bootImage(config.kernelObj()),
            Accelerator.TCG,
            false);
  }

  /**
   * @param files as for {@link Initramfs#write(Path, Map)}
   * @param options the end of the kernel's command line
   * @param limit not counting the time in which the guest waits for a core
   */
  public Boot run(
      Map<String, byte[]> files, String options, Collection<Symbol> traced, Duration limit)
      throws IOException, InterruptedException {
    try (Scratch scratch = new Scratch()) {
      Path console = scratch.resolve("console");
      Path trace = Files.createFile(scratch.resolve("trace"));
      Initramfs.write(scratch.resolve("initramfs"), files);
      List<String> line =
          new ArrayList<>(
              command.forTests(DiskVm.freePort(), scratch.resolve("initramfs"), options));
      if (!traced.isEmpty()) {
        line.addAll(List.of("-d", "in_asm", "-D", trace.toString(), "-dfilter"));
        line.add(
            traced.stream()
                .map(code -> "0x%x+0x%x".formatted(code.address(), code.size()))
                .collect(joining(",")));
      }
      Process qemu =
          Tether.start(
              new ProcessBuilder(line).redirectErrorStream(true).redirectOutput(console.toFile()));
      boolean ended;
      try {
        ended = new GuestClock(System::nanoTime, () -> CpuTime.of(qemu)).awaitEnd(qemu, limit);
      } finally {
        Tether.kill(qemu);
      }
      if (ended && qemu.exitValue() != 0) {
        throw new IOException(
            "QEMU ended with status %d: %.200s".formatted(qemu.exitValue(), read(console)));
      }
      LongSet executed = new LongOpenHashSet();
      TRANSLATED
          .matcher(read(trace))
          .results()
          .forEach(found -> executed.add(Long.parseUnsignedLong(found.group(1), 16)));
      return new Boot(read(console), ended, executed);
    }
  }

  private static String read(Path log) throws IOException {
    try (InputStream in = Files.newInputStream(log)) {
      return new String(in.readNBytes(MAX_LOG_BYTES), ISO_8859_1);
    }
  }
}
