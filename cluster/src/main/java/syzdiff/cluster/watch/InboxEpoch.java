package syzdiff.cluster.watch;

import com.google.common.io.MoreFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.eclipse.jgit.errors.MissingObjectException;
import org.eclipse.jgit.lib.ObjectId;
import org.eclipse.jgit.lib.ObjectLoader;
import org.eclipse.jgit.lib.Repository;
import org.eclipse.jgit.revwalk.RevCommit;
import org.eclipse.jgit.revwalk.RevWalk;
import org.eclipse.jgit.storage.file.FileRepositoryBuilder;
import org.eclipse.jgit.treewalk.EmptyTreeIterator;
import org.eclipse.jgit.treewalk.TreeWalk;
import org.eclipse.jgit.treewalk.filter.TreeFilter;
import syzdiff.kernel.git.GitRepository;
import syzdiff.prog.error.UserException;

/**
 * One git repository of a public-inbox archive. Each commit adds or removes one mail. In format 2
 * an added mail is the file {@code m} and a removed one is {@code d}; in format 1 each mail has a
 * path of its own.
 */
final class InboxEpoch implements AutoCloseable {
  /** Lists refuse far smaller mails. */
  private static final int MAX_MAIL_BYTES = 16 << 20;

  private final Repository repository;

  /** The last commit that was read, and the latest time of any, in seconds since 1970. */
  record Position(String commit, long seconds) {}

  /** A mail that was added or, as spam is, removed. */
  record Delivery(String blob, boolean removed) {}

  /** The deliveries after a position, oldest first, and the position after them. */
  record News(List<Delivery> deliveries, Position position) {}

  InboxEpoch(Path folder) throws IOException {
    repository =
        new FileRepositoryBuilder()
            .findGitDir(folder.toAbsolutePath().toFile())
            .setMustExist(true)
            .build();
  }

  /** The repositories of an archive, oldest first. */
  static List<Path> in(Path inbox) throws IOException {
    if (GitRepository.isAt(inbox)) {
      return List.of(inbox);
    }
    List<Path> epochs = new ArrayList<>();
    if (Files.isDirectory(inbox.resolve("git"))) {
      epochs.addAll(MoreFiles.listFiles(inbox.resolve("git")));
    }
    epochs.removeIf(each ->
        !each.getFileName().toString().matches("\\d{1,6}\\.git") || !GitRepository.isAt(each));
    if (epochs.isEmpty()) {
      throw new UserException(
          "-inbox %s is no public-inbox archive: it is no git repository, and has no git/N.git"
              .formatted(inbox));
    }
    epochs.sort(
        Comparator.comparing(each -> Integer.parseInt(MoreFiles.getNameWithoutExtension(each))));
    return epochs;
  }

  /**
   * An archive that has purged a mail has rewritten its history, and the position is then found by
   * its time. The mails of that second are read again.
   *
   * @param start for an epoch that has no position yet
   */
  Optional<News> after(Optional<Position> position, Instant start) throws IOException {
    ObjectId head = repository.resolve("refs/heads/master");
    if (head == null) {
      return Optional.empty();
    }
    try (RevWalk walk = new RevWalk(repository)) {
      walk.setRetainBody(false);
      RevCommit tip = walk.parseCommit(head);
      long latest = position.map(Position::seconds).orElse(start.getEpochSecond());
      Optional<RevCommit> last =
          position.isPresent() ? ancestor(walk, position.get(), tip) : Optional.empty();
      long earliest = last.isPresent() ? Long.MIN_VALUE : latest;
      List<Delivery> deliveries = new ArrayList<>();
      RevCommit commit = tip;
      while (!commit.equals(last.orElse(null)) && commit.getCommitTime() >= earliest) {
        latest = Math.max(latest, commit.getCommitTime());
        Optional<RevCommit> parent =
            commit.getParentCount() == 0
                ? Optional.empty()
                : Optional.of(walk.parseCommit(commit.getParent(0)));
        deliveries.addAll(deliveries(parent, commit));
        if (parent.isEmpty()) {
          break;
        }
        commit = parent.get();
      }
      return Optional.of(new News(deliveries.reversed(), new Position(head.name(), latest)));
    }
  }

  private static Optional<RevCommit> ancestor(RevWalk walk, Position position, RevCommit tip)
      throws IOException {
    try {
      RevCommit commit = walk.parseCommit(ObjectId.fromString(position.commit()));
      return walk.isMergedInto(commit, tip) ? Optional.of(commit) : Optional.empty();
    } catch (MissingObjectException purged) {
      return Optional.empty();
    }
  }

  private List<Delivery> deliveries(Optional<RevCommit> parent, RevCommit commit)
      throws IOException {
    List<Delivery> deliveries = new ArrayList<>();
    try (TreeWalk files = new TreeWalk(repository)) {
      if (parent.isPresent()) {
        files.addTree(parent.get().getTree());
      } else {
        files.addTree(new EmptyTreeIterator());
      }
      files.addTree(commit.getTree());
      files.setRecursive(true);
      files.setFilter(TreeFilter.ANY_DIFF);
      while (files.next()) {
        boolean present = files.getRawMode(1) != 0;
        if (present) {
          deliveries.add(
              new Delivery(files.getObjectId(1).name(), files.getPathString().equals("d")));
        } else if (files.getDepth() > 0) {
          deliveries.add(new Delivery(files.getObjectId(0).name(), true));
        }
      }
    }
    return deliveries;
  }

  /** Empty if the mail has been purged, or is too large to be a patch. */
  Optional<byte[]> mail(String blob) throws IOException {
    try {
      ObjectLoader loader = repository.open(ObjectId.fromString(blob));
      return loader.getSize() > MAX_MAIL_BYTES
          ? Optional.empty()
          : Optional.of(loader.getBytes(MAX_MAIL_BYTES));
    } catch (MissingObjectException purged) {
      return Optional.empty();
    }
  }

  @Override
  public void close() {
    repository.close();
  }
}
