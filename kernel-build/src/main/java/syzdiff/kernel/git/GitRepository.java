package syzdiff.kernel.git;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import syzdiff.kernel.cache.Shelf;
import syzdiff.patchfocus.series.Patch;
import syzdiff.patchfocus.series.PatchReader;
import syzdiff.patchfocus.series.Series;
import syzdiff.patchfocus.series.Trailers;
import syzdiff.prog.api.Internal;
import syzdiff.prog.error.UserException;

/** A user's repository. Its refs, its index and its work tree are never changed. */
public final class GitRepository implements AutoCloseable {
  /** More commits than this are a mistyped range, not a series. */
  private static final int MAX_COMMITS = 1000;

  /** A commit, by its full id. */
  public record Commit(String id, String subject) {}

  /** A range as patches, and the commit that they apply to. */
  public record Range(Commit base, Series series) {}

  private record LogEntry(String id, List<String> parents, String author, String subject) {}

  private final Path path;
  private final GitCommand git;

  private GitRepository(Path path) {
    this.path = path;
    this.git = new GitCommand(path);
  }

  /** Whether this very folder is a work tree or a bare repository. */
  public static boolean isAt(Path folder) {
    return Files.exists(folder.resolve(".git"))
        || (Files.isDirectory(folder.resolve("objects")) && Files.exists(folder.resolve("HEAD")));
  }

  /** The top of the work tree that holds this folder, if one does. */
  @Internal
  public static Optional<Path> topAbove(Path folder) {
    return Stream.iterate(folder.toAbsolutePath().normalize(), Objects::nonNull, Path::getParent)
        .filter(each -> Files.exists(each.resolve(".git")))
        .findFirst();
  }

  public static GitRepository open(Path folder) {
    if (!isAt(folder)) {
      throw new UserException(
          folder + " is not a git repository. Pass the top of one, or give the patches as files.");
    }
    GitRepository repository = new GitRepository(folder);
    repository.git.check("rev-parse", "--git-dir");
    return repository;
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
    if (revision.startsWith("-")) {
      return Optional.empty();
    }
    GitCommand.Output id = git.run("rev-parse", "--quiet", "--verify", revision + "^{commit}");
    if (id.status() != 0) {
      return Optional.empty();
    }
    LogEntry entry = log(1, id.text()).getFirst();
    return Optional.of(new Commit(entry.id(), entry.subject()));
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
    List<LogEntry> commits = line(range, end(ends[0]), end(ends[1]));
    List<Patch> patches = patches(commits);
    if (patches.isEmpty()) {
      throw new UserException(range + " changes nothing. Write the older commit first.");
    }
    return new Range(commit(commits.getFirst().parents().getFirst()), Series.of(patches));
  }

  /**
   * The commits that the current branch has and its upstream lacks, and then the uncommitted
   * changes as one more patch. The series' notices say what was taken.
   */
  @Internal
  public Range branch() {
    Commit head = commit("HEAD");
    Optional<Commit> upstream = find("@{upstream}");
    List<LogEntry> commits = line("The branch", upstream.orElse(head), head);
    List<Patch> patches = new ArrayList<>(patches(commits));
    List<String> notices = new ArrayList<>();
    if (!patches.isEmpty()) {
      notices.add(
          "Took %d commit%s that the branch's upstream lacks."
              .formatted(patches.size(), patches.size() == 1 ? "" : "s"));
    }
    if (git.check("rev-parse", "--is-inside-work-tree").text().equals("true")) {
      WorkTree tree = new WorkTree(git);
      patch(WorkTree.SUBJECT, user(), "", tree.diff())
          .ifPresent(patch -> {
            patches.add(patch);
            notices.add("Took the uncommitted changes.");
          });
      if (!tree.untracked().isEmpty()) {
        notices.add("Took files that git does not track: " + String.join(", ", tree.untracked()));
      }
    }
    String advice = "Name the commits with -range, or set an upstream with git branch -u.";
    if (patches.isEmpty()) {
      throw new UserException(
          "nothing to review in %s: no change is uncommitted, and the branch has no %s. %s"
              .formatted(
                  path,
                  upstream.isEmpty() ? "upstream" : "commit that its upstream lacks",
                  advice));
    }
    if (upstream.isEmpty()) {
      notices.add("The branch has no upstream, so none of its commits is reviewed. " + advice);
    }
    Patch first = patches.getFirst();
    return new Range(
        commits.isEmpty() ? head : commit(commits.getFirst().parents().getFirst()),
        new Series(
            patches, first.subject(), first.author(), "", Optional.empty(), notices, List.of()));
  }

