package syzdiff.cluster.tree;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** A small repository with the branch master, made with git itself. */
public record SampleRepository(Path folder) {
  public static SampleRepository init(Path folder) throws IOException, InterruptedException {
    SampleRepository repository = new SampleRepository(Files.createDirectories(folder));
    repository.git("init", "--quiet", "--initial-branch=master");
    return repository;
  }

  /** Writes one file, and returns the id of the commit. */
  public String commit(String path, String content) throws IOException, InterruptedException {
    Files.createDirectories(folder.resolve(path).getParent());
    Files.writeString(folder.resolve(path), content);
    git("add", "--all");
    git("commit", "--quiet", "--message=change " + path);
    return git("rev-parse", "HEAD").strip();
  }

  public String git(String... arguments) throws IOException, InterruptedException {
    Map<String, String> identity =
        Map.of(
            "GIT_CONFIG_GLOBAL", "/dev/null",
            "GIT_AUTHOR_NAME", "Sender",
            "GIT_AUTHOR_EMAIL", "sender@example.invalid",
            "GIT_COMMITTER_NAME", "Sender",
            "GIT_COMMITTER_EMAIL", "sender@example.invalid");
    return new GitProgram(folder, identity).check(arguments);
  }
}
