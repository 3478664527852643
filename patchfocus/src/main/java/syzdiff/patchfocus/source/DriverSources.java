package syzdiff.patchfocus.source;

import com.google.common.io.MoreFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import syzdiff.prog.api.Internal;

/** Finds the hardware drivers that a file belongs to, from the source alone. */
@Internal
public final class DriverSources {
  private static final Pattern DRIVER =
      Pattern.compile(
          "struct\\s+(usb|usb_serial|hid|i2c|spi|platform|pci|virtio)_driver\\s+(\\w+\\s+){0,2}\\w+\\s*=\\s*\\{");

  private static final Pattern LOCAL_HEADER = Pattern.compile("#\\s*include\\s+\"([^\"]+)\"");

  /** A chip's core serves a driver for each bus. More users mean the core of a subsystem. */
  private static final int MAX_USERS = 3;

  /** The guest itself runs on these. */
  private static final Set<String> IN_USE =
      Set.of(
          "CONFIG_SERIAL_8250",
          "CONFIG_VIRTIO_PCI",
          "CONFIG_VIRTIO_CONSOLE",
          "CONFIG_ACPI",
          "CONFIG_PCI",
          "CONFIG_USB",
          "CONFIG_TTY");

  private final SourceTree source;

  public DriverSources(SourceTree source) {
    this.source = source;
  }

  /** Whether the path alone allows that it is a driver's. */
  public static boolean mayBeDriver(String path) {
    return path.matches("(drivers|sound)/.*\\.[ch]");
  }

  /** The C files that register the drivers which these files are parts of. */
  public List<String> of(Collection<String> paths) {
    return paths.stream()
        .filter(DriverSources::mayBeDriver)
        .flatMap(path -> of(path).stream())
        .distinct()
        .toList();
  }

  private List<String> of(String path) {
    if (registersDriver(path)) {
      return isSpare(path) ? List.of(path) : List.of();
    }
    List<String> options = options(path);
    Set<String> headers = path.endsWith(".h") ? Set.of(nameOf(path)) : localHeaders(path);
    for (String folder = folderOf(path); folder.contains("/"); folder = folderOf(folder)) {
      List<String> drivers =
          filesIn(folder).filter(this::registersDriver).filter(this::isSpare).toList();
      List<String> own = drivers.stream().filter(file -> options(file).equals(options)).toList();
      List<String> users =
          drivers.stream()
              .filter(file -> !Collections.disjoint(localHeaders(file), headers))
              .toList();
      if (!drivers.isEmpty()) {
        List<String> found = own.isEmpty() || path.endsWith(".h") ? users : own;
        return found.size() <= MAX_USERS ? found : List.of();
      }
    }
    return List.of();
  }

  /** The C files beside a driver's that are built with it, or share a header with few others. */
  public List<String> partsOf(String driver) {
    List<String> options = options(driver);
    Set<String> headers = localHeaders(driver);
    List<String> all = filesIn(folderOf(driver)).filter(file -> file.endsWith(".c")).toList();
    List<String> sharing =
        all.stream().filter(file -> !Collections.disjoint(localHeaders(file), headers)).toList();
    return all.stream()
        .filter(file ->
            options(file).equals(options)
                || (sharing.size() <= 2 * MAX_USERS && sharing.contains(file)))
        .toList();
  }

  private boolean registersDriver(String path) {
    return path.endsWith(".c") && DRIVER.matcher(source.text(path)).find();
  }

  private boolean isSpare(String path) {
    return !IN_USE.containsAll(options(path));
  }

  private List<String> options(String path) {
    return source.buildOptions(path, Kconfig.EMPTY);
  }

  private Set<String> localHeaders(String path) {
    return LOCAL_HEADER
        .matcher(source.text(path))
        .results()
        .map(include -> nameOf(include.group(1)))
        .collect(Collectors.toSet());
  }

  private Stream<String> filesIn(String folder) {
    Path directory = source.root().resolve(folder);
    try {
      return Files.isDirectory(directory)
          ? MoreFiles.listFiles(directory).stream()
              .map(file -> folder + "/" + file.getFileName())
              .sorted()
          : Stream.empty();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String folderOf(String path) {
    return path.substring(0, path.lastIndexOf('/'));
  }

  private static String nameOf(String path) {
    return path.substring(path.lastIndexOf('/') + 1);
  }
}
