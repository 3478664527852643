package syzdiff.prog.syzlang;

import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Which descriptions to compile.
 *
 * @param syzkaller a checkout whose sys/linux replaces the bundled files, or null
 * @param extraDirectories folders of further .txt and .const files, such as a patch author's
 */
public record DescriptionSet(@Nullable Path syzkaller, Mode mode, List<Path> extraDirectories) {
  /** The bundled descriptions alone. */
  public static final DescriptionSet BUNDLED = new DescriptionSet(null, Mode.MANUAL, List.of());

  /** The config's {@code descriptions_mode}: which calls of a checkout count. */
  public enum Mode {
    /** The calls that people described. */
    MANUAL,
    /** The generated calls, and the manual ones that are marked as their helpers. */
    AUTO,
    /** Both. */
    ANY
  }

  public DescriptionSet {
    extraDirectories = List.copyOf(extraDirectories);
  }
}
