package syzdiff.prog.syzlang;

import com.google.common.base.Suppliers;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;
import syzdiff.prog.api.Internal;
import syzdiff.prog.types.Target;

/** Compiles a set of descriptions for linux/amd64. */
public final class Descriptions {
  private static final Supplier<Target> BUNDLED =
      Suppliers.memoize(() -> load(DescriptionSet.BUNDLED, Descriptions::warn));

  private Descriptions() {}

  /** The descriptions that ship with the tool. A target is immutable, so all callers share one. */
  public static Target bundled() {
    return BUNDLED.get();
  }

  /**
   * Compiles the set and logs its warnings.
   *
   * @throws syzdiff.prog.error.UserException if a folder is missing or the files have errors
   */
  public static Target load(DescriptionSet set) {
    return load(set, Map.of(), Descriptions::warn);
  }

  /** Like {@link #load(DescriptionSet)}, but hands the warnings to the caller. */
  public static Target load(DescriptionSet set, Consumer<String> warnings) {
    return compile(set, Map.of(), warnings);
  }

  /** Compiles the set with further files, given by name and text. Only the set's own files warn. */
  @Internal
  public static Target load(
      DescriptionSet set, Map<String, String> moreFiles, Consumer<String> warnings) {
    return set.equals(DescriptionSet.BUNDLED) && moreFiles.isEmpty()
        ? bundled()
        : compile(set, moreFiles, warnings);
  }

  /** The same, dropping the warnings. */
  @Internal
  public static Target load(DescriptionSet set, Map<String, String> moreFiles) {
    return load(set, moreFiles, warning -> {});
  }

  private static Target compile(
      DescriptionSet set, Map<String, String> moreFiles, Consumer<String> warnings) {
    List<SourceFile> files = new ArrayList<>(DescriptionFiles.read(set));
    moreFiles.forEach((name, text) -> files.add(new SourceFile(name, text, SourceFile.Origin.OWN)));
    Diagnostics diagnostics = new Diagnostics();
    Target target = Compiler.compile(files, set.mode(), diagnostics);
    diagnostics.warningsOutside(moreFiles.keySet()).forEach(warnings);
    return target;
  }

  private static void warn(String warning) {
    LoggerFactory.getLogger(Descriptions.class).warn("{}", warning);
  }
}
