package syzdiff.patchfocus.series;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.eclipse.jgit.util.QuotedString;
import org.jspecify.annotations.Nullable;

/** Turns the file names in a diff's header into paths inside the kernel tree. */
final class DiffPaths {
  private static final Set<String> TOP_LEVEL =
      Set.of(
          "Documentation",
          "LICENSES",
          "arch",
          "block",
          "certs",
          "crypto",
          "drivers",
          "fs",
          "include",
          "init",
          "io_uring",
          "ipc",
          "kernel",
          "lib",
          "mm",
          "net",
          "rust",
          "samples",
          "scripts",
          "security",
          "sound",
          "tools",
          "usr",
          "virt");
  private static final Pattern TIME_STAMP = Pattern.compile(" \\d{4}-\\d\\d-\\d\\d \\d\\d:\\d\\d");
  private static final Pattern EPOCH = Pattern.compile("\\s(1970-01-01|1969-12-31) ");

  /** PATH_MAX. */
  static final int MAX_LENGTH = 4096;

  private static final Splitter SLASH = Splitter.on('/').omitEmptyStrings();

  private DiffPaths() {}

  /** The name on a {@code ---} or {@code +++} line, or null for a file that does not exist. */
  static @Nullable String name(String field) {
    int tab = field.indexOf('\t');
    Matcher stamp = TIME_STAMP.matcher(field);
    String name =
        unquote(field.substring(0, tab >= 0 ? tab : stamp.find() ? stamp.start() : field.length()));
    return name.equals("/dev/null") ? null : name;
  }

  /** {@code diff -N} dates an absent file at the epoch. */
  static boolean datedAtEpoch(String field) {
    return EPOCH.matcher(field).find();
  }

  static String unquote(String field) {
    String name = field.strip();
    if (name.length() < 2 || !name.startsWith("\"") || !name.endsWith("\"")) {
      return RawText.decode(name);
    }
    byte[] bytes = name.getBytes(ISO_8859_1);
    return QuotedString.GIT_PATH.dequote(bytes, 0, bytes.length);
  }

  static String quote(String path) {
    return QuotedString.GIT_PATH.quote(path);
  }

  /** The path that both halves of {@code diff --git X Y} name, when the file keeps its name. */
  static String ofGitLine(String names) {
    int split = names.length() / 2;
    if (!names.startsWith(" ", split)) {
      split = names.indexOf(' ');
    }
    String left = unquote(names.substring(0, Math.max(split, 0)));
    String right = unquote(names.substring(split + 1));
    return left.equals(right) ? right : right.substring(right.indexOf('/') + 1);
  }

  /** The path of a plain diff, whose two names may start with any folders. */
  static String ofPlainNames(@Nullable String oldName, @Nullable String newName) {
    List<String> parts =
        SLASH.splitToList(newName != null ? newName : Objects.requireNonNull(oldName));
    List<String> other = oldName == null ? parts : SLASH.splitToList(oldName);
    if (parts.isEmpty() || other.isEmpty()) {
      return "";
    }
    if (parts.getLast().startsWith(other.getLast() + ".")) {
      return ofPlainNames(oldName, oldName); // diff -u pipe.c pipe.c.new
    }
    int shared = 1;
    while (shared < Math.min(parts.size(), other.size())
        && parts.get(parts.size() - 1 - shared).equals(other.get(other.size() - 1 - shared))) {
      shared++;
    }
    int start = other.size() == 1 && parts.size() > 2 ? 0 : parts.size() - shared;
    boolean absolute = Objects.requireNonNullElse(newName, oldName).startsWith("/");
    for (int i = Math.max(start, absolute ? 1 : 0); i < parts.size() - 1; i++) {
      if (parts.get(i).equals("..")) {
        break;
      }
      if (TOP_LEVEL.contains(parts.get(i))) {
        return String.join("/", parts.subList(i, parts.size()));
      }
    }
    if (start == 0 && parts.size() > 1 && Set.of("a", "b", ".").contains(parts.getFirst())) {
      start = 1;
    }
    return (absolute && start == 0 ? "/" : "")
        + String.join("/", parts.subList(start, parts.size()));
  }

  static boolean staysInTree(String path) {
    return !path.isEmpty()
        && !path.startsWith("/")
        && CharMatcher.javaIsoControl().matchesNoneOf(path)
        && SLASH.splitToStream(path).noneMatch(p -> p.equals("..") || p.equalsIgnoreCase(".git"));
  }
}
