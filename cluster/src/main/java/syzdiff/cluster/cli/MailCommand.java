package syzdiff.cluster.cli;

import com.google.common.io.MoreFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import syzdiff.cluster.job.Job;
import syzdiff.cluster.watch.Outbox;
import syzdiff.prog.error.UserException;

/** {@code syz-diff-cluster mail}. It needs only the watcher's folder. */
@Command(name = "mail", description = "List the mails that watch holds, or approve or reject one.")
final class MailCommand implements Callable<Integer> {
  @Mixin ClusterOptions cluster;
  @Mixin StateOption state;

  @Option(names = "-approve", paramLabel = "JOB", description = "Let watch send this job's mail.")
  @Nullable String approve;

  @Option(names = "-reject", paramLabel = "JOB", description = "Never send it.")
  @Nullable String reject;

  @Override
  public Integer call() throws IOException {
    Path folder = state.folder(cluster);
    if (!Files.isDirectory(folder)) {
      throw new UserException("there is no folder " + folder + ". Give the -state that watch has.");
    }
    Outbox outbox = new Outbox(folder);
    if (approve != null && reject != null) {
      throw new UserException("mail takes either -approve or -reject");
    } else if (approve != null) {
      outbox.approve(Job.checkedId(approve));
      cluster.remark("watch sends it in its next round");
    } else if (reject != null) {
      outbox.reject(Job.checkedId(reject));
    } else {
      List<Path> held = outbox.held();
      held.forEach(file -> cluster.say(MoreFiles.getNameWithoutExtension(file) + "  " + file));
      if (held.isEmpty()) {
        cluster.remark("no mail is held");
      }
    }
    return 0;
  }
}
