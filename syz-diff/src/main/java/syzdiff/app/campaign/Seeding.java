package syzdiff.app.campaign;

import com.google.common.collect.Iterables;
import com.google.common.io.MoreFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.app.memory.CorpusMemory;
import syzdiff.app.memory.RunnablePrograms;
import syzdiff.app.text.UserFiles;
import syzdiff.describe.Inferred;
import syzdiff.fuzzer.engine.Candidate;
import syzdiff.fuzzer.engine.Fuzzer;
import syzdiff.kernel.config.KernelConfig;
import syzdiff.prog.corpusdb.CorpusDb;
import syzdiff.prog.error.UserException;
import syzdiff.prog.linux.DeviceCalls;
import syzdiff.prog.program.Program;
import syzdiff.prog.types.Syscall;
import syzdiff.prog.types.Target;

/** Gives a fuzzer the programs that exist already: earlier runs', the user's and the checkout's. */
record Seeding(Target target, Set<Syscall> enabled, KernelConfig config, Recorder recorder) {
  private static final Logger log = LoggerFactory.getLogger(Seeding.class);

  /** These are few, and the first programs to run. */
  void feedInferred(Fuzzer fuzzer, Inferred inferred) {
    List<Program> programs =
        load("the inferred descriptions", inferred.seeds(), CorpusDb.CURRENT_VERSION).programs();
    fuzzer.addDriverSeeds(
        programs.stream().filter(DeviceCalls::startsWithProbe).toList(),
        address -> inferred.drivers().stream().anyMatch(driver -> driver.hasCodeAt(address)));
    fuzzer.addSeeds(programs.stream().filter(each -> !DeviceCalls.startsWithProbe(each)).toList());
  }

  /** Runs beside the fuzzer, which need not wait for a large corpus to be parsed. */
  void feed(Fuzzer fuzzer, Learning learning) {
    CorpusMemory.Recalled recalled = learning.recalled();
    RunnablePrograms near =
        load("earlier runs, near the patch", recalled.near(), CorpusDb.CURRENT_VERSION);
    fuzzer.addSeeds(near.programs());
    RunnablePrograms others = load("earlier runs", recalled.others(), CorpusDb.CURRENT_VERSION);
    if (!config.preserveCorpus()) {
      Iterables.concat(near.cut(), others.cut()).forEach(learning::forget);
    }
    List<Candidate> candidates = new ArrayList<>(others.candidates());
    try {
      candidates.addAll(testPrograms());
      candidates.addAll(usersCorpus());
    } catch (IOException | UserException e) {
      recorder.notice("Some seed programs could not be read: " + e.getMessage());
    }
    fuzzer.addCandidates(candidates);
  }

  private List<Candidate> usersCorpus() {
    Path file = config.workdir().resolve("corpus.db");
    if (!Files.exists(file)) {
      return List.of();
    }
    CorpusDb.Contents contents = CorpusDb.read(file);
    if (contents.truncated()) {
      recorder.notice(
          "%s is damaged; its first %d programs are used."
              .formatted(file, contents.records().size()));
    }
    return load(file.toString(), contents.programTexts(), contents.version()).candidates();
  }

  private List<Candidate> testPrograms() throws IOException {
    Path checkout = recorder.plan().descriptions().syzkaller();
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
    return load(folder.toString(), texts, 0).candidates();
  }

  private RunnablePrograms load(String origin, List<String> texts, long version) {
    RunnablePrograms loaded = RunnablePrograms.of(target, enabled, texts, version);
    if (!texts.isEmpty()) {
      log.info(
          "seeds from {}: {} to run, {} had disabled calls, {} skipped as broken",
          origin,
          loaded.candidates().size(),
          loaded.cut().size(),
          loaded.broken());
    }
    return loaded;
  }
}
