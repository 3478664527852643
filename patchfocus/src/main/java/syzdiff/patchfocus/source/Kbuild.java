package syzdiff.patchfocus.source;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads from the Makefiles, without running them, which options build a file. */
final class Kbuild {
  private static final Pattern RULE =
      Pattern.compile("\\s*+([\\w-]+?)-(y|m|objs|\\$[({].*?[)}])\\s*+[:+]?=(.*)");
  private static final Pattern OPTION = Pattern.compile("CONFIG_\\w+");
  private static final Pattern POSITIVE_IF =
      Pattern.compile("ifdef\\b|ifeq.*,\\s*[ym]\\s*\\)|ifneq.*,\\s*\\)");
  private static final Set<String> TOP_LISTS = Set.of("obj", "lib", "core", "drivers", "libs");

  /** Puts an object or a folder into {@code list}: a top list, or a composite object. */
  private record Rule(String list, List<String> options) {}

  private final SourceTree tree;
  private final Kconfig config;

  Kbuild(SourceTree tree, Kconfig config) {
    this.tree = tree;
    this.config = config;
  }

  /** Outermost first. Where several rules build the file, the one that is nearest to being met. */
  List<String> options(String path) {
    List<String> options = new ArrayList<>();
    String target = path.replaceFirst("\\.(c|S|rs)$", ".o");
    for (int cut = target.lastIndexOf('/'); ; cut = target.lastIndexOf('/', cut - 1)) {
      String folder = target.substring(0, cut + 1);
      Map<String, List<Rule>> rules = rules(folder);
      String name = target.substring(cut + 1);
      if (rules.containsKey(name) || path.endsWith(".h")) {
        options.addAll(0, follow(rules, name, Set.of()));
        target = rules.isEmpty() ? target : folder;
      }
      if (cut < 0) {
        return List.copyOf(new LinkedHashSet<>(options));
      }
    }
  }

  private List<String> follow(Map<String, List<Rule>> rules, String name, Set<String> seen) {
    List<String> best = null;
    for (Rule rule : rules.getOrDefault(name, List.of())) {
      List<String> options = new ArrayList<>();
      if (!TOP_LISTS.contains(rule.list()) && !seen.contains(rule.list()) && seen.size() < 4) {
        Set<String> deeper = new LinkedHashSet<>(seen);
        deeper.add(rule.list());
        options.addAll(follow(rules, rule.list() + ".o", deeper));
      }
      options.addAll(rule.options());
      best = best == null || missing(options) < missing(best) ? options : best;
    }
    return best == null ? List.of() : best;
  }

  private long missing(List<String> options) {
    return options.stream().filter(option -> !config.isOn(option)).count();
  }

  private Map<String, List<Rule>> rules(String folder) {
    String text =
        String.join("\n", tree.lines(folder + "Kbuild"))
            + "\n"
            + String.join("\n", tree.lines(folder + "Makefile"));
    Map<String, List<Rule>> rules = new HashMap<>();
    Deque<List<String>> enclosing = new ArrayDeque<>();
    for (String raw : text.replace("\\\n", " ").split("\n")) {
      String line = raw.split("#", -1)[0].strip();
      Matcher rule = RULE.matcher(line);
      if (line.matches("ifn?(def|eq)\\b.*")) {
        enclosing.addLast(POSITIVE_IF.matcher(line).lookingAt() ? optionsIn(line) : List.of());
      } else if (line.matches("(else|endif)\\b.*")) {
        enclosing.pollLast();
        if (line.startsWith("else")) {
          enclosing.addLast(List.of());
        }
      } else if (rule.matches()) {
        List<String> options = new ArrayList<>();
        enclosing.forEach(options::addAll);
        options.addAll(optionsIn(rule.group(2)));
        for (String name : rule.group(3).strip().split("\\s+")) {
          rules
              .computeIfAbsent(name, key -> new ArrayList<>())
              .add(new Rule(rule.group(1), options));
        }
      }
    }
    return rules;
  }

  private static List<String> optionsIn(String text) {
    return OPTION.matcher(text).results().map(MatchResult::group).toList();
  }
}
