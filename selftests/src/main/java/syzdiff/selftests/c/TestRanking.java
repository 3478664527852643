package syzdiff.selftests.c;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Sets;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import syzdiff.selftests.choice.PatchClues;

/**
 * Ranks the C selftests by what they share with a patch. A word counts for more the rarer it is.
 */
final class TestRanking {
  /** These need another machine, a hypervisor or a build of their own. */
  private static final Pattern UNFIT =
      Pattern.compile(
          PatchClues.SELFTESTS
              + "(arm64|ia64|mips|powerpc|riscv|s390|sparc64|kvm|bpf|hid|sched_ext|nolibc|sgx|rcutorture)/.*");

  private static final Pattern PLAIN_PATH = Pattern.compile("[\\w./+-]+");
  private static final Pattern MAIN = Pattern.compile("(?m)^(int )?main ?\\(|^TEST_HARNESS_MAIN");
  private static final Splitter IDENTIFIERS =
      Splitter.on(
              CharMatcher.forPredicate(c -> c != '_' && !Character.isLetterOrDigit(c))
                  .precomputed())
          .omitEmptyStrings();
  private static final Pattern CONSTANT = Pattern.compile("[A-Z][A-Z0-9]*_[A-Z0-9_]+");
  private static final Pattern CALL_PREFIX = Pattern.compile("^(__NR_|SYS_|sys_)");

  /** Parts of paths and names that tell no subsystem. */
  private static final Set<String> COMMON =
      Set.of(
          "kernel", "include", "linux", "uapi", "drivers", "arch", "lib", "core", "util", "main",
          "test", "tests", "sys", "get", "set", "user", "init", "common", "api", "dev", "file");

  private static final double PATH_WEIGHT = 2;

  /** A word of a changed path that few tests have in theirs, or two or three rare constants. */
  private static final double MIN_SCORE = 8;

  /** Long tests mention everything, so only the rarest few words count. */
  private static final int MAX_WORDS = 4;

  private record Features(
      String path, Set<String> inPath, Set<String> inName, Set<String> inText) {}

  private TestRanking() {}

  static boolean isUnfit(String path) {
    return UNFIT.matcher(path).matches();
  }

  static boolean isProgram(String text) {
    return (text.contains("main") || text.contains("MAIN")) && MAIN.matcher(text).find();
  }

  /** Paths in the tree: the tests that the series adds or changes, then the nearest. */
  static List<String> of(PatchClues clues) throws IOException {
    Set<String> pathWords = parts(String.join("/", clues.kernelFiles()));
    // A family of calls names its subsystem, as epoll_ctl does. A call such as sendto does not.
    Stream<String> families = clues.calls().stream().filter(call -> call.contains("_"));
    String names = Stream.concat(clues.functions().stream(), families).collect(joining("/"));
    Set<String> nameWords = Sets.difference(parts(names), pathWords);
    List<Set<String>> fileNames =
        clues.kernelFiles().stream()
            .map(path -> parts(path.substring(path.lastIndexOf('/') + 1)))
            .filter(words -> !words.isEmpty())
            .toList();
    Set<String> wanted = new HashSet<>(clues.calls());
    clues.words().stream().filter(CONSTANT.asMatchPredicate()).forEach(wanted::add);
    List<Features> tests = new ArrayList<>();
    for (String path : clues.filesUnder(PatchClues.SELFTESTS, ".c")) {
      boolean fit = PLAIN_PATH.matcher(path).matches() && !isUnfit(path);
      String text = fit ? clues.tree().text(path) : "";
      if (isProgram(text)) {
        Set<String> own = parts(path.substring(PatchClues.SELFTESTS.length()));
        tests.add(
            new Features(
                path,
                Sets.intersection(own, pathWords),
                Sets.intersection(own, nameWords),
                mentioned(text, wanted)));
      }
    }
    ToDoubleFunction<Features> inPath = rarity(tests, MAX_WORDS, Features::inPath);
    ToDoubleFunction<Features> inName = rarity(tests, MAX_WORDS, Features::inName);
    ToDoubleFunction<Features> constants =
        rarity(tests, MAX_WORDS, test -> Sets.difference(test.inText(), clues.calls()));
    ToDoubleFunction<Features> calls =
        rarity(tests, 1, test -> Sets.intersection(test.inText(), clues.calls()));
    Map<String, Double> scores = new LinkedHashMap<>();
    for (Features test : tests) {
      // A folder's name alone misleads: net/sched has nothing to do with sched.
      boolean related =
          !test.inText().isEmpty() || fileNames.stream().anyMatch(test.inPath()::containsAll);
      double score =
          PATH_WEIGHT * inPath.applyAsDouble(test)
              + Stream.of(inName, constants, calls)
                  .mapToDouble(part -> part.applyAsDouble(test))
                  .sum();
      scores.put(test.path(), related ? score : 0);
    }
    double enough =
        Math.max(MIN_SCORE, scores.values().stream().max(Double::compare).orElse(0.0) / 2);
    Stream<String> touched =
        scores.keySet().stream()
            .filter(clues.added()::containsKey)
            .sorted(
                Comparator.comparingInt(path -> -clues.added().getOrDefault(path, "").length()));
    Stream<String> near =
        scores.entrySet().stream()
            .filter(test -> test.getValue() >= enough)
            .sorted(Map.Entry.comparingByValue(Comparator.reverseOrder()))
            .map(Map.Entry::getKey);
    return Stream.concat(touched, near).distinct().toList();
  }

  private static Set<String> mentioned(String text, Set<String> wanted) {
    return IDENTIFIERS
        .splitToStream(text)
        .distinct()
        .map(word -> CALL_PREFIX.matcher(word).replaceFirst(""))
        .filter(wanted::contains)
        .collect(toSet());
  }

  private static ToDoubleFunction<Features> rarity(
      List<Features> tests, int counted, Function<Features, Set<String>> words) {
    Multiset<String> uses = HashMultiset.create();
    tests.forEach(test -> uses.addAll(words.apply(test)));
    return test ->
        words.apply(test).stream()
            .mapToInt(uses::count)
            .sorted()
            .limit(counted)
            .mapToDouble(count -> Math.log((double) tests.size() / count))
            .sum();
  }

  /** Without a plural's s, so that {@code timer.c} meets {@code timers/}. */
  private static Set<String> parts(String names) {
    return Stream.of(names.toLowerCase(Locale.ROOT).split("[^a-z0-9]+"))
        .filter(word -> (word.length() > 2 || word.equals("mm")) && !COMMON.contains(word))
        .map(word -> word.endsWith("s") ? word.substring(0, word.length() - 1) : word)
        .collect(toSet());
  }
}
