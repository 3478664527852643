package syzdiff.cluster.storage;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import syzdiff.app.store.AtomicFiles;
import syzdiff.prog.error.UserException;

/**
 * What all machines of a cluster share. A write replaces an object in one step. Every failure is a
 * {@link UserException} that names the place.
 */
public interface Storage {
  void put(String key, byte[] content);

  Optional<byte[]> get(String key);

  /** The first keys below a folder, at any depth, in order and without the folder's name. */
  List<String> list(String folder, int limit);

  default List<String> list(String folder) {
    return list(folder, Integer.MAX_VALUE);
  }

  /** The path or URL of a key, for people. */
  String locate(String key);

  /** Opens a folder, or a bucket given as {@code https://host/bucket/prefix}. */
  static Storage open(String place, Map<String, String> environment) {
    return place.contains("://")
        ? S3Storage.open(place, environment)
        : new FolderStorage(Path.of(place));
  }

  /** Stores the files of a local folder, if it exists. Links and hidden files are left out. */
  default void upload(Path local, String folder) {
    for (String name : Keys.below(local)) {
      try {
        put(folder + "/" + name, Files.readAllBytes(local.resolve(name)));
      } catch (IOException e) {
        throw new UserException("cannot read " + local.resolve(name) + ": " + e, e);
      }
    }
  }

  default void download(String folder, Path local) {
    for (String name : list(folder)) {
      Optional<byte[]> content = get(folder + "/" + name);
      if (content.isPresent()) {
        try {
          AtomicFiles.write(local.resolve(name), content.get());
        } catch (IOException e) {
          throw new UserException(String.valueOf(e.getMessage()), e);
        }
      }
    }
  }
}
