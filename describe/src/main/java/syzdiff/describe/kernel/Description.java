package syzdiff.describe.kernel;

import java.util.List;
import java.util.stream.IntStream;
import syzdiff.prog.api.Internal;

/**
 * What one family found.
 *
 * @param syzlang one file, with constants as literals; empty if the family found nothing. It may
 *     rely only on names that the bundled set and syzkaller's both define.
 * @param seeds program texts addressed to the changed code, the most promising first
 */
@Internal
public record Description(String syzlang, List<String> seeds, List<String> notices) {
  public static final Description NONE = new Description("", List.of(), List.of());

  public Description {
    seeds = List.copyOf(seeds);
    notices = List.copyOf(notices);
  }

  /** The first seed of each list, then the second of each, so that the best of each comes early. */
  public static List<String> inTurn(List<List<String>> lists) {
    int most = lists.stream().mapToInt(List::size).max().orElse(0);
    return IntStream.range(0, most)
        .boxed()
        .flatMap(i -> lists.stream().filter(list -> i < list.size()).map(list -> list.get(i)))
        .distinct()
        .toList();
  }
}
