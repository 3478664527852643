package syzdiff.app.report;

import java.io.IOException;
import java.nio.file.Path;
import syzdiff.app.page.Page;
import syzdiff.app.result.ResultFiles;
import syzdiff.app.result.RunResult;
import syzdiff.app.result.RunSnapshot;
import syzdiff.app.store.AtomicFiles;

/** Writes a run's result into its workdir, in every form. */
public final class Reports {
  static final String HTML = "report.html";

  private Reports() {}

  public static void write(Path workdir, RunSnapshot snapshot) throws IOException {
    RunResult result = snapshot.result();
    ResultFiles.write(workdir, snapshot);
    AtomicFiles.write(workdir.resolve("report.md"), MarkdownReport.of(result));
    AtomicFiles.write(workdir.resolve("report.eml"), MailReport.of(result, workdir));
    AtomicFiles.write(workdir.resolve("report.sarif"), SarifReport.of(snapshot));
    AtomicFiles.write(workdir.resolve("junit.xml"), JunitReport.of(result));
    AtomicFiles.write(
        workdir.resolve("patchwork.json"), ResultFiles.json(PatchworkCheck.of(result)));
    AtomicFiles.write(workdir.resolve(HTML), Page.offline(workdir, snapshot));
  }
}
