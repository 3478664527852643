package syzdiff.cluster.cli;

import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;
import syzdiff.cluster.flow.Jobs;
import syzdiff.cluster.job.Job;
import syzdiff.prog.error.UserException;

/** {@code syz-diff-cluster cancel}. */
@Command(name = "cancel", description = "Stop a job. What it has found so far is kept.")
final class CancelCommand implements Callable<Integer> {
  @Mixin ClusterOptions cluster;

  @Parameters(paramLabel = "JOB", description = "An id that submit printed.")
  String job;

  @Override
  public Integer call() {
    String id = Job.checkedId(job);
    if (!new Jobs(cluster.connect()).cancel(id)) {
      throw new UserException("job " + id + " is not under way");
    }
    cluster.remark("job " + id + " is being cancelled");
    return 0;
  }
}
