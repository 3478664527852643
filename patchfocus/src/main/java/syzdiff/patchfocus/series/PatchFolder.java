package syzdiff.patchfocus.series;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import syzdiff.prog.error.UserException;

/**
 * The files of a folder that hold patches or mails.
 *
 * @param skipped the names of its other files
 */
record PatchFolder(Kind kind, List<Path> files, List<String> skipped) {
  enum Kind {
    /** A {@code series} file gives the order. */
    QUILT,
    /** A mail program named the files, so their order means little. */
    MAILDIR,
    /** The names give the order. */
    FILES
  }

  private static final Pattern PATCH_NAME =
      Pattern.compile("(?i).*\\.(patch|diff|eml|mbox|mbx|cover|txt)(\\.gz)?");

  /** As in an MH folder, or in one half of a maildir. */
  private static final Pattern MAIL_NAME = Pattern.compile("\\d+|\\d{9,}[._].*");

  private static final Pattern TRASHED = Pattern.compile(".*[:;!]2,[A-Z]*T[A-Za-z]*");
  private static final Pattern DIGITS = Pattern.compile("\\d{1,18}");

  static PatchFolder of(Path folder) throws IOException {
    Path quilt = folder.resolve(QuiltList.FILE_NAME);
    if (Files.isRegularFile(quilt)) {
      try {
        List<Path> files = QuiltList.read(folder).names().stream().map(folder::resolve).toList();
        return new PatchFolder(Kind.QUILT, files, List.of());
      } catch (InvalidPathException e) {
        throw new UserException(quilt + " is not a list of patches: " + e.getReason() + ".", e);
      }
    }
    List<Path> all = list(folder);
    List<Path> delivered = new ArrayList<>(list(folder.resolve("cur")));
    delivered.addAll(list(folder.resolve("new")));
    List<Path> patches = all.stream().filter(file -> named(PATCH_NAME, file)).toList();
    boolean maildir = Files.isDirectory(folder.resolve("cur")) || patches.isEmpty();
    if (!maildir) {
      return of(Kind.FILES, patches, all);
    }
    List<Path> mails =
        Stream.concat(all.stream().filter(file -> named(MAIL_NAME, file)), delivered.stream())
            .filter(file -> !named(TRASHED, file))
            .sorted(Comparator.comparing(PatchFolder::sortKey))
            .toList();
    return of(Kind.MAILDIR, mails, Stream.concat(all.stream(), delivered.stream()).toList());
  }

  private static PatchFolder of(Kind kind, List<Path> files, List<Path> all) {
    List<Path> skipped = new ArrayList<>(all);
    skipped.removeAll(new HashSet<>(files));
    return new PatchFolder(kind, files, skipped.stream().map(PatchFolder::name).toList());
  }

  private static List<Path> list(Path folder) throws IOException {
    if (!Files.isDirectory(folder)) {
      return List.of();
    }
    try (Stream<Path> files = Files.list(folder)) {
      return files
          .filter(file -> !name(file).startsWith(".") && Files.isRegularFile(file))
          .sorted(Comparator.comparing(PatchFolder::sortKey))
          .toList();
    }
  }

  private static boolean named(Pattern pattern, Path file) {
    return pattern.matcher(name(file)).matches();
  }

  private static String name(Path file) {
    return file.getFileName().toString();
  }

  /** Pads numbers, so that 2.patch comes before 10.patch. */
  private static String sortKey(Path file) {
    return DIGITS
        .matcher(name(file))
        .replaceAll(digits -> "0".repeat(18 - digits.group().length()) + digits.group());
  }
}
