package syzdiff.app.single;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import syzdiff.app.store.AtomicFiles;
import syzdiff.app.text.PlainText;
import syzdiff.executor.request.RunOptions;
import syzdiff.kernel.context.BootException;
import syzdiff.kernel.context.Machine;
import syzdiff.kernel.context.MachineReport;
import syzdiff.kernel.context.Trial;
import syzdiff.kernel.crash.Report;
import syzdiff.prog.error.UserException;

/** Shows that a kernel boots and runs a program. An oops on the way goes to report.json. */
public final class SmokeTest {
  private static final Duration LINGER = Duration.ofSeconds(1);

  private final SingleKernel kernel;
  private final PrintWriter out;

  public SmokeTest(SingleKernel kernel, PrintWriter out) {
    this.kernel = kernel;
    this.out = out;
  }

  /** Returns whether the kernel reported nothing. */
  public boolean run() throws BootException, InterruptedException {
    try {
      return kernel.perform(this::exercise);
    } catch (BootException e) {
      write(e.report().orElseThrow(() -> e), e.log());
      return false;
    }
  }

  private boolean exercise(MachineReport report) throws InterruptedException {
    try (Machine machine = kernel.context().reserve()) {
      switch (machine.run(List.of(), RunOptions.PLAIN, Duration.ZERO, LINGER)) {
        case Trial.Survived survived -> {
          out.println("ok: " + PlainText.line(report.kernelVersion()));
          return true;
        }
        case Trial.Crashed crashed -> {
          write(crashed.crash().report(), crashed.crash().log());
          return false;
        }
        case Trial.Failed failed -> throw new UserException(failed.reason());
      }
    }
  }

  private void write(Report raw, String log) {
    Report report = kernel.symbolize(raw);
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("title", report.title());
    json.put("alt_titles", report.altTitles());
    json.put("corrupted", report.corrupted());
    json.put("report", report.text());
    json.put("output", log);
    Path file = kernel.config().workdir().resolve("report.json");
    try {
      AtomicFiles.write(file, new ObjectMapper().valueToTree(json).toPrettyString());
    } catch (IOException e) {
      throw new UserException("cannot write " + file + ": " + e.getMessage(), e);
    }
    out.println("crash: " + PlainText.line(report.title()) + "; see " + file);
  }
}
