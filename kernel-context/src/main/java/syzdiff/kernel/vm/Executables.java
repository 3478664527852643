package syzdiff.kernel.vm;

import com.google.common.base.Splitter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the host's programs. */
public final class Executables {
  private Executables() {}

  /** Looks a name up in PATH. A name with a slash is taken as it is. */
  public static Optional<Path> find(String name) {
    Stream<Path> candidates =
        name.contains("/")
            ? Stream.of(Path.of(name))
            : Splitter.on(':')
                .omitEmptyStrings()
                .splitToStream(Objects.toString(System.getenv("PATH"), ""))
                .map(directory -> Path.of(directory, name));
    return candidates.filter(Files::isRegularFile).filter(Files::isExecutable).findFirst();
  }
}
