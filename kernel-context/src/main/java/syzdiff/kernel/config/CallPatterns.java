package syzdiff.kernel.config;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import syzdiff.prog.error.UserException;
import syzdiff.prog.types.Syscall;
import syzdiff.prog.types.Target;

/**
 * The config's lists of calls. A pattern {@code p} matches {@code p} and each {@code p$variant}; a
 * trailing {@code *} matches by prefix.
 */
public record CallPatterns(List<String> enable, List<String> disable, List<String> noMutate) {

  /**
   * The calls that the config switches off, each with the reason.
   *
   * @throws UserException if a pattern in any list matches nothing
   */
  public Map<Syscall, String> disabled(Target target) {
    List<String> problems = new ArrayList<>();
    Set<Syscall> enabled = matching(target, "enable_syscalls", enable, problems);
    Set<Syscall> disabled = matching(target, "disable_syscalls", disable, problems);
    matching(target, "no_mutate_syscalls", noMutate, problems);
    refuse(problems);
    Map<Syscall, String> reasons = new LinkedHashMap<>();
    for (Syscall call : target.syscalls()) {
      if (disabled.contains(call)) {
        reasons.put(call, "listed in disable_syscalls");
      } else if (!enable.isEmpty() && !enabled.contains(call)) {
        reasons.put(call, "not listed in enable_syscalls");
      }
    }
    return reasons;
  }

  Set<Syscall> notMutated(Target target) {
    List<String> problems = new ArrayList<>();
    Set<Syscall> calls = matching(target, "no_mutate_syscalls", noMutate, problems);
    refuse(problems);
    return calls;
  }

  private static Set<Syscall> matching(
      Target target, String key, List<String> patterns, List<String> problems) {
    Set<Syscall> all = new HashSet<>();
    if (patterns.isEmpty()) {
      return all;
    }
    NavigableMap<String, Syscall> byName = new TreeMap<>();
    target.syscalls().forEach(call -> byName.put(call.name(), call));
    for (String pattern : new LinkedHashSet<>(patterns)) {
      List<Syscall> found = matching(pattern, byName);
      if (found.isEmpty() && problems.size() < Section.MAX_PROBLEMS) {
        problems.add(
            "%s: \"%s\" matches no described call%s"
                .formatted(key, pattern, Spelling.suggestion(pattern, byName.keySet())));
      }
      all.addAll(found);
    }
    return all;
  }

  private static List<Syscall> matching(String pattern, NavigableMap<String, Syscall> byName) {
    boolean open = pattern.length() > 1 && pattern.endsWith("*");
    String prefix = open ? pattern.substring(0, pattern.length() - 1) : pattern + "$";
    List<Syscall> found =
        new ArrayList<>(byName.subMap(prefix, prefix + Character.MAX_VALUE).values());
    if (byName.containsKey(pattern)) {
      found.add(byName.get(pattern));
    }
    return found;
  }

  private static void refuse(List<String> problems) {
    if (!problems.isEmpty()) {
      throw new UserException(
          String.join("\n", problems) + "\n`syz-diff calls` lists the described calls.");
    }
  }
}
