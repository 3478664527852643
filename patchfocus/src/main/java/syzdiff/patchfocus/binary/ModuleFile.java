package syzdiff.patchfocus.binary;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import syzdiff.prog.api.Internal;
import syzdiff.prog.error.UserException;

/** A .ko file, which has no addresses yet. */
@Internal
public final class ModuleFile {
  private static final Splitter WORDS = Splitter.onPattern("[, ]").omitEmptyStrings();

  private final Image image;

  private ModuleFile(Image image) {
    this.image = image;
  }

  public static ModuleFile open(Path file) {
    try {
      return new ModuleFile(Image.open(file));
    } catch (IOException | IndexOutOfBoundsException | IllegalArgumentException | UserException e) {
      throw new UserException(
          file + " is missing, or is no x86-64 module. Run 'make modules' for that kernel.", e);
    }
  }

  /** The sections that take up memory in the kernel. */
  public List<Section> sections() {
    return image.sections().stream().filter(Section::isLoaded).toList();
  }

  /** The symbols that it takes from vmlinux or from other modules. */
  public List<String> imports() {
    return Symbols.Table.of(image).undefined();
  }

  /** The modules whose symbols it uses. */
  public List<String> dependencies() {
    return info("depends").flatMap(WORDS::splitToStream).toList();
  }

  /** The modules or aliases that MODULE_SOFTDEP wants loaded first. */
  public List<String> softDependencies() {
    return info("softdep")
        .flatMap(value ->
            WORDS
                .splitToStream(value)
                .dropWhile(word -> !word.equals("pre:"))
                .skip(1)
                .takeWhile(word -> !word.equals("post:")))
        .toList();
  }

  private Stream<String> info(String key) {
    return Splitter.on('\0')
        .splitToStream(ISO_8859_1.decode(image.bytesOf(".modinfo").duplicate()))
        .filter(entry -> entry.startsWith(key + "="))
        .map(entry -> entry.substring(key.length() + 1));
  }
}
