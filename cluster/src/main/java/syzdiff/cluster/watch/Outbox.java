package syzdiff.cluster.watch;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import com.google.common.base.Ascii;
import com.google.common.io.MoreFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import syzdiff.app.store.AtomicFiles;
import syzdiff.prog.api.Internal;
import syzdiff.prog.error.UserException;

/**
 * A watcher's mail, as one file for each job. Its folder says where it stands, and it moves by
 * being renamed, so a person can approve it while the watcher runs.
 */
@Internal
public final class Outbox {
  private final Path root;

  /** The folders. */
  enum Stage {
    HELD,
    APPROVED,
    SENDING,
    SENT,
    REJECTED
  }

  /**
   * @param state the folder of a {@link WatchState}
   */
  public Outbox(Path state) {
    this.root = state.resolve("mail");
  }

  /** The files of the mails that wait for approval. */
  public List<Path> held() throws IOException {
    return jobs(Stage.HELD).stream().map(job -> file(Stage.HELD, job)).toList();
  }

  public void approve(String job) throws IOException {
    release(job, Stage.APPROVED);
  }

  public void reject(String job) throws IOException {
    release(job, Stage.REJECTED);
  }

  private void release(String job, Stage next) throws IOException {
    try {
      move(job, Stage.HELD, next);
    } catch (NoSuchFileException e) {
      throw new UserException("no mail of job " + job + " is held in " + root, e);
    }
  }

  /** Returns false if the job has a mail already, as it has for a series that is sent again. */
  boolean add(String job, byte[] mail, Stage stage) throws IOException {
    // In the order in which a mail moves, so that one that is being approved is not missed.
    if (Arrays.stream(Stage.values()).anyMatch(each -> Files.exists(file(each, job)))) {
      return false;
    }
    AtomicFiles.write(file(stage, job), mail);
    return true;
  }

  List<String> jobs(Stage stage) throws IOException {
    if (!Files.isDirectory(folder(stage))) {
      return List.of();
    }
    return MoreFiles.listFiles(folder(stage)).stream()
        .filter(file -> MoreFiles.getFileExtension(file).equals("eml"))
        .map(MoreFiles::getNameWithoutExtension)
        .sorted()
        .toList();
  }

  void move(String job, Stage from, Stage to) throws IOException {
    Files.createDirectories(folder(to));
    Files.move(file(from, job), file(to, job), ATOMIC_MOVE);
  }

  Path file(Stage stage, String job) {
    return folder(stage).resolve(job + ".eml");
  }

  private Path folder(Stage stage) {
    return root.resolve(Ascii.toLowerCase(stage.name()));
  }
}
