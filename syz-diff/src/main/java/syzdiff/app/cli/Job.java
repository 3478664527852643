package syzdiff.app.cli;

import com.google.common.io.Closer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import syzdiff.app.campaign.Recorder;
import syzdiff.app.evidence.Stop;
import syzdiff.app.page.PageServer;
import syzdiff.app.report.Patchwork;
import syzdiff.app.report.Reports;
import syzdiff.app.report.Summary;
import syzdiff.app.result.ResultFiles;
import syzdiff.app.result.RunResult;
import syzdiff.app.result.RunSnapshot;
import syzdiff.app.result.Verdict;
import syzdiff.app.store.Workdir;
import syzdiff.kernel.build.PatchRejectedException;
import syzdiff.prog.error.UserException;
import syzdiff.repro.finding.Findings;

/**
 * What surrounds any comparison: the page, the progress line, Ctrl-C, and a result that is written
 * however the work ends.
 */
final class Job {
  private static final Logger log = LoggerFactory.getLogger(Job.class);

  /** The comparison itself. It calls {@code ledger} once, with text that identifies the kernels. */
  interface Work {
    void run(Function<String, Findings> ledger) throws InterruptedException;
  }

  /** A job whose input has been read. Returns the exit code. */
  interface Prepared {
    int run() throws IOException, InterruptedException;
  }

  private final Recorder recorder;
  private final Path root;
  private final JobOptions options;
  private final @Nullable Patchwork patchwork;
  private final Progress progress;
  private @Nullable Workdir workdir;
  private @Nullable Findings findings;

  Job(Recorder recorder, JobOptions options) {
    this.recorder = recorder;
    this.root = recorder.plan().workdir();
    this.options = options;
    this.patchwork =
        options.patchwork == null
            ? null
            : new Patchwork(options.patchwork, System.getenv(Patchwork.TOKEN_VARIABLE));
    this.progress = new Progress(recorder);
  }

  /**
   * Runs what has to come before a job, such as reading its input. If that fails, the error
   * replaces the result of an earlier run in the workdir, which a script would take for this run's.
   */
  static Prepared prepare(
      CommandSpec spec, JobOptions options, Path workdir, Supplier<Prepared> step)
      throws IOException {
    try {
      return step.get();
    } catch (RuntimeException e) {
      if (Files.exists(workdir.resolve(ResultFiles.RESULT))) {
        Recorder recorder = new Recorder(options.planOfFailure(spec, workdir));
        recorder.fail(describe(e));
        recorder.finish();
        try (Workdir locked = Workdir.openForError(workdir)) {
          Reports.write(locked.root(), recorder.snapshot());
        } catch (UserException inUse) {
          e.addSuppressed(inUse);
        }
      }
      throw e;
    }
  }

  private static String describe(RuntimeException e) {
    return e instanceof UserException ? String.valueOf(e.getMessage()) : e.toString();
  }

  Progress progress() {
    return progress;
  }

  /** Returns the exit code. */
  int run(CommandLine command, Work work) throws IOException, InterruptedException {
    try (Closer closer = Closer.create()) {
      closer.register(new Interruption(Thread.currentThread()::interrupt)::close);
      closer.register(this::unlock);
      ClassArchive.wanted().ifPresent(archive -> archive.saveWhen(this::hasFuzzed));
      RuntimeException failure =
          perform(ledger -> {
            if (patchwork != null) {
              patchwork.verifyToken();
            }
            serve(closer);
            work.run(ledger);
          });
      RunSnapshot snapshot;
      try {
        snapshot = conclude();
      } catch (UserException noWorkdir) {
        throw failure == null ? noWorkdir : failure;
      }
      RunResult result = snapshot.result();
      if (failure == null || !result.findings().isEmpty()) {
        command.getOut().print(Summary.of(result));
        command.getOut().flush();
      }
      if (failure != null && result.verdict() != Verdict.REGRESSION) {
        throw failure;
      }
      if (patchwork != null) {
        post(patchwork, result);
      }
      return result.verdict().exitCode();
    }
  }

  private boolean hasFuzzed() {
    return recorder.snapshot().result().stats().programs() > 0;
  }

  /** No later failure hides a regression from a script that reads the exit code. */
  private static void post(Patchwork patchwork, RunResult result) throws InterruptedException {
    try {
      patchwork.post(result);
    } catch (UserException e) {
      if (result.verdict() != Verdict.REGRESSION) {
        throw e;
      }
      log.error("cannot post the result: {}", e.getMessage());
    }
  }

  private void serve(Closer closer) {
    if (options.http != null) {
      PageServer server = new PageServer(options.http, root, recorder::snapshot);
      closer.register(server::close);
      log.info("the page is at {}", server.url());
    }
  }

  private @Nullable RuntimeException perform(Work work) {
    try (progress) {
      progress.start();
      work.run(this::open);
    } catch (InterruptedException e) {
      interrupted();
    } catch (RuntimeException e) {
      if (Thread.interrupted()) {
        // An interrupt also closes whatever file was being read.
        interrupted();
        return null;
      }
      String why = describe(e);
      recorder.fail(why);
      if (e instanceof PatchRejectedException rejection) {
        recorder.rejected(rejection.subject());
      }
      if (recorder.snapshot().result().verdict() == Verdict.REGRESSION) {
        recorder.notice("The run ended early: " + why);
      }
      return e;
    }
    return null;
  }

  private void interrupted() {
    recorder.stopped(Stop.INTERRUPTED);
    recorder.notice(RunResult.INTERRUPTED);
  }

  private Findings open(String kernelPair) {
    workdir = options.cold ? Workdir.openCold(root, kernelPair) : Workdir.open(root, kernelPair);
    Findings ledger = new Findings(workdir);
    findings = ledger;
    ledger.addListener(progress::changed);
    recorder.findings(ledger);
    return ledger;
  }

  private RunSnapshot conclude() {
    Thread.interrupted();
    // Even a run that never got to its kernels replaces the result of the one before.
    if (findings == null) {
      workdir = Workdir.openForError(root);
    } else {
      findings.flush();
      findings
          .storeFailure()
          .ifPresent(why -> recorder.notice("Some findings are not on disk: " + why));
    }
    recorder.finish();
    try {
      Reports.write(root, recorder.snapshot());
    } catch (IOException e) {
      recorder.notice("The result is not on disk: " + e.getMessage());
      recorder.fail(String.valueOf(e.getMessage()));
    }
    return recorder.snapshot();
  }

  private void unlock() {
    if (workdir != null) {
      workdir.close();
    }
  }
}
