package syzdiff.app.debug;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import syzdiff.app.saved.SavedRun;
import syzdiff.app.store.AtomicFiles;
import syzdiff.app.text.PlainText;
import syzdiff.kernel.cache.Caches;
import syzdiff.kernel.config.KernelConfig;
import syzdiff.kernel.crash.CrashFilters;
import syzdiff.kernel.crash.CrashSite;
import syzdiff.kernel.crash.ReportParser;
import syzdiff.kernel.vm.Scratch;
import syzdiff.kernel.vm.qemu.InteractiveVm;
import syzdiff.patchfocus.binary.KernelBinary;
import syzdiff.patchfocus.binary.LinkedModules;
import syzdiff.prog.api.Internal;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.Side;
import syzdiff.repro.finding.Status;

/**
 * Boots one kernel of a run on the terminal, ready to show one finding.
 *
 * @param extraFiles of the user's, for the guest's /root
 */
@Internal
public record DebugSession(
    SavedRun run, Finding finding, Side side, KernelConfig config, List<Path> extraFiles) {
  /** Returns when the guest has ended. */
  public void run(PrintWriter out) throws IOException, InterruptedException {
    ShellImage image = new ShellImage();
    boolean hasReproducer = image.addReproducer(run, finding, config);
    extraFiles.forEach(image::copy);
    InteractiveVm vm = InteractiveVm.of(side.label(), config, Caches.root());
    try (Scratch scratch = new Scratch()) {
      image.write(scratch.resolve("initramfs"));
      LinkedModules.beside(config.vmlinux()).appendTo(scratch.resolve("initramfs"));
      Path socket = scratch.resolve("gdb");
      Path script = writeScript(socket, scratch);
      out.printf(
          "Booting the %s kernel for \"%s\".%n", side.label(), PlainText.line(finding.title()));
      out.println("  In another terminal:  gdb -x " + script);
      out.println(
          "  In the guest:         "
              + (hasReproducer ? "./repro" : "(this finding has no reproducer)"));
      out.println("  To leave:             exit, or Ctrl-A x");
      out.flush();
      try {
        vm.run(scratch.resolve("initramfs"), ShellImage.INIT, socket);
      } finally {
        Files.deleteIfExists(script);
      }
    }
  }

  /** In the workdir, its name is the same each time. */
  private Path writeScript(Path socket, Scratch scratch) throws IOException {
    String name = side.label() + ".gdb";
    Path file =
        Files.isWritable(run.workdir()) ? run.workdir().resolve(name) : scratch.resolve(name);
    Side crashed = finding.status() == Status.BASE_ONLY ? Side.BASE : Side.PATCHED;
    List<String> stops =
        run.file(finding, crashed.label() + "_report")
            .flatMap(new ReportParser(CrashFilters.NONE)::parse)
            .flatMap(CrashSite::of)
            .map(site -> GdbScript.stops(site, finding.frames(), side == crashed))
            .orElse(List.of());
    Optional<Path> builtFrom = KernelBinary.open(config.vmlinux()).debugInfo().sourceRoot();
    AtomicFiles.write(
        file, GdbScript.of(config.vmlinux(), builtFrom, config.kernelSrc(), socket, stops));
    return file;
  }
}
