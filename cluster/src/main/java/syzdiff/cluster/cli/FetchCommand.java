package syzdiff.cluster.cli;

import com.google.common.io.MoreFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import syzdiff.cluster.job.Archive;
import syzdiff.cluster.job.Entry;
import syzdiff.cluster.job.State;
import syzdiff.prog.error.UserException;

/** {@code syz-diff-cluster fetch}. It needs only the storage. */
@Command(name = "fetch", description = "Copy a finished job's report and logs into a folder.")
final class FetchCommand implements Callable<Integer> {
  @Mixin ClusterOptions cluster;

  @Parameters(paramLabel = "JOB", description = "An id that submit printed.")
  String job;

  @Option(
      names = "-workdir",
      required = true,
      paramLabel = "DIR",
      description = "A folder that is new or empty.")
  Path workdir;

  @Override
  public Integer call() throws IOException {
    Archive archive = cluster.archive();
    String id = archive.knownId(job);
    Entry entry =
        archive
            .entry(id)
            .filter(known -> known.state() != State.RUNNING)
            .orElseThrow(() -> new UserException("job " + id + " has not ended; see 'status'"));
    if (Files.exists(workdir)
        && !(Files.isDirectory(workdir) && MoreFiles.listFiles(workdir).isEmpty())) {
      throw new UserException("-workdir " + workdir + " is neither new nor an empty folder");
    }
    archive.storage().download(Archive.attempts(id, entry.run()), workdir.resolve("shards"));
    if (entry.report()) {
      archive.storage().download(Archive.report(id, entry.run()), workdir);
      cluster.say("Report: " + workdir.resolve("report.html"));
    } else {
      cluster.remark("no review got far enough to leave a result");
    }
    cluster.say("verdict: " + entry.state().label() + ". " + entry.reason());
    return 0;
  }
}
