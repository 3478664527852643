package syzdiff.fuzzer.engine;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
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
  /** Each one multiplies the seeds. */
  private static final int MAX_WORKING = 6;

  /** Each costs as much as a hundred probes. */
  private static final int MAX_CRASHES = 2;

  private static final int MAX_SEARCHES = 8;

  /** The searches take turns of this many programs, so that a hopeless one holds up no other. */
  private static final int TURN = 30;

  private static final int MAX_TURNS = 40;

  /** Probes that agree in this are alike to the driver, as far as the watched points show. */
  private record Outcome(Syscall add, int errno, int path) {}

  private final ProgramExecutor executor;
  private final List<Program> uses;
  private final List<Program> probes;
  private final LongPredicate inDriver;
  private final Consumer<Program> seeds;
  private final Consumer<Program> onWorking;
  private volatile boolean firstRoundDone;
  private final AtomicInteger working = new AtomicInteger();
  private final Set<Syscall> accepted = ConcurrentHashMap.newKeySet();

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
    this.probes = programs.stream().map(DeviceCalls::probeOf).distinct().toList();
    this.uses = programs.stream().filter(each -> each.size() > DeviceCalls.PROBE + 1).toList();
    this.inDriver = inDriver;
    this.seeds = seeds;
    this.onWorking = onWorking;
  }

  public void run() throws InterruptedException {
    Set<Outcome> seen = new HashSet<>();
    Multiset<Syscall> crashes = HashMultiset.create();
    List<Program> refused = new ArrayList<>();
    for (Program probe : probes) {
      if (crashes.count(probe.call(0).syscall()) >= MAX_CRASHES) {
        continue;
      }
      Result result = executor.run(probe, RunOptions.FUZZ);
      if (!result.answered()) {
        // Zeros have crashed the driver, and other answers may not.
        crashes.add(probe.call(0).syscall());
        refused.add(probe);
      } else if (result.calls().getFirst().succeeded()) {
        CallResult bind = result.calls().get(DeviceCalls.PROBE);
        Syscall add = probe.call(0).syscall();
        int path = Long.hashCode(Arrays.stream(bind.watched()).sum());
        if (seen.add(new Outcome(add, bind.errno(), path))) {
          if (bind.succeeded()) {
            use(probe);
          } else {
            refused.add(probe);
          }
        }
      }
    }
    firstRoundDone = true;
    // Every kind of device gets a search before any gets a second one, with other endpoints.
    Set<Syscall> searched = new HashSet<>(accepted);
    List<Program> order = new ArrayList<>();
    refused.stream().filter(probe -> searched.add(probe.call(0).syscall())).forEach(order::add);
    refused.stream()
        .filter(probe -> !accepted.contains(probe.call(0).syscall()) && !order.contains(probe))
        .forEach(order::add);
    search(order.stream().limit(MAX_SEARCHES).map(probe -> new ProbeJob(executor, probe, inDriver)).toList());
  }

  /** Takes any run, since plain mutation may get through a probe where the search did not. */
  void observe(Program program, Result result) {
    if (firstRoundDone
        && DeviceCalls.startsWithProbe(program)
        && result.calls().get(DeviceCalls.PROBE).succeeded()
        && program.call(DeviceCalls.PROBE).properties().equals(CallProperties.NONE)
        && accepted.add(program.call(0).syscall())) {
      use(DeviceCalls.probeOf(program));
    }
  }

  private void search(List<ProbeJob> jobs) throws InterruptedException {
    List<ProbeJob> open = new ArrayList<>(jobs);
    for (int turn = 0; turn < MAX_TURNS && !open.isEmpty(); turn++) {
      ProbeJob job = open.removeFirst();
      Optional<Program> solved = job.run(TURN);
      if (solved.isPresent()) {
        if (accepted.add(solved.get().call(0).syscall())) {
          use(solved.get());
        }
      } else if (!job.isExhausted()) {
        open.addLast(job);
      }
    }
  }

  private void use(Program probe) {
    accepted.add(probe.call(0).syscall());
    if (working.incrementAndGet() <= MAX_WORKING) {
      uses.forEach(use -> seeds.accept(DeviceCalls.withProbe(use, probe)));
      onWorking.accept(probe);
    }
  }
}
