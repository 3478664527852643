package syzdiff.fuzzer.engine;

import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import syzdiff.executor.request.ProgramExecutor;
import syzdiff.executor.request.RunOptions;
import syzdiff.fuzzer.steering.Steering;
import syzdiff.prog.mutation.Transplants;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.Program;
import syzdiff.prog.types.Syscall;

/** Queues what follows a call that the two kernels treat differently. */
final class DivergenceFollowUps {
  private static final int SEQUELS = 40;
  private static final int HOSTS = 16;
  private static final int GRAFT_ROUNDS = 8;

  /** Ahead of the other jobs of its pool, which take many more programs. */
  private static final int RANK = -3;

  private record Divergence(Syscall call, int errno, int otherErrno) {}

  private final Multiset<Divergence> divergences = ConcurrentHashMultiset.create();
  private final Steering steering;
  private final Crossover crossover;
  private final Supplier<Explorer> explorer;
  private final ProgramExecutor executor;
  private final JobPool pool;

  DivergenceFollowUps(
      Steering steering,
      Crossover crossover,
      Supplier<Explorer> explorer,
      ProgramExecutor executor,
      JobPool pool) {
    this.steering = steering;
    this.crossover = crossover;
    this.explorer = explorer;
    this.executor = executor;
    this.pool = pool;
  }

  /** Follows up two errnos of one call; ever less for a repeat. */
  void diverged(Program program, int call, int errno, int otherErrno) {
    int seen =
        1 + divergences.add(new Divergence(program.call(call).syscall(), errno, otherErrno), 1);
    if (Integer.bitCount(seen) == 1) {
      follow(program, call);
    }
  }

  void follow(Program program, int call) {
    crossover.addDonor(program, call, Crossover.Reason.DIVERGENT);
    transplant(program.call(call));
    tryUses(program, call);
  }

  /** Tries what can follow a call that leaves a new state, and what the first programs do. */
  void tryUses(Program program, int call) {
    // A round draws the call's object anew. Every call has its first round before any has a second.
    for (int round = 0; round < GRAFT_ROUNDS; round++) {
      pool.submit(
          round,
          dice -> {
            for (Program graft :
                crossover.intoEach(dice, explorer.get().generator(), program, call)) {
              executor.run(graft, RunOptions.FUZZ);
            }
          });
    }
    trySequels(program.retainIndices(index -> index <= call));
  }

  private void transplant(Call donor) {
    Predicate<Program> fits = each -> each.syscalls().contains(donor.syscall());
    pool.submit(
        RANK,
        dice -> {
          List<Program> hosts =
              Stream.concat(
                      crossover.reachingHosts().stream().filter(fits).limit(HOSTS * 3 / 4),
                      steering.reachingPrograms(dice, fits, HOSTS).stream())
                  .distinct()
                  .limit(HOSTS)
                  .toList();
          for (Program host : hosts) {
            for (Program variant :
                Transplants.into(dice, host, donor, explorer.get().generator().mentions())) {
              executor.run(variant, RunOptions.FUZZ);
            }
          }
        });
  }

  private void trySequels(Program program) {
    pool.submit(
        1,
        dice -> {
          for (int i = 0; i < SEQUELS; i++) {
            executor.run(explorer.get().extend(dice, program, program.size() - 1), RunOptions.FUZZ);
          }
        });
  }
}