  private String user() {
    String email = git.run("config", "user.email").text();
    return email.isEmpty() ? "" : git.run("config", "user.name").text() + " <" + email + ">";
  }

  private Commit end(String revision) {
    return commit(revision.isEmpty() ? "HEAD" : revision);
  }

  /** Oldest first. */
  private List<LogEntry> line(String name, Commit from, Commit to) {
    List<LogEntry> commits = log(MAX_COMMITS + 1, from.id() + ".." + to.id());
    for (int i = 0; i < commits.size(); i++) {
      if (commits.get(i).parents().size() != 1 || i == MAX_COMMITS) {
        throw new UserException(
            "%s must be a line of at most %d commits, with no merge or root; it fails at %s. Rebase it."
                .formatted(name, MAX_COMMITS, commits.get(i).id()));
      }
    }
    return commits.reversed();
  }

  private List<LogEntry> log(int limit, String revisions) {
    String text =
        git.check(
                "rev-list",
                "--topo-order",
                "-" + limit,
                "--format=%x00%H%x00%P%x00%an <%ae>%x00%s",
                revisions,
                "--")
            .text();
    List<LogEntry> entries = new ArrayList<>();
    for (String line : Splitter.on('\n').split(text)) {
      List<String> fields = Splitter.on('\0').splitToList(line);
      // The other lines are headings of rev-list's own.
      if (fields.size() > 1) {
        List<String> parents = Splitter.on(' ').omitEmptyStrings().splitToList(fields.get(2));
        entries.add(new LogEntry(fields.get(1), parents, fields.get(3), fields.get(4)));
      }
    }
    return entries;
  }

  /** Unlike git diff, diff-tree heeds none of the user's tastes in diffs. */
  private List<Patch> patches(List<LogEntry> commits) {
    List<Patch> patches = new ArrayList<>();
    for (LogEntry commit : commits) {
      byte[] diff =
          git.check("diff-tree", "-p", "-M", commit.parents().getFirst(), commit.id(), "--")
              .bytes();
      String message = git.check("rev-list", "-1", "--format=%B", commit.id(), "--").text();
      patch(commit.subject(), commit.author(), message, diff).ifPresent(patches::add);
    }
    return patches;
  }

  private static Optional<Patch> patch(String subject, String author, String message, byte[] diff) {
    if (diff.length == 0) {
      return Optional.empty();
    }
    Patch parsed = PatchReader.parse(subject, diff).patches().getFirst();
    return Optional.of(
        new Patch(
            subject,
            author,
            "",
            parsed.diff(),
            parsed.files(),
            Trailers.behaviourChanges(message),
            List.of()));
  }

  /** Writes a commit's files into an empty folder. */
  public void export(Commit commit, Path folder) throws IOException {
    Path scratch = Files.createTempDirectory("syz-diff-index");
    try {
      Map<String, String> elsewhere =
          Map.of(
              "GIT_DIR", git.check("rev-parse", "--absolute-git-dir").text(),
              "GIT_WORK_TREE", folder.toRealPath().toString(),
              "GIT_INDEX_FILE", scratch.resolve("index").toString());
      // In a partial clone, this fetches all the missing files at once.
      new GitCommand(path, elsewhere)
          .check(
              "-c",
              "core.autocrlf=false",
              "-c",
              "core.sparseCheckout=false",
              "read-tree",
              "--reset",
              "-u",
              "--no-recurse-submodules",
              commit.id());
    } finally {
      Shelf.delete(scratch);
    }
  }

  /** Nothing is held between calls. */
  @Override
  public void close() {}
}
