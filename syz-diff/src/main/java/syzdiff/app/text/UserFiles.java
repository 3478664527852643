package syzdiff.app.text;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import syzdiff.prog.encoding.SavedText;
import syzdiff.prog.error.UserException;

/** Reads the small text files that users name on the command line, however they were saved. */
public final class UserFiles {
  private static final long MAX_BYTES = 64 << 20;

  private UserFiles() {}

  /**
   * Returns the text with no byte order mark and with Unix line ends.
   *
   * @param what the file's role, for messages
   */
  public static String readText(Path file, String what) {
    byte[] bytes;
    try (InputStream in = Files.newInputStream(file)) {
      bytes = in.readNBytes((int) MAX_BYTES + 1);
    } catch (NoSuchFileException e) {
      throw new UserException(what + ", " + file + ", does not exist", e);
    } catch (IOException e) {
      throw new UserException("cannot read " + what + ", " + file + ": " + e.getMessage(), e);
    }
    if (bytes.length > MAX_BYTES) {
      throw new UserException(what + ", " + file + ", is larger than 64 MiB");
    }
    return SavedText.decode(bytes).replace("\r\n", "\n").replace('\r', '\n');
  }
}
