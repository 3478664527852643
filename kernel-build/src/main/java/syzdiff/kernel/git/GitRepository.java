package syzdiff.kernel.git;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.eclipse.jgit.diff.DiffFormatter;
import org.eclipse.jgit.errors.AmbiguousObjectException;
import org.eclipse.jgit.errors.IncorrectObjectTypeException;
import org.eclipse.jgit.errors.MissingObjectException;
import org.eclipse.jgit.errors.RevisionSyntaxException;
import org.eclipse.jgit.lib.FileMode;
import org.eclipse.jgit.lib.ObjectId;
import org.eclipse.jgit.lib.ObjectLoader;
import org.eclipse.jgit.lib.PersonIdent;
import org.eclipse.jgit.lib.Repository;
import org.eclipse.jgit.revwalk.RevCommit;
import org.eclipse.jgit.revwalk.RevSort;
import org.eclipse.jgit.revwalk.RevWalk;
import org.eclipse.jgit.storage.file.FileRepositoryBuilder;
import org.eclipse.jgit.treewalk.TreeWalk;
import syzdiff.patchfocus.series.Patch;
import syzdiff.patchfocus.series.PatchReader;
import syzdiff.patchfocus.series.Series;
import syzdiff.prog.error.UserException;

/** A user's repository. Only its objects and refs are read: not its index or its work tree. */
public final class GitRepository implements AutoCloseable {
  /** More commits than this are a mistyped range, not a series. */
  private static final int MAX_COMMITS = 1000;

  /** A commit, by its full id. */
  public record Commit(String id, String subject) {}

  /** A range as patches, and the commit that they apply to. */
  public record Range(Commit base, Series series) {}

  private final Path path;
  private final Repository repository;

  private GitRepository(Path path, Repository repository) {
    this.path = path;
    this.repository = repository;
  }

  /** Whether this very folder is a work tree or a bare repository. */
  public static boolean isAt(Path folder) {
    return Files.exists(folder.resolve(".git"))
        || (Files.isDirectory(folder.resolve("objects")) && Files.exists(folder.resolve("HEAD")));
  }

  public static GitRepository open(Path folder) {
    if (!isAt(folder)) {
      throw new UserException(
          folder + " is not a git repository. Pass the top of one, or give the patches as files.");
    }
    try {
      return new GitRepository(
          folder,
          new FileRepositoryBuilder()
              .findGitDir(folder.toAbsolutePath().toFile())
              .setMustExist(true)
              .build());
    } catch (IOException | IllegalArgumentException e) {
      throw new UserException("cannot open the git repository " + folder + ": " + e, e);
    }
  }

  /** The commit that a branch, tag, id or expression such as {@code HEAD~2} names. */
  public Commit commit(String revision) {
    return find(revision)
        .orElseThrow(() ->
            new UserException(
                "%s has no commit \"%s\". Check the name, or fetch it first."
                    .formatted(path, revision)));
  }

  /** As {@link #commit}, but empty if there is none. */
  public Optional<Commit> find(String revision) {
    try (RevWalk walk = new RevWalk(repository)) {
      ObjectId id = repository.resolve(revision);
      return id == null ? Optional.empty() : Optional.of(describe(walk.parseCommit(id)));
    } catch (MissingObjectException
        | IncorrectObjectTypeException
        | AmbiguousObjectException
        | RevisionSyntaxException e) {
      return Optional.empty();
    } catch (IOException e) {
      throw unreadable(e);
    }
  }

