package syzdiff.cluster.storage;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import syzdiff.app.store.AtomicFiles;
import syzdiff.prog.error.UserException;

/** A folder that every machine has mounted. */
final class FolderStorage implements Storage {
  private final Path root;

  FolderStorage(Path root) {
    this.root = root.toAbsolutePath().normalize();
    checkRoot();
  }

  /** It is never made here: a share that is not mounted must not pass for an empty one. */
  private void checkRoot() {
    if (!Files.isDirectory(root)) {
      throw new UserException("the storage " + root + " is no folder. Make it, or mount it.");
    }
  }

  private Path path(String key) {
    checkRoot();
    return root.resolve(Keys.checked(key));
  }

  @Override
  public void put(String key, byte[] content) {
    try {
      AtomicFiles.write(path(key), content);
    } catch (IOException e) {
      throw new UserException("cannot write " + locate(key) + ": " + e.getCause(), e);
    }
  }

  @Override
  public Optional<byte[]> get(String key) {
    try {
      return Optional.of(Files.readAllBytes(path(key)));
    } catch (NoSuchFileException absent) {
      return Optional.empty();
    } catch (IOException e) {
      throw new UserException("cannot read " + locate(key) + ": " + e, e);
    }
  }

  @Override
  public List<String> list(String folder, int limit) {
    return Keys.below(path(folder)).stream().limit(limit).toList();
  }

  @Override
  public String locate(String key) {
    return root.resolve(key).toString();
  }
}
