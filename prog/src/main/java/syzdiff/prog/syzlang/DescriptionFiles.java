package syzdiff.prog.syzlang;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import syzdiff.prog.encoding.SavedText;
import syzdiff.prog.error.UserException;
import syzdiff.prog.syzlang.SourceFile.Origin;

/** Finds and reads the files of a description set. */
final class DescriptionFiles {
  /** The largest real file, syzkaller's auto.txt, has under 4 MiB. */
  static final int MAX_FILE_BYTES = 16 << 20;

  /** For one folder. syzkaller's has 6 MiB. */
  static final long MAX_FOLDER_BYTES = 64 << 20;

  private static final String BUNDLED = "/syzdiff/prog/descriptions/";
  private static final String BUNDLED_CONSTANTS = Constants.ARCH + ".const";

  private DescriptionFiles() {}

  static List<SourceFile> read(DescriptionSet set) {
    List<SourceFile> files = new ArrayList<>();
    Path checkout = set.syzkaller();
    if (checkout == null) {
      Stream.concat(resource(BUNDLED + "index").lines(), Stream.of(BUNDLED_CONSTANTS))
          .filter(name -> !name.isBlank())
          .distinct()
          .forEach(name -> files.add(new SourceFile(name, resource(BUNDLED + name), Origin.OWN)));
    } else {
      list(sysLinux(checkout)).forEach(path -> files.add(read(path, Origin.CHECKOUT)));
    }
    for (Path folder : set.extraDirectories()) {
      files.addAll(readFolder(folder));
    }
    return files;
  }

  /** The files of the set that are not bundled. */
  static List<Path> paths(DescriptionSet set) {
    Stream<Path> checkout = Stream.ofNullable(set.syzkaller()).map(DescriptionFiles::sysLinux);
    return Stream.concat(checkout, set.extraDirectories().stream())
        .flatMap(folder -> list(folder).stream())
        .toList();
  }

  /** The files in a folder of somebody's own descriptions. */
  static List<SourceFile> readFolder(Path folder) {
    return list(folder).stream().map(path -> read(path, Origin.OWN)).toList();
  }

  /** The declarations that are part of the language. */
  static SourceFile prelude() {
    return new SourceFile("prelude.txt", resource("prelude.txt"), Origin.OWN);
  }

  private static Path sysLinux(Path checkout) {
    Path folder = checkout.resolve("sys/linux");
    if (!Files.isDirectory(folder)) {
      throw new UserException(
          checkout + " has no folder sys/linux; name the top of a syzkaller checkout");
    }
    return folder;
  }

  private static List<Path> list(Path folder) {
    if (!Files.isDirectory(folder)) {
      throw new UserException(
          folder + " is not a folder; name the folder that holds the .txt files");
    }
    try (Stream<Path> entries = Files.list(folder)) {
      List<Path> paths = entries.filter(DescriptionFiles::isSource).sorted().toList();
      if (paths.stream().noneMatch(path -> path.toString().endsWith(".txt"))) {
        throw new UserException(folder + " holds no descriptions; their names must end in .txt");
      }
      checkSizes(folder, paths);
      return paths;
    } catch (IOException e) {
      throw new UserException("cannot read the descriptions in " + folder + ": " + e, e);
    }
  }

  private static void checkSizes(Path folder, List<Path> paths) throws IOException {
    long total = 0;
    for (Path path : paths) {
      long size = Files.size(path);
      if (size > MAX_FILE_BYTES) {
        throw new UserException(path + " is over " + (MAX_FILE_BYTES >> 20) + " MiB; split it");
      }
      total += size;
    }
    if (total > MAX_FOLDER_BYTES) {
      throw new UserException(
          "the descriptions in %s are over %d MiB in all; move other .txt files out of it"
              .formatted(folder, MAX_FOLDER_BYTES >> 20));
    }
  }

  private static boolean isSource(Path path) {
    String name = path.getFileName().toString();
    return (name.endsWith(".txt") || name.endsWith(".const"))
        && !name.startsWith(".")
        && Files.isRegularFile(path);
  }

  private static SourceFile read(Path path, Origin origin) {
    try {
      byte[] text = SavedText.utf8(Files.readAllBytes(path));
      return new SourceFile(path.toString(), new String(text, ISO_8859_1), origin);
    } catch (IOException e) {
      throw new UserException("cannot read " + path + ": " + e, e);
    }
  }

  private static String resource(String name) {
    try (InputStream in = DescriptionFiles.class.getResourceAsStream(name)) {
      if (in == null) {
        throw new IllegalStateException("this build lacks the resource " + name);
      }
      return new String(in.readAllBytes(), ISO_8859_1);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