  /**
   * The commits of {@code A..B}, oldest first. Either side defaults to HEAD. The base is the parent
   * of the first commit, so A may have moved on since B branched from it.
   */
  public Range range(String range) {
    String[] ends = range.split("\\.\\.", -1);
    if (ends.length != 2 || ends[1].startsWith(".")) {
      throw new UserException(
          "\"" + range + "\" is not a range. Write A..B, such as HEAD~3..HEAD.");
    }
    try (RevWalk walk = new RevWalk(repository)) {
      walk.markUninteresting(walk.parseCommit(end(ends[0])));
      walk.markStart(walk.parseCommit(end(ends[1])));
      walk.sort(RevSort.TOPO);
      List<RevCommit> commits = new ArrayList<>();
      for (RevCommit commit : walk) {
        if (commit.getParentCount() != 1 || commits.size() == MAX_COMMITS) {
          throw new UserException(
              "%s must be a line of at most %d commits, with no merge or root; it fails at %s. Rebase it."
                  .formatted(range, MAX_COMMITS, commit.name()));
        }
        commits.addFirst(commit);
      }
      List<Patch> patches = new ArrayList<>();
      for (RevCommit commit : commits) {
        walk.parseHeaders(commit.getParent(0));
        patch(commit).ifPresent(patches::add);
      }
      if (patches.isEmpty()) {
        throw new UserException(range + " changes nothing. Write the older commit first.");
      }
      return new Range(commit(commits.getFirst().getParent(0).name()), Series.of(patches));
    } catch (IOException e) {
      throw unreadable(e);
    }
  }

  private ObjectId end(String revision) {
    return ObjectId.fromString(commit(revision.isEmpty() ? "HEAD" : revision).id());
  }

  private Optional<Patch> patch(RevCommit commit) throws IOException {
    ByteArrayOutputStream diff = new ByteArrayOutputStream();
    try (DiffFormatter formatter = new DiffFormatter(diff)) {
      formatter.setRepository(repository);
      // The repository's settings may ask for other prefixes.
      formatter.setOldPrefix("a/");
      formatter.setNewPrefix("b/");
      formatter.setDetectRenames(true);
      formatter.format(commit.getParent(0).getTree(), commit.getTree());
    }
    if (diff.size() == 0) {
      return Optional.empty();
    }
    Patch parsed = PatchReader.parse(commit.name(), diff.toByteArray()).patches().getFirst();
    PersonIdent author = commit.getAuthorIdent();
    return Optional.of(
        new Patch(
            commit.getShortMessage(),
            author.getName() + " <" + author.getEmailAddress() + ">",
            "",
            parsed.diff(),
            parsed.files()));
  }

  /** Writes a commit's files into an empty folder. */
  public void export(Commit commit, Path folder) throws IOException {
    Path root = folder.toRealPath();
    try (RevWalk walk = new RevWalk(repository);
        TreeWalk files = new TreeWalk(repository)) {
      files.addTree(walk.parseCommit(ObjectId.fromString(commit.id())).getTree());
      while (files.next()) {
        Path file = root.resolve(files.getPathString());
        // Git's objects can name "..", or one name twice, first as a link.
        if (!file.equals(file.normalize())
            || files.getNameString().contains("/")
            || !file.startsWith(root)
            || !Files.isDirectory(
                Objects.requireNonNull(file.getParent()), LinkOption.NOFOLLOW_LINKS)) {
          throw new UserException(commit.id() + " has a path that leaves the tree: " + file);
        }
        if (files.isSubtree()) {
          Files.createDirectory(file);
          files.enterSubtree();
        } else if (!FileMode.GITLINK.equals(files.getRawMode(0))) {
          write(files.getObjectReader().open(files.getObjectId(0)), files.getRawMode(0), file);
        }
      }
    }
  }

  private static void write(ObjectLoader blob, int mode, Path file) throws IOException {
    if (FileMode.SYMLINK.equals(mode)) {
      Files.createSymbolicLink(file, Path.of(new String(blob.getBytes(), StandardCharsets.UTF_8)));
      return;
    }
    try (OutputStream out = Files.newOutputStream(file, StandardOpenOption.CREATE_NEW)) {
      blob.copyTo(out);
    }
    if (FileMode.EXECUTABLE_FILE.equals(mode)) {
      Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwxr-xr-x"));
    }
  }

  private static Commit describe(RevCommit commit) {
    return new Commit(commit.name(), commit.getShortMessage());
  }

  private UserException unreadable(IOException e) {
    return new UserException("cannot read the git repository " + path + ": " + e, e);
  }

  @Override
  public void close() {
    repository.close();
  }
}
