package syzdiff.patchfocus.source;

import com.google.common.io.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import syzdiff.prog.api.Internal;

/** Finds the headers that a file includes, whatever its #if lines say. Not thread-safe. */
@Internal
public final class Includes {
  private static final Pattern INCLUDE = Pattern.compile("#\\s*+include\\s*+[<\"]([^>\"\\n]++)");
  private static final List<String> SEARCH_PATH =
      List.of("arch/x86/include/", "include/", "arch/x86/include/uapi/", "include/uapi/");

  private final SourceTree tree;
  private final Set<String> known;
  private final Map<String, List<String>> resolved = new HashMap<>();

  /** The {@code known} headers are found even in a folder that only a Makefile names. */
  public Includes(SourceTree tree, Set<String> known) {
    this.tree = tree;
    this.known = known;
  }

  public List<String> of(String path, String text) {
    List<String> headers = new ArrayList<>();
    for (Matcher include = INCLUDE.matcher(text); include.find(); ) {
      String name = include.group(1);
      String beside = Files.simplifyPath(path + "/../" + name);
      if (text.charAt(include.start(1) - 1) == '"' && tree.has(beside)) {
        headers.add(beside);
      } else {
        headers.addAll(resolved.computeIfAbsent(name, this::resolve));
      }
    }
    return headers;
  }

  /** The build makes a wrapper for each header of asm-generic that the architecture lacks. */
  private List<String> resolve(String name) {
    return Stream.of(name, name.replace("asm/", "asm-generic/"))
        .flatMap(spelling -> SEARCH_PATH.stream().map(folder -> folder + spelling))
        .filter(tree::has)
        .findFirst()
        .map(List::of)
        .orElseGet(() -> known.stream().filter(path -> path.endsWith("/" + name)).toList());
  }
}
