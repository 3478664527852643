package syzdiff.patchfocus.guards;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import syzdiff.patchfocus.series.ChangedLine;
import syzdiff.patchfocus.source.BracedDefinition;
import syzdiff.patchfocus.source.CFile;
import syzdiff.patchfocus.source.SourceTree;
import syzdiff.prog.api.Internal;

/**
 * Finds the limits that a series removes from sysctl tables and netlink policies. Common code
 * enforces them, so its coverage says nothing about any one entry.
 */
@Internal
public final class TableLimits {
  private static final Pattern SYSCTL_TABLE = Pattern.compile("\\bstruct\\s++ctl_table\\b");
  private static final Pattern POLICY = Pattern.compile("\\bstruct\\s++nla_policy\\b");
  private static final Pattern SYSCTL_LIMIT = Pattern.compile("\\.extra[12]\\s*+=|_minmax\\b");
  private static final Pattern POLICY_LIMIT = Pattern.compile("\\bNLA_\\w++|\\.(len|min|max)\\b");
  private static final Pattern ATTRIBUTE = Pattern.compile("\\[\\s*+(\\w++)\\s*+]");
  private static final Pattern PLAIN_TYPE =
      Pattern.compile("(\\[\\w++])=\\{\\.type=(NLA_\\w++),?},?");

  private TableLimits() {}

  /**
   * @param removed the changed lines of base
   * @param added those of the patched source
   */
  public static List<ChangedCheck> lost(
      Map<String, List<ChangedLine>> removed,
      SourceTree base,
      Map<String, List<ChangedLine>> added,
      SourceTree patched) {
    List<String> addedText =
        added.values().stream()
            .flatMap(List::stream)
            .filter(ChangedLine::added)
            .map(line -> Formula.compact(line.text()))
            .toList();
    List<ChangedCheck> lost = new ArrayList<>();
    removed.forEach((path, lines) -> {
      List<Integer> numbers =
          lines.stream().filter(ChangedLine::added).map(ChangedLine::line).toList();
      for (int line : path.endsWith(".c") ? numbers : List.<Integer>of()) {
        CFile file = base.file(path);
        file.declarationAt(line)
            .flatMap(table -> limitAt(table, file, line, numbers, patched.text(path)))
            .filter(what -> !isRepeated(Formula.compact(file.code(line)), addedText))
            .ifPresent(what -> lost.add(new ChangedCheck.Branchless(path, line, what)));
      }
    });
    return lost;
  }

  /** A limit that goes together with its whole entry leaves nothing unguarded. */
  private static Optional<String> limitAt(
      BracedDefinition table, CFile file, int line, List<Integer> removed, String patchedText) {
    String code = file.code(line);
    if (SYSCTL_TABLE.matcher(table.head()).find() && SYSCTL_LIMIT.matcher(code).find()) {
      int name = line;
      while (name > table.first() && !file.code(name).contains(".procname")) {
        name--;
      }
      return removed.contains(name) ? Optional.empty() : Optional.of("a limit in a sysctl table");
    }
    if (POLICY.matcher(table.head()).find() && POLICY_LIMIT.matcher(code).find()) {
      Matcher attribute = ATTRIBUTE.matcher(code);
      return removed.contains(table.first())
              || (attribute.find() && !patchedText.contains(attribute.group(1)))
          ? Optional.empty()
          : Optional.of("a limit in a netlink policy");
    }
    return Optional.empty();
  }

  /** An entry that only gave a type is repeated by any that gives the attribute the same type. */
  private static boolean isRepeated(String code, List<String> added) {
    Matcher plain = PLAIN_TYPE.matcher(code);
    String bare = code.replaceFirst(",$", "");
    return added.stream()
        .anyMatch(text ->
            plain.matches()
                ? text.startsWith(plain.group(1)) && text.contains(plain.group(2))
                : text.equals(bare) || text.startsWith(bare + ","));
  }
}
