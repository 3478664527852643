package syzdiff.selftests.c;

import com.google.common.base.Ascii;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import syzdiff.kernel.build.ConfinedTools;
import syzdiff.kernel.cache.Shelf;
import syzdiff.patchfocus.source.SourceTree;
import syzdiff.selftests.choice.PatchClues;

/**
 * Compiles a selftest into a static executable with the host's gcc, inside the build sandbox. No
 * Makefile of the tree is run, and neither is the result.
 */
final class TestCompiler {
  sealed interface Outcome {}

  record Built(byte[] executable) implements Outcome {}

  record NotBuilt(String reason) implements Outcome {}

  private static final int CACHED_RESULTS = 64;
  private static final long MAX_EXECUTABLE = 16 << 20;
  private static final int MAX_REASON = 200;
  private static final String EXECUTABLE = "test";
  private static final String FAILURE = "failure";
  private static final Pattern OWN_HEADER = Pattern.compile("(?m)^#include \"([\\w-]+)\\.h\"");
  private static final Pattern ERROR =
      Pattern.compile("(?:error: |(?=undefined reference|cannot find))(.+)");

  /** A patch can make a compiler loop, or fill the disk. */
  private static final List<String> GCC =
      List.of(
          "nice",
          "prlimit",
          "--cpu=5",
          "--as=2000000000",
          "--fsize=64000000",
          "gcc",
          "-w",
          "-pthread");

  /** What {@code make headers_install} would take out of the tree's headers. */
  private static final List<String> AS_IF_INSTALLED =
      List.of(
          "-D__EXPORTED_HEADERS__",
          "-D__user=",
          "-D__force=",
          "-D__iomem=",
          "-D__attribute_const__=");

  private final SourceTree tree;
  private final ConfinedTools tools;
  private final Shelf cache;

  TestCompiler(SourceTree tree, ConfinedTools tools, Path cacheFolder) {
    this.tree = tree;
    this.tools = tools;
    this.cache = new Shelf(cacheFolder, CACHED_RESULTS);
  }

  /** Tries the tree's own headers, which have what the series adds, and then the host's. */
  Outcome compile(String test) throws IOException, InterruptedException {
    Path work = Files.createTempDirectory("syz-diff-selftest");
    try {
      Files.createDirectories(work.resolve("linux"));
      Files.createFile(work.resolve("linux/compiler.h"));
      Files.createFile(work.resolve("linux/compiler_types.h"));
      List<String> treeHeaders = new ArrayList<>(AS_IF_INSTALLED);
      for (String folder :
          List.of(work.toString(), path("include/uapi"), path("arch/x86/include/uapi"))) {
        treeHeaders.addAll(List.of("-isystem", folder));
      }
      Outcome first = compile(test, treeHeaders, work);
      return first instanceof NotBuilt && compile(test, List.of(), work) instanceof Built second
          ? second
          : first;
    } finally {
      Shelf.delete(work);
    }
  }

  /** The cache's key is the preprocessed text, so that it holds for any tree and any header. */
  private Outcome compile(String test, List<String> headers, Path work)
      throws IOException, InterruptedException {
    List<String> units = new ArrayList<>();
    Hasher key = Hashing.sha256().newHasher();
    for (String source : sources(test)) {
      Path unit = work.resolve(units.size() + ".i");
      List<String> flags = new ArrayList<>(headers);
      flags.addAll(
          List.of("-E", "-P", "-D_GNU_SOURCE=", "-fmacro-prefix-map=" + tree.root() + "=."));
      flags.addAll(List.of("-I", path(PatchClues.SELFTESTS), "-idirafter", path("tools/include")));
      flags.addAll(List.of(path(source), "-o", unit.toString()));
      Optional<String> failure = gcc(flags, work);
      if (failure.isPresent()) {
        return new NotBuilt(failure.get());
      }
      key.putBytes(Files.readAllBytes(unit));
      units.add(unit.toString());
    }
    String name = key.hash().toString();
    Path entry = cache.use(name).orElse(null);
    if (entry == null) {
      entry = cache.put(name, link(units, work));
      cache.evict(cache.folder().resolveSibling("discarded-" + ProcessHandle.current().pid()));
    }
    return Files.exists(entry.resolve(FAILURE))
        ? new NotBuilt(Files.readString(entry.resolve(FAILURE)))
        : new Built(Files.readAllBytes(entry.resolve(EXECUTABLE)));
  }

  /**
   * Returns a folder beside the cache with the executable, or with the reason why there is none.
   */
  private Path link(List<String> units, Path work) throws IOException, InterruptedException {
    Path executable = work.resolve(EXECUTABLE);
    List<String> flags = new ArrayList<>(units);
    flags.addAll(
        List.of("-pipe", "-static", "-s", "-o", executable.toString(), "-lm", "-lrt", "-lutil"));
    Optional<String> failure = gcc(flags, work);
    if (failure.isEmpty() && Files.size(executable) > MAX_EXECUTABLE) {
      failure = Optional.of("its executable is too large");
    }
    Path result =
        Files.createTempDirectory(Files.createDirectories(cache.folder()).resolve(".."), "new");
    if (failure.isPresent()) {
      Files.writeString(result.resolve(FAILURE), failure.get());
    } else {
      Files.copy(executable, result.resolve(EXECUTABLE));
    }
    return result;
  }

  /** The test, and the helpers beside it whose headers it includes. */
  private List<String> sources(String test) {
    String folder = test.substring(0, test.lastIndexOf('/') + 1);
    Stream<String> helpers =
        OWN_HEADER
            .matcher(tree.text(test))
            .results()
            .map(header -> folder + header.group(1) + ".c")
            .filter(helper -> tree.has(helper) && !TestRanking.isProgram(tree.text(helper)));
    return Stream.concat(Stream.of(test), helpers).distinct().toList();
  }

  /** Empty, or the first error. */
  private Optional<String> gcc(List<String> flags, Path work)
      throws IOException, InterruptedException {
    return tools
        .failureOf(Stream.concat(GCC.stream(), flags.stream()).toList(), tree.root(), work)
        .map(output ->
            ERROR
                .matcher(output)
                .results()
                .map(e -> e.group(1))
                .findFirst()
                .orElse(output.strip().replace('\n', ' ')))
        .map(reason -> Ascii.truncate(reason, MAX_REASON, "..."));
  }

  private String path(String inTree) {
    return tree.root().resolve(inTree).toString();
  }
}
