package syzdiff.patchfocus.focus;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import syzdiff.patchfocus.binary.LinkedModules;
import syzdiff.patchfocus.focus.MappedSeries.Build;
import syzdiff.patchfocus.lines.FilePlan;
import syzdiff.patchfocus.lines.LinePlan;
import syzdiff.patchfocus.lines.SeriesSides;
import syzdiff.patchfocus.series.ChangedLine;
import syzdiff.patchfocus.source.CFile;
import syzdiff.patchfocus.source.FileKind;
import syzdiff.patchfocus.source.SourceTree;
import syzdiff.prog.error.UserException;

/** Equal binaries clear a patch only if one of them was really built with it and the other not. */
record MissingChanges(SeriesSides sides, Build patched, Build base) {
  private static final Pattern PROTOTYPE = Pattern.compile("[^{}#=]*[,)]\\s*+;?");

  /** Why the equal binaries may be a mistake of the set-up, and what to do. */
  Optional<String> doubt() {
    if (isOneFile() || (patched.binary().buildId().isPresent() && haveSameIds())) {
      return Optional.of(
          "they are the same build. Build one kernel with the patch and one without");
    }
    Path product = newestProduct();
    long built = product.toFile().lastModified();
    return sides.edited().stream()
        .sorted()
        .filter(path -> sides.patched().root().resolve(path).toFile().lastModified() > built)
        .findFirst()
        .map(path -> path + " is newer than " + product + ". Build that kernel again");
  }

  private boolean haveSameIds() {
    return patched.binary().buildIds().equals(base.binary().buildIds());
  }

  /** A build that changes only a module leaves vmlinux alone. */
  private Path newestProduct() {
    Path vmlinux = patched.files().vmlinux();
    LinkedModules modules = LinkedModules.beside(vmlinux);
    return Stream.concat(Stream.of(vmlinux), modules.names().stream().map(modules::original))
        .max(Comparator.comparingLong(file -> file.toFile().lastModified()))
        .orElseThrow();
  }

  /** The disagreement, if the series should have left a trace in binaries that are equal. */
  Optional<String> find(List<FilePlan> files) {
    Optional<String> doubt = doubt();
    Optional<String> source =
        files.stream().filter(this::changesBuiltCode).map(FilePlan::path).findFirst();
    if (doubt.isPresent() && source.isPresent()) {
      return Optional.of(sentence(source.get(), doubt.get()));
    }
    // Two honest builds are equal down to their ids if a rule does not apply to their config.
    return sides.edited().stream()
        .sorted()
        .filter(path ->
            switch (FileKind.of(path)) {
              case MAKEFILE, KCONFIG -> true;
              case OTHER -> isOneFile() || !path.startsWith("scripts/");
              case SOURCE, DOCUMENT -> false;
            })
        .findFirst()
        .map(path ->
            sentence(
                path,
                doubt.map(why -> why + ", and use").orElse("use")
                    + " a config on which the change has an effect"));
  }

  private static String sentence(String path, String advice) {
    return "both kernels have the same code, although the patch changes " + path + ": " + advice;
  }

  private boolean changesBuiltCode(FilePlan file) {
    String path = file.path();
    if (FileKind.of(path) != FileKind.SOURCE || !sides.edited().contains(path)) {
      return false;
    }
    Collection<LinePlan> plans = file.lines().values();
    if (plans.stream().anyMatch(LinePlan.NotBuilt.class::isInstance)
        && plans.stream()
            .allMatch(
                plan -> plan instanceof LinePlan.NotBuilt || plan instanceof LinePlan.NotCode)) {
      return false;
    }
    // A name that a header gains or loses, and that nothing uses, leaves even the build id alone.
    return isOneFile()
        || !path.endsWith(".h")
        || !onlyNames(path, sides.patchedLines(), sides.patched(), sides.base())
        || !onlyNames(path, sides.baseLines(), sides.base(), sides.patched());
  }

  /** Whether all that one side alone has of a header are prototypes and whole macros. */
  private static boolean onlyNames(
      String path, Map<String, List<ChangedLine>> changes, SourceTree own, SourceTree other) {
    CFile file = own.file(path);
    return file.size() > 0
        && changes.getOrDefault(path, List.of()).stream()
            .filter(ChangedLine::added)
            .map(ChangedLine::line)
            .filter(line -> !file.code(line).isBlank())
            .allMatch(line ->
                file.macroAt(line)
                    .map(macro -> !other.file(path).definesMacro(macro))
                    .orElseGet(() ->
                        file.functionAt(line).isEmpty()
                            && file.declarationAt(line).isEmpty()
                            && PROTOTYPE.matcher(file.code(line)).matches()));
  }

  private boolean isOneFile() {
    try {
      return Files.isSameFile(patched.files().vmlinux(), base.files().vmlinux()) && haveSameIds();
    } catch (IOException e) {
      throw new UserException("cannot read " + base.files().vmlinux() + ": " + e, e);
    }
  }
}
