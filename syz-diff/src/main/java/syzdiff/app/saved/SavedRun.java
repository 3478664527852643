package syzdiff.app.saved;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.app.result.Provenance;
import syzdiff.app.result.ResultFiles;
import syzdiff.app.result.RunResult;
import syzdiff.app.store.CrashFolders;
import syzdiff.app.text.UserFiles;
import syzdiff.kernel.cache.Caches;
import syzdiff.kernel.config.ConfigReader;
import syzdiff.kernel.config.KernelConfig;
import syzdiff.kernel.modules.KernelModules;
import syzdiff.prog.api.Internal;
import syzdiff.prog.error.UserException;
import syzdiff.prog.syzlang.DescriptionSet;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.Side;

/** The result in a workdir, and what it takes to run its reproducers again. It only reads. */
@Internal
public record SavedRun(Path workdir, RunResult result) {
  private static final Logger log = LoggerFactory.getLogger(SavedRun.class);

  public static SavedRun read(Path workdir) {
    return new SavedRun(workdir.toAbsolutePath().normalize(), ResultFiles.read(workdir).result());
  }

  /**
   * @param name the start of a finding's id, or a part of its title; null for the most serious one
   */
  public Finding finding(@Nullable String name) {
    List<Finding> all =
        Stream.concat(result.findings().stream(), result.dismissed().stream()).toList();
    if (all.isEmpty()) {
      throw new UserException(
          "the run in %s has no finding; its verdict is %s."
              .formatted(workdir, result.verdict().label()));
    }
    if (name == null) {
      return all.getFirst();
    }
    List<Finding> byId =
        all.stream()
            .filter(each -> each.id().startsWith(name) || each.title().equals(name))
            .toList();
    List<Finding> matching =
        byId.isEmpty() ? all.stream().filter(each -> each.title().contains(name)).toList() : byId;
    if (matching.size() != 1) {
      throw new UserException(
          (matching.isEmpty() ? all : matching)
              .stream()
                  .map(each -> "%.8s  %s".formatted(each.id(), each.title()))
                  .collect(
                      joining(
                          "\n  ",
                          "\"%s\" names %s. Give one of these ids:\n  "
                              .formatted(
                                  name, matching.isEmpty() ? "no finding" : "several findings"),
                          "")));
    }
    return matching.getFirst();
  }

  /** The text of one of a finding's files. */
  public Optional<String> file(Finding finding, String name) {
    return CrashFolders.locate(workdir, finding.id(), name)
        .filter(Files::isRegularFile)
        .map(file -> UserFiles.readText(file, "the finding's file"));
  }

  /** A finding's JSON files, by name. They hold what tells it from other findings. */
  public Map<String, String> records(Finding finding) {
    Map<String, String> records = new HashMap<>();
    for (String name :
        folder(finding).map(folder -> folder.toFile().list()).orElse(new String[0])) {
      if (name.endsWith(".json")) {
        file(finding, name).ifPresent(text -> records.put(name, text));
      }
    }
    return records;
  }

  private Optional<Path> folder(Finding finding) {
    return CrashFolders.locate(workdir, finding.id(), "finding.json").map(Path::getParent);
  }

  public Optional<RunSetup> setup() {
    return RunSetup.read(workdir);
  }

  /** One kernel's config, with the descriptions that the reproducers are written in. */
  public KernelConfig config(Side side) {
    Provenance.KernelInfo kernel =
        side == Side.BASE ? result.provenance().base() : result.provenance().patched();
    if (kernel.config().isEmpty()) {
      throw new UserException(
          "the run in %s ended before it had two kernels to boot: %s"
              .formatted(workdir, result.reason()));
    }
    KernelConfig config;
    try {
      config = ConfigReader.read(moved(kernel.config()));
    } catch (UserException e) {
      throw new UserException(
          "%s%nIf the kernel has left the cache, or was built on another machine, run the review again to build it."
              .formatted(e.getMessage()),
          e);
    }
    KernelModules modules = new KernelModules(Caches.root());
    KernelConfig loaded = modules.loadAll(config, RunSetup.modules(workdir, side));
    try {
      if (!modules.digest(loaded).equals(kernel.sha256())) {
        log.warn("the kernel in {} has been built again since this run", config.kernelObj());
      }
    } catch (IOException e) {
      throw new UserException("cannot read " + config.vmlinux() + ": " + e.getMessage(), e);
    }
    return loaded.with(descriptions(config.descriptions()));
  }

  /**
   * The descriptions that the run was given, and those that it inferred.
   *
   * @param assumed what it was given, if it kept no record
   */
  public DescriptionSet descriptions(DescriptionSet assumed) {
    DescriptionSet given =
        setup()
            .map(setup ->
                new DescriptionSet(
                    setup.syzkaller() == null ? null : moved(setup.syzkaller()),
                    setup.mode(),
                    setup.descriptions().stream().map(this::moved).toList()))
            .orElse(assumed);
    // An archived run has the inferred files only beside its reproducers.
    Stream<Path> copies =
        result.findings().stream()
            .filter(finding -> finding.files().stream().anyMatch(name -> name.endsWith(".txt")))
            .flatMap(finding -> folder(finding).stream());
    Stream<Path> inferred =
        Stream.concat(Stream.of(workdir.resolve("inferred")), copies)
            .filter(Files::isDirectory)
            .limit(1);
    return new DescriptionSet(
        given.syzkaller(),
        given.mode(),
        Stream.concat(given.extraDirectories().stream(), inferred).toList());
  }

  /** A path inside the workdir has moved with it. */
  private Path moved(String recorded) {
    Path before = Path.of(result.provenance().workdir());
    Path path = Path.of(recorded);
    return path.startsWith(before) ? workdir.resolve(before.relativize(path)) : path;
  }
}
