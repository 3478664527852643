package syzdiff.prog.syzlang;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import org.slf4j.LoggerFactory;
import syzdiff.prog.types.Syscall;

/**
 * The names of a set's calls. Those of a checkout are remembered until one of its files changes.
 */
public final class CallNames {
  private CallNames() {}

  /** The names in alphabetical order. A cache that cannot be used only costs time. */
  public static List<String> of(DescriptionSet set, Path cacheFolder, Consumer<String> warnings) {
    Path checkout = set.syzkaller();
    if (checkout == null) {
      return compile(set, warnings);
    }
    Path entry =
        cacheFolder.resolve(digest(checkout.toAbsolutePath().normalize() + " " + set.mode()));
    String stamp = stamp(set);
    List<String> cached = read(entry);
    // The stamp comes last, so that it also shows the entry to be complete.
    if (!cached.isEmpty() && cached.getLast().equals(stamp)) {
      return cached.subList(0, cached.size() - 1);
    }
    List<String> warned = new ArrayList<>();
    List<String> names = compile(set, warnings.andThen(warned::add));
    if (warned.isEmpty()) {
      write(entry, String.join("\n", names) + (names.isEmpty() ? "" : "\n") + stamp + "\n");
    }
    return names;
  }

  private static List<String> compile(DescriptionSet set, Consumer<String> warnings) {
    return Descriptions.load(set, warnings).syscalls().stream().map(Syscall::name).toList();
  }

  /** Changes with any file of the set and with the compiler; never repeats if it cannot tell. */
  private static String stamp(DescriptionSet set) {
    try {
      List<Path> files = new ArrayList<>(DescriptionFiles.paths(set));
      files.add(
          Path.of(CallNames.class.getProtectionDomain().getCodeSource().getLocation().toURI()));
      StringBuilder state = new StringBuilder();
      for (Path file : files) {
        BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
        state.append(file.toAbsolutePath()).append(' ').append(attributes.size());
        state.append(' ').append(attributes.lastModifiedTime().toMillis()).append('\n');
      }
      return digest(state.toString());
    } catch (IOException | URISyntaxException e) {
      return UUID.randomUUID().toString();
    }
  }

  private static List<String> read(Path entry) {
    try {
      return Files.readAllLines(entry);
    } catch (IOException absentOrDamaged) {
      return List.of();
    }
  }

  private static void write(Path entry, String content) {
    Path temporary = entry.resolveSibling(UUID.randomUUID() + ".tmp");
    try {
      Files.createDirectories(entry.resolveSibling(""));
      Files.move(Files.writeString(temporary, content), entry, ATOMIC_MOVE);
    } catch (IOException e) {
      LoggerFactory.getLogger(CallNames.class)
          .debug("cannot cache the call names: {}", e.toString());
    }
  }

  private static String digest(String text) {
    return UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).toString();
  }
}
