package syzdiff.selftests.seeds;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.Comparator;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import syzdiff.prog.program.DataArg;
import syzdiff.prog.program.FileNames;
import syzdiff.prog.types.BufferType;
import syzdiff.prog.types.Direction;
import syzdiff.selftests.record.CapturedMemory;

/** Recorded bytes, strings and file names as arguments. */
final class BufferFits {
  /** For a buffer whose size nothing tells. */
  private static final int USUAL_SIZE = 64;

  /** Writing there outlasts a program, so only the paths that descriptions name are opened. */
  private static final Pattern KERNEL_FILE =
      Pattern.compile("/+(proc|sys|dev(?!/shm/))\\b.*", Pattern.DOTALL);

  private BufferFits() {}

  /** Null if the bytes are not of this type. */
  static @Nullable Fit of(
      BufferType type, Direction direction, CapturedMemory memory, long address, Extent extent) {
    long wanted = extent.hasBytes() ? extent.bytes() : USUAL_SIZE;
    int size = (int) Math.clamp(wanted, type.minSize(), type.maxSize());
    if (size > Extent.MAX_BYTES || type.kind() == BufferType.Kind.COMPRESSED_IMAGE) {
      return null;
    }
    if (direction == Direction.OUT) {
      return new Fit(DataArg.output(type, size), size == wanted ? 0 : Fit.UNLIKELY);
    }
    if (type.kind() == BufferType.Kind.BLOB || type.kind() == BufferType.Kind.TEXT) {
      return new Fit(DataArg.of(type, direction, memory.read(address, size)), 0);
    }
    int room = extent.hasBytes() || !type.isVariable() ? size : memory.known(address);
    return text(type, direction, new String(memory.read(address, room), ISO_8859_1));
  }

  private static @Nullable Fit text(BufferType type, Direction direction, String bytes) {
    Optional<String> described =
        type.values().stream()
            .filter(bytes::startsWith)
            .max(Comparator.comparingInt(String::length));
    if (described.isPresent()) {
      return new Fit(DataArg.of(type, direction, described.get()), Fit.EXACT);
    }
    int end = bytes.indexOf('\0');
    String text = type.isVariable() && end >= 0 ? bytes.substring(0, end + 1) : bytes;
    if (type.kind() == BufferType.Kind.GLOB || KERNEL_FILE.matcher(text).matches()) {
      return null;
    }
    DataArg arg = DataArg.of(type, direction, text);
    if (FileNames.escapes(arg)) {
      return new Fit(DataArg.of(type, direction, text.replace('/', '_')), 0);
    }
    if (type.values().isEmpty()) {
      return new Fit(arg, 0);
    }
    // One of several names is the test's to choose. A single name or a path selects the variant.
    boolean selects =
        type.values().size() == 1
            || text.startsWith("/")
            || type.values().stream()
                .anyMatch(value -> value.contains("/") || value.startsWith("."));
    return selects ? null : new Fit(arg, Fit.UNLIKELY);
  }
}
