package syzdiff.describe.kernel;

import java.util.List;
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
}
