package syzdiff.patchfocus.series;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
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

  /** git format-patch -v2 writes such files beside those of the version before. */
  private static final Pattern REROLLED = Pattern.compile("v\\d+-\\d{4}-");

  private int bytesLeft = MAX_BYTES;
  private int linesLeft = MAX_LINES;
  private int messageCount;
  private final Selection selection = new Selection();

  private PatchReader() {}

  /** Each path is a file, a folder, or {@code -} for standard input. */
  public static Series read(List<Path> paths) {
    PatchReader reader = new PatchReader();
    for (Path path : paths) {
      reader.add(path);
    }
    return reader.selection.series(String.join(", ", paths.stream().map(Path::toString).toList()));
  }

  /** Reads patches that are already in memory; {@code name} stands for them in messages. */
  public static Series parse(String name, byte[] content) {
    PatchReader reader = new PatchReader();
    try {
      MailThread.choose(
          reader.split(name, name, new ByteArrayInputStream(content), false), reader.selection);
    } catch (IOException e) {
      throw unreadable(name, e);
    }
    return reader.selection.series(name);
  }

  static void checkCount(String origin, int count) {
    if (count > MAX_MESSAGES) {
      throw new UserException(
          "%s: more than the limit of %d mails or commits. Pass only the series under review."
              .formatted(origin, MAX_MESSAGES));
    }
  }

  private void add(Path path) {
    try {
      if (path.toString().equals("-")) {
        MailThread.choose(split("standard input", "standard input", System.in, false), selection);
      } else if (Files.isDirectory(path)) {
        addFolder(path);
      } else {
        MailThread.choose(split(path, false), selection);
      }
    } catch (NoSuchFileException e) {
      throw new UserException("the patch file " + e.getFile() + " does not exist.", e);
    } catch (IOException e) {
      throw unreadable(path.toString(), e);
    }
  }

  private void addFolder(Path path) throws IOException {
    PatchFolder folder = PatchFolder.of(path);
    checkCount(path.toString(), folder.files().size());
    List<SavedMail> mails = new ArrayList<>();
    for (Path file : folder.files()) {
      mails.addAll(split(file, folder.kind() != PatchFolder.Kind.MAILDIR));
    }
    selection.skipFiles(folder.skipped());
    switch (folder.kind()) {
      case QUILT -> selection.takeListed(mails, QuiltList.read(path));
      case MAILDIR -> MailThread.choose(Threads.asSent(mails), selection);
      case FILES -> MailThread.choose(mails, selection);
    }
  }

  private List<SavedMail> split(Path file, boolean chosen) throws IOException {
    String name = String.valueOf(file.getFileName());
    try (InputStream in = Files.newInputStream(file)) {
      return split(file.toString(), name, in, chosen && !REROLLED.matcher(name).lookingAt());
    }
  }

  private List<SavedMail> split(String origin, String name, InputStream in, boolean chosen)
      throws IOException {
    String text = RawText.read(origin, in, Math.max(bytesLeft, 0));
    bytesLeft -= text.length();
    int lines = RawText.newlines(text);
    spendLines(origin, lines);
    List<Message> found = MessageSplitter.split(origin, name, text);
    // An encoded body can hold more lines than its mail.
    int decoded = found.stream().mapToInt(message -> RawText.newlines(message.body())).sum();
    spendLines(origin, Math.max(0, decoded - lines));
    messageCount += found.size();
    checkCount(origin, messageCount);
    return found.stream().map(each -> new SavedMail(each, chosen && found.size() == 1)).toList();
  }

  private void spendLines(String origin, int lines) {
    linesLeft -= lines;
    if (linesLeft < 0) {
      throw new UserException(
          "%s: more than the limit of %d lines. Pass only the series under review."
              .formatted(origin, MAX_LINES));
    }
  }

  private static UserException unreadable(String name, IOException e) {
    return new UserException("cannot read the patch " + name + ": " + e, e);
  }
}
