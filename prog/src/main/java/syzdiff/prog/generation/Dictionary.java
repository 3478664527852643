package syzdiff.prog.generation;

import com.google.common.collect.ImmutableSet;
import java.util.List;
import java.util.Set;

/** Numbers and identifiers worth trying, such as those that a patch mentions. */
public record Dictionary(List<Long> integers, Set<String> words) {
  public static final Dictionary EMPTY = new Dictionary(List.of(), Set.of());

  public Dictionary {
    integers = List.copyOf(integers);
    words = ImmutableSet.copyOf(words);
  }
}
