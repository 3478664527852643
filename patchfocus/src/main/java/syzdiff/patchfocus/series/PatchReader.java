package syzdiff.patchfocus.series;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import syzdiff.prog.error.UserException;

/** Reads diffs, mails and folders of them into a {@link Series}. */
public final class PatchReader {
  /** For all inputs together, unzipped. A large series on the kernel's lists is about 2 MiB. */
  static final int MAX_BYTES = 64 << 20;

  /** Mails or commits, replies included. The longest stable review series have about 1,200. */
  static final int MAX_MESSAGES = 5_000;

  /** Of all inputs together. Each costs a few hundred bytes of heap, however short it is. */
  static final int MAX_LINES = 2_000_000;

  private static final Pattern BASE_COMMIT =
      Pattern.compile("^base-commit: ([0-9a-f]{7,64})\\b", Pattern.MULTILINE);

  private int bytesLeft = MAX_BYTES;
  private int linesLeft = MAX_LINES;
  private final List<Message> messages = new ArrayList<>();

  private PatchReader() {}

  /** Each path is a file, a folder, or {@code -} for standard input. */
  public static Series read(List<Path> paths) {
    PatchReader reader = new PatchReader();
    for (Path path : paths) {
      reader.add(path);
    }
    return reader.series(String.join(", ", paths.stream().map(Path::toString).toList()));
  }

  /** Reads patches that are already in memory; {@code name} stands for them in messages. */
  public static Series parse(String name, byte[] content) {
    PatchReader reader = new PatchReader();
    try {
      reader.messages.addAll(
          MailThread.series(reader.split(name, name, new ByteArrayInputStream(content))));
    } catch (IOException e) {
      throw unreadable(name, e);
    }
    return reader.series(name);
  }

  static void checkCount(String origin, int count) {
    if (count > MAX_MESSAGES) {
      throw new UserException(
          "%s: more than the limit of %d mails or commits. Pass only the series under review."
              .formatted(origin, MAX_MESSAGES));
    }
  }

  private void add(Path path) {
    List<Message> found = new ArrayList<>();
    try {
      if (path.toString().equals("-")) {
        found.addAll(split("standard input", "standard input", System.in));
      } else {
        List<Path> files = Files.isDirectory(path) ? PatchFolder.list(path) : List.of(path);
        checkCount(path.toString(), files.size());
        for (Path file : files) {
          try (InputStream in = Files.newInputStream(file)) {
            found.addAll(split(file.toString(), file.getFileName().toString(), in));
          }
          checkCount(path.toString(), messages.size() + found.size());
        }
      }
    } catch (NoSuchFileException e) {
      throw new UserException("the patch file " + e.getFile() + " does not exist.", e);
    } catch (IOException e) {
      throw unreadable(path.toString(), e);
    }
    // Quilt's list is the order, whatever numbers the patches once had.
    boolean ordered = Files.isRegularFile(path.resolve("series"));
    messages.addAll(ordered ? found : MailThread.series(found));
  }

  private List<Message> split(String origin, String name, InputStream in) throws IOException {
    String text = RawText.read(origin, in, Math.max(bytesLeft, 0));
    bytesLeft -= text.length();
    int lines = RawText.newlines(text);
    spendLines(origin, lines);
    List<Message> found = MessageSplitter.split(origin, name, text);
    // An encoded body can hold more lines than its mail.
    int decoded = found.stream().mapToInt(message -> RawText.newlines(message.body())).sum();
    spendLines(origin, Math.max(0, decoded - lines));
    return found;
  }

  private void spendLines(String origin, int lines) {
    linesLeft -= lines;
    if (linesLeft < 0) {
      throw new UserException(
          "%s: more than the limit of %d lines. Pass only the series under review."
              .formatted(origin, MAX_LINES));
    }
  }

  private Series series(String origin) {
    List<Patch> patches = new ArrayList<>();
    Message first = null;
    for (Message message : messages) {
      byte[] diff = DiffNormaliser.normalise(message);
      boolean cover = Subject.parse(message.subject()).index() == 0;
      // A cover letter may show the difference from the last version, which is not to be applied.
      List<FileChange> files = cover ? List.of() : DiffParser.parse(message.origin(), diff);
      if (!files.isEmpty()) {
        patches.add(
            new Patch(message.subject(), message.author(), message.messageId(), diff, files));
      }
      if (first == null && (cover || !files.isEmpty())) {
        first = message;
      }
    }
    if (first == null || patches.isEmpty()) {
      throw new UserException(
          origin
              + ": the patch has no hunks. Pass the output of git diff, git format-patch or diff -u,"
              + " or an mbox or folder of them.");
    }
    Series series =
        new Series(patches, first.subject(), first.author(), first.messageId(), baseCommit());
    // A series that is too much to follow is refused now, not after its kernels are built.
    LineTracker.follow(series.changes());
    return series;
  }

  private Optional<String> baseCommit() {
    return messages.stream()
        .flatMap(message -> BASE_COMMIT.matcher(message.body()).results())
        .map(match -> match.group(1))
        .findFirst();
  }

  private static UserException unreadable(String name, IOException e) {
    return new UserException("cannot read the patch " + name + ": " + e, e);
  }
}
