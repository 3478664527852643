package syzdiff.cluster.storage;

import com.google.common.base.Preconditions;
import com.google.common.base.Splitter;
import com.google.common.io.MoreFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import syzdiff.prog.error.UserException;

/** Keys are relative paths of plain names, so none can lead out of the folder that it is put in. */
public final class Keys {
  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]{0,99}");

  private Keys() {}

  /** Whether this can be one step of a key. */
  public static boolean isName(String text) {
    return NAME.matcher(text).matches();
  }

  static boolean isKey(String text) {
    return Splitter.on('/').splitToStream(text).allMatch(Keys::isName);
  }

  static String checked(String key) {
    Preconditions.checkArgument(isKey(key), "not a key: %s", key);
    return key;
  }

  /** The sorted keys of the regular files below a local folder. */
  static List<String> below(Path folder) {
    List<String> keys = new ArrayList<>();
    try {
      collect(folder, "", keys);
    } catch (IOException e) {
      throw new UserException("cannot list " + folder + ": " + e, e);
    }
    return keys.stream().sorted().toList();
  }

  /** Not {@link Files#walk}, which fails when another writer renames its temporary file. */
  private static void collect(Path folder, String prefix, List<String> keys) throws IOException {
    List<Path> entries;
    try {
      entries = MoreFiles.listFiles(folder);
    } catch (NoSuchFileException absent) {
      return;
    }
    for (Path entry : entries) {
      String name = entry.getFileName().toString();
      if (!isName(name)) {
        continue;
      }
      if (Files.isRegularFile(entry, LinkOption.NOFOLLOW_LINKS)) {
        keys.add(prefix + name);
      } else if (Files.isDirectory(entry, LinkOption.NOFOLLOW_LINKS)) {
        collect(entry, prefix + name + "/", keys);
      }
    }
  }
}
