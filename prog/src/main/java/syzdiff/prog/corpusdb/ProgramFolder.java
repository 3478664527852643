package syzdiff.prog.corpusdb;

import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import syzdiff.prog.error.UserException;

/** The unpacked form of a corpus: a folder with one file for each program. */
public final class ProgramFolder {
  private ProgramFolder() {}

  /**
   * The distinct texts of the folder's files, in the order of their names. Hidden ones are left.
   */
  public static List<String> read(Path folder) {
    if (!Files.isDirectory(folder)) {
      throw new UserException(folder + " is not a folder; name one with a file for each program");
    }
    Set<String> texts = new LinkedHashSet<>();
    long total = 0;
    try (Stream<Path> entries = Files.list(folder)) {
      for (Path file : entries.sorted().toList()) {
        if (Files.isRegularFile(file) && !file.getFileName().toString().startsWith(".")) {
          texts.add(text(file));
          total += CorpusDb.RECORD_HEAP_BYTES + Files.size(file);
          if (total > CorpusDb.MAX_TOTAL_BYTES) {
            throw new UserException(
                "the programs in %s are over %d MiB in all; pack fewer of them"
                    .formatted(folder, CorpusDb.MAX_TOTAL_BYTES >> 20));
          }
        }
      }
    } catch (IOException e) {
      throw new UserException("cannot read the programs in " + folder + ": " + e, e);
    }
    return new ArrayList<>(texts);
  }

  /**
   * Writes the programs and gives their number. A file is named by the hash of its text, never by
   * the key that a corpus gave it, which could be any path.
   */
  public static int write(Path folder, Collection<String> programTexts) {
    Set<String> texts = new LinkedHashSet<>(programTexts);
    try {
      Files.createDirectories(folder);
      for (String text : texts) {
        Files.writeString(folder.resolve(CorpusDb.key(text)), text);
      }
    } catch (IOException e) {
      throw new UserException("cannot write programs into " + folder + ": " + e, e);
    }
    return texts.size();
  }

  private static String text(Path file) throws IOException {
    if (Files.size(file) > CorpusDb.MAX_VALUE_BYTES) {
      throw new UserException(
          "%s is over the %d MiB that a program may have; move it out of the folder"
              .formatted(file, CorpusDb.MAX_VALUE_BYTES >> 20));
    }
    try {
      return Files.readString(file);
    } catch (CharacterCodingException e) {
      throw new UserException(
          file + " is not text, so it is no program; move it out of the folder", e);
    }
  }
}
