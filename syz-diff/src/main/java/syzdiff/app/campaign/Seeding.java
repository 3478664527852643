package syzdiff.app.campaign;

import java.util.ArrayList;
import syzdiff.prog.corpusdb.CorpusDb;
import syzdiff.app.memory.CorpusMemory;
import java.nio.file.Files;
import syzdiff.fuzzer.engine.Fuzzer;
import java.io.IOException;
import syzdiff.kernel.config.KernelConfig;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import com.google.common.io.MoreFiles;
import org.jspecify.annotations.Nullable;
import java.nio.file.Path;
import syzdiff.prog.program.Program;
import syzdiff.prog.text.ProgramSyntaxException;
import syzdiff.prog.text.ProgramText;
import java.util.Set;
import syzdiff.prog.text.Strictness;
import syzdiff.prog.types.Syscall;
import syzdiff.prog.types.Target;
import syzdiff.prog.error.UserException;
import syzdiff.app.text.UserFiles;

/** Gives a fuzzer the programs that exist already: earlier runs', the user's and the checkout's. */
final class Seeding {
  private static final Logger log = LoggerFactory.getLogger(Seeding.class);

  private final Target target;
  private final Set<Syscall> enabled;
  private final KernelConfig config;
  private int broken;

  Seeding(Target target, Set<Syscall> enabled, KernelConfig config) {
    this.target = target;
    this.enabled = enabled;
    this.config = config;
  }

  /** Runs beside the fuzzer, which need not wait for a large corpus to be parsed. */
  void feed(Fuzzer fuzzer, Recorder recorder, CorpusMemory.Recalled recalled) {
    fuzzer.addSeeds(parse(recalled.near()));
    List<String> texts = new ArrayList<>(recalled.others());
    try {
      texts.addAll(usersCorpus(recorder));
      texts.addAll(testPrograms(recorder.plan().descriptions().syzkaller()));
    } catch (IOException | UserException e) {
      recorder.notice("Some seed programs could not be read: " + e.getMessage());
    }
    List<Program> candidates = parse(texts);
    fuzzer.addCandidates(candidates);
    if (!texts.isEmpty() || !recalled.near().isEmpty()) {
      log.info(
          "seeds: {} known to come near the patch, {} others, {} skipped as broken",
          recalled.near().size(), candidates.size(), broken);
    }
  }

  private List<String> usersCorpus(Recorder recorder) {
    Path file = config.workdir().resolve("corpus.db");
    if (!Files.exists(file)) {
      return List.of();
    }
    CorpusDb.Contents contents = CorpusDb.read(file);
    if (contents.truncated()) {
      recorder.notice("%s is damaged; its first %d programs are used.".formatted(file, contents.records().size()));
    }
    return contents.programTexts();
  }

  private static List<String> testPrograms(@Nullable Path checkout) throws IOException {
    Path folder = checkout == null ? null : checkout.resolve("sys/linux/test");
    if (folder == null || !Files.isDirectory(folder)) {
      return List.of();
    }
    List<String> texts = new ArrayList<>();
    for (Path file : MoreFiles.listFiles(folder)) {
      if (Files.isRegularFile(file)) {
        texts.add(UserFiles.readText(file, "a test program"));
      }
    }
    return texts;
  }

  private List<Program> parse(List<String> texts) {
    List<Program> programs = new ArrayList<>();
    for (String text : texts) {
      try {
        Program whole = ProgramText.parse(target, text, Strictness.LENIENT);
        Program program = whole.retainCalls(enabled::contains);
        if (program.size() > Program.MAX_CALLS) {
          broken++;
        } else if (!program.isEmpty()) {
          programs.add(program);
        }
      } catch (ProgramSyntaxException e) {
        broken++;
      }
    }
    return programs;
  }
}
