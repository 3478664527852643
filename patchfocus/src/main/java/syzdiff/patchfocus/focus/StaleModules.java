package syzdiff.patchfocus.focus;

import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;
import syzdiff.patchfocus.binary.KernelBinary;
import syzdiff.patchfocus.binary.LinkedModules;
import syzdiff.patchfocus.compare.BinaryDiff;
import syzdiff.patchfocus.focus.MappedSeries.Build;
import syzdiff.patchfocus.lines.SeriesSides;

/**
 * After {@code make bzImage} alone, the kernels differ but their modules do not, and the patch's
 * lines in those would pass for lines that compile to the same code.
 */
record StaleModules(SeriesSides sides, Build patched) {
  Optional<String> find(BinaryDiff diff) {
    KernelBinary binary = patched.binary();
    if (Stream.concat(diff.functions().keySet().stream(), diff.variables().keySet().stream())
        .anyMatch(symbol -> binary.isInModule(symbol.address()))) {
      return Optional.empty();
    }
    LinkedModules modules = LinkedModules.beside(patched.files().vmlinux());
    return sides.edited().stream()
        .sorted()
        .filter(binary.debugInfo()::isInModule)
        .filter(path ->
            modules.names().stream()
                .map(modules::original)
                .allMatch(module -> date(module) < date(sides.patched().root().resolve(path))))
        .findFirst()
        .map(path ->
            path
                + " is newer than its module, which has the same code as in base. Run 'make modules' for the patched kernel");
  }

  private static long date(Path file) {
    return file.toFile().lastModified();
  }
}
