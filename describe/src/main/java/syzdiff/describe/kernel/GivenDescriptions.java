package syzdiff.describe.kernel;

import com.google.common.base.Suppliers;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import syzdiff.prog.api.Internal;
import syzdiff.prog.syzlang.DescriptionSet;
import syzdiff.prog.syzlang.Descriptions;
import syzdiff.prog.types.Target;

/**
 * The descriptions that the inferred ones add to. Compiling them is the costliest step of
 * inference, so they are compiled alone only if somebody asks.
 */
@Internal
public final class GivenDescriptions {
  private final DescriptionSet set;
  private final Consumer<String> warnings;
  private final Set<String> warned = new HashSet<>();
  private final Supplier<Target> alone = Suppliers.memoize(() -> compile(Map.of()));

  /**
   * @param warnings gets each warning about the given files once
   */
  public GivenDescriptions(DescriptionSet set, Consumer<String> warnings) {
    this.set = set;
    this.warnings = warnings;
  }

  public Target alone() {
    return alone.get();
  }

  /** With further files, given by name and text. */
  public Target with(Map<String, String> files) {
    return files.isEmpty() ? alone() : compile(files);
  }

  private Target compile(Map<String, String> files) {
    return Descriptions.load(
        set,
        files,
        warning -> {
          if (warned.add(warning)) {
            warnings.accept(warning);
          }
        });
  }
}
