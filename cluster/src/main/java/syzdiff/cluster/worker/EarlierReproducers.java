package syzdiff.cluster.worker;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import syzdiff.cluster.job.Archive;
import syzdiff.prog.corpusdb.CorpusDb;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.Reproducer;

/** Brings the reproducers of a series' earlier versions into a review. */
final class EarlierReproducers {
  /** Each takes ten seconds or more of the time for fuzzing. */
  private static final int MAX_CRASHES = 8;

  private EarlierReproducers() {}

  /** Writes them into the workdir, and returns the options that name them. */
  static List<String> prepare(Archive archive, List<String> earlier, Path workdir)
      throws IOException {
    Set<String> crashes = new HashSet<>();
    List<String> seeds = new ArrayList<>();
    List<String> options = new ArrayList<>();
    for (String id : earlier) {
      for (Finding finding : archive.entry(id).map(archive::findings).orElse(List.of())) {
        Reproducer reproducer = finding.reproducer();
        if (reproducer == null) {
          continue;
        }
        switch (finding.status()) {
          case PATCHED_ONLY, SUSPECTED -> {
            if (crashes.size() < MAX_CRASHES && crashes.add(finding.id())) {
              Path file = workdir.resolve("job-%s-%d.prog".formatted(id, crashes.size()));
              Files.writeString(file, reproducer.fileText());
              options.addAll(List.of("-repro", file.toString()));
            }
          }
          // -repro looks for crashes only. Seeds run on both kernels, and are compared.
          case BEHAVIOUR_CHANGE -> seeds.add(reproducer.program());
          case IN_PROGRESS, AFFECTS_BOTH, BASE_ONLY -> {}
        }
      }
    }
    if (!seeds.isEmpty()) {
      CorpusDb.write(workdir.resolve("corpus.db"), CorpusDb.CURRENT_VERSION, seeds);
    }
    return options;
  }
}
