package syzdiff.fuzzer.engine;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.ObjIntConsumer;
import syzdiff.executor.request.CallResult;
import syzdiff.executor.request.ProgramExecutor;
import syzdiff.executor.request.RunOptions;
import syzdiff.fuzzer.steering.Landscape;
import syzdiff.fuzzer.steering.Steering;
import syzdiff.prog.mutation.Retries;
import syzdiff.prog.program.Program;

/** Queues fault injection, and what follows a fault that takes a changed error path. */
final class FaultFollowUps {
  private final Steering steering;
  private final Crossover crossover;
  private final ProgramExecutor executor;
  private final JobPool pool;
  private final ObjIntConsumer<Program> uses;
  private final Set<Route> retried = ConcurrentHashMap.newKeySet();

  /**
   * @param uses tries what can follow a call of a program
   */
  FaultFollowUps(
      Steering steering,
      Crossover crossover,
      ProgramExecutor executor,
      JobPool pool,
      ObjIntConsumer<Program> uses) {
    this.steering = steering;
    this.crossover = crossover;
    this.executor = executor;
    this.pool = pool;
    this.uses = uses;
  }

  void failAllocations(Program program, int call, int rank) {
    FaultJob job =
        new FaultJob(executor, program, call, (faulty, own) -> afterFault(faulty, call, own, rank));
    pool.submit(rank, dice -> job.run());
  }

  /** A wrong clean-up shows its damage when the object is used again. */
  private void afterFault(Program faulty, int call, CallResult own, int rank) {
    Landscape landscape = steering.landscape();
    if (own.errno() == 0
        || !landscape.hitsTarget(own.watched())
        || !retried.add(new Route(faulty.call(call).syscall(), landscape.path(own.watched())))) {
      return;
    }
    crossover.addDonor(faulty, call, Crossover.Reason.ERROR_PATH);
    Program failing = faulty.retainIndices(index -> index <= call);
    pool.submit(
        rank,
        dice -> {
          for (Program retry : Retries.of(failing)) {
            executor.run(retry, RunOptions.FUZZ);
          }
        });
    uses.accept(faulty, call);
  }
}
