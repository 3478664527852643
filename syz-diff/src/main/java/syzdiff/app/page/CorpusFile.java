package syzdiff.app.page;

import com.google.common.base.Ascii;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import syzdiff.app.memory.CorpusMemory;
import syzdiff.prog.corpusdb.CorpusDb;

/** The corpus that a run has saved, as the page shows it. */
final class CorpusFile {
  private static final int SAMPLE = 200;

  private CorpusFile() {}

  static Path of(Path workdir) {
    return CorpusMemory.folderIn(workdir).resolve(CorpusMemory.PROGRAMS);
  }

  static List<String> sample(Path workdir) {
    if (!Files.exists(of(workdir))) {
      return List.of();
    }
    return CorpusDb.read(of(workdir)).programTexts().stream()
        .limit(SAMPLE)
        .map(text -> Ascii.truncate(text, 4000, "..."))
        .toList();
  }
}
