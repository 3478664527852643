package syzdiff.cluster.tree;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.hash.Hashing;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import syzdiff.prog.api.Internal;
import syzdiff.prog.error.UserException;

/**
 * A branch that series are written for.
 *
 * @param remote a URL, a path, or the name of a remote
 */
@Internal
public record RemoteTree(String remote, String branch) {
  private static final String DEFAULT_BRANCH = "HEAD";
  private static final Pattern FORM = Pattern.compile("([^-#][^#]*)(?:#(\\w[\\w./+-]*))?");
  private static final Pattern TAGS = Pattern.compile("\\s*(?:\\[[^\\]]*\\]\\s*)+");

  /** Reads {@code URL} or {@code URL#BRANCH}. */
  public static RemoteTree parse(String text) {
    Matcher form = FORM.matcher(text);
    if (!form.matches()) {
      throw new UserException("-tree is URL or URL#BRANCH, not \"" + text + "\"");
    }
    return new RemoteTree(form.group(1), form.group(2) == null ? DEFAULT_BRANCH : form.group(2));
  }

  /** As in {@code net-next/main}. It may be published, so it has no host and no password. */
  String name() {
    return branch.equals(DEFAULT_BRANCH) ? repositoryName() : repositoryName() + "/" + branch;
  }

  private String repositoryName() {
    return remote.replaceFirst("/*(\\.git)?/*$", "").replaceFirst(".*[/:@]", "");
  }

  /** Whether a subject asks for it, as {@code [PATCH net-next v2]} does. */
  boolean isNamedIn(String subject) {
    Matcher tags = TAGS.matcher(subject);
    List<String> words =
        Splitter.onPattern("[\\[\\]\\s,/]").splitToList(tags.lookingAt() ? tags.group() : "");
    return words.contains(repositoryName()) || words.contains(branch);
  }

  /** Where its tip is kept, away from the user's branches. */
  String ref() {
    return "refs/syz-diff/trees/" + Hashing.sha256().hashString(remote + "#" + branch, UTF_8);
  }
}
