package syzdiff.fuzzer.engine;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import com.google.common.base.Throwables;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;
import syzdiff.executor.request.CallResult;
import syzdiff.executor.request.ProgramExecutor;
import syzdiff.executor.request.Result;
import syzdiff.executor.request.RunOptions;
import syzdiff.prog.api.Internal;
import syzdiff.prog.linux.DeviceCalls;
import syzdiff.prog.program.CallProperties;
import syzdiff.prog.program.Program;
import syzdiff.prog.types.Syscall;

/** Finds the devices that a driver accepts, and then runs the seeds' uses on each of them. */
@Internal
public final class DriverJob {
  /**
   * Each device that works multiplies the seeds. Its ids share these, and each gets at least one.
   */
  private static final int MAX_WORKING = 8;

  /** The searches of an id take turns of this many programs, as some are hopeless. */
  private static final int TURN = 30;

  /** For all ids together, though each gets a few. */
  private static final int MAX_TURNS = 48;

  private static final int MIN_TURNS = 6;

  /** Each costs as much as a hundred probes. */
  private static final int MAX_CRASHES = 2;

  /** Probes that agree in this are alike to the driver, as far as the watched points show. */
  private record Outcome(int errno, long path) {}

  private final ProgramExecutor executor;
  private final Map<Syscall, List<Program>> probes;
  private final List<Program> uses;
  private final LongPredicate inDriver;
  private final Consumer<Program> seeds;
  private final Consumer<Program> onWorking;

  /** The ids whose shapes have all been tried, and which wait for answers that work. */
  private final Set<Syscall> refused = ConcurrentHashMap.newKeySet();

  /**
   * @param programs each starts with a probe
   * @param inDriver tells the addresses of the driver's code
   * @param seeds takes each use of a device that works
   * @param onWorking takes each probe that works
   */
  public DriverJob(
      ProgramExecutor executor,
      List<Program> programs,
      LongPredicate inDriver,
      Consumer<Program> seeds,
      Consumer<Program> onWorking) {
    this.executor = executor;
    this.probes =
        programs.stream()
            .map(DeviceCalls::probeOf)
            .distinct()
            .collect(groupingBy(DriverJob::idOf, LinkedHashMap::new, toList()));
    this.uses = programs.stream().filter(each -> each.size() > DeviceCalls.PROBE + 1).toList();
    this.inDriver = inDriver;
    this.seeds = seeds;
    this.onWorking = onWorking;
  }

  private static Syscall idOf(Program probe) {
    return probe.call(0).syscall();
  }

  /** The ids go side by side, since a job that waits for each result gets little of a VM. */
  public void run() throws InterruptedException {
    List<Callable<@Nullable Void>> tasks = new ArrayList<>();
    for (List<Program> shapes : probes.values()) {
      tasks.add(() -> {
        find(shapes);
        return null;
      });
    }
    try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
      for (Future<@Nullable Void> task : threads.invokeAll(tasks)) {
        task.get();
      }
    } catch (ExecutionException e) {
      Throwables.throwIfUnchecked(Throwables.getRootCause(e));
      throw new InterruptedException();
    }
  }

  private void find(List<Program> shapes) throws InterruptedException {
    Set<Outcome> seen = new HashSet<>();
    Deque<ProbeJob> searches = new ArrayDeque<>();
    int working = 0;
    int crashes = 0;
    for (Program probe : shapes) {
      Result result = executor.run(probe, RunOptions.FUZZ);
      if (!result.answered()) {
        // Zeros have crashed the driver, and other answers may not.
        if (++crashes == MAX_CRASHES) {
          break;
        }
        searches.add(new ProbeJob(executor, probe, inDriver));
      } else if (result.calls().getFirst().succeeded()) {
        CallResult bind = result.calls().get(DeviceCalls.PROBE);
        boolean novel = seen.add(new Outcome(bind.errno(), Arrays.stream(bind.watched()).sum()));
        if (novel && !bind.succeeded()) {
          searches.add(new ProbeJob(executor, probe, inDriver));
        } else if (novel && working++ < Math.ceilDiv(MAX_WORKING, probes.size())) {
          use(probe);
        }
      }
    }
    if (working == 0) {
      search(idOf(shapes.getFirst()), searches);
    }
  }

  private void search(Syscall id, Deque<ProbeJob> searches) throws InterruptedException {
    refused.add(id);
    int turns = Math.max(MIN_TURNS, MAX_TURNS / probes.size());
    for (; turns > 0 && !searches.isEmpty() && refused.contains(id); turns--) {
      ProbeJob job = searches.removeFirst();
      Optional<Program> solved = job.run(TURN);
      if (solved.isPresent() && refused.remove(id)) {
        use(solved.get());
      } else if (!job.isExhausted()) {
        searches.addLast(job);
      }
    }
  }

  /** Takes any run, since plain mutation may get through a probe where the search did not. */
  void observe(Program program, Result result) {
    if (DeviceCalls.startsWithProbe(program)
        && result.calls().get(DeviceCalls.PROBE).succeeded()
        && program.call(DeviceCalls.PROBE).properties().equals(CallProperties.NONE)
        && refused.remove(idOf(program))) {
      use(DeviceCalls.probeOf(program));
    }
  }

  private void use(Program probe) {
    uses.forEach(use -> seeds.accept(DeviceCalls.withProbe(use, probe)));
    onWorking.accept(probe);
  }
}
