package syzdiff.kernel.context;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.executor.guest.Environment;
import syzdiff.executor.guest.Feature;
import syzdiff.executor.request.Source;
import syzdiff.kernel.config.KernelConfig;
import syzdiff.kernel.config.VmConfig;
import syzdiff.kernel.hooks.CheckLevel;
import syzdiff.kernel.hooks.Trimmer;
import syzdiff.kernel.rpc.RpcServer;
import syzdiff.kernel.vm.Backend;
import syzdiff.patchfocus.binary.KernelBinary;
import syzdiff.prog.api.Internal;
import syzdiff.prog.error.UserException;
import syzdiff.prog.types.Target;

/**
 * One kernel and its VMs. They run whatever is {@linkplain #serve served} to them, report their
 * crashes and recover from them, and can be {@linkplain #reserve reserved}. Thread-safe.
 */
public final class KernelContext implements MachinePool, AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(KernelContext.class);
  private static final Duration STOP_LIMIT = Duration.ofSeconds(10);

  private final String name;
  private final KernelConfig config;
  private final ContextOptions options;
  private final Consumer<Crash> onCrash;
  private final Dispatcher dispatcher;
  private final CompletableFuture<MachineReport> ready = new CompletableFuture<>();
  private final CompletableFuture<UserException> failure = new CompletableFuture<>();
  private final CompletableFuture<RpcServer> rpc = new CompletableFuture<>();
  private final AtomicReference<long[]> watched = new AtomicReference<>(new long[0]);
  private final List<Instance> instances = new CopyOnWriteArrayList<>();
  private final List<Thread> threads = new CopyOnWriteArrayList<>();
  private final List<FuzzingLoop> loops = new CopyOnWriteArrayList<>();
  private final Incidents incidents = new Incidents();
  private volatile String accelerator = "";
  private volatile Source source = () -> null;
  private volatile Source lightSource = () -> null;
  private volatile int lightVms;
  private volatile boolean trims;

  private volatile long[] kept = new long[0];
  private volatile boolean closed;

  /** Opens a config's back end, which may block. */
  @FunctionalInterface
  interface Opener {
    Backend open(RpcServer rpc) throws IOException, InterruptedException;
  }

  @FunctionalInterface
  private interface Task {
    void run() throws BootException, IOException, InterruptedException;
  }

  KernelContext(String name, KernelConfig config, ContextOptions options, Consumer<Crash> onCrash) {
    this.name = name;
    this.config = config;
    this.options = options;
    this.onCrash = onCrash;
    int maxLoans = Math.max(1, config.vmCount() - config.fuzzingVms());
    // Until there is work, no VM should be restored for a level that it will not use.
    this.lightVms = config.vmCount();
    this.dispatcher = new Dispatcher(maxLoans, this::fail);
  }

  /**
   * Returns at once, and boots in the background.
   *
   * @param onCrash gets the crashes of fuzzing and of the machine check, on the VMs' threads, and
   *     should not block
   */
  public static KernelContext start(
      String name,
      KernelConfig config,
      Target target,
      ContextOptions options,
      Consumer<Crash> onCrash) {
    return start(name, config, CompletableFuture.completedFuture(target), options, onCrash);
  }

  /** As above, but the first VM boots while the descriptions are still being made. */
  @Internal
  public static KernelContext start(
      String name,
      KernelConfig config,
      Future<Target> target,
      ContextOptions options,
      Consumer<Crash> onCrash) {
    KernelContext context = new KernelContext(name, config, options, onCrash);
    context.launch(rpc -> Backends.open(name, config, options, rpc), target, Patience.USUAL);
    return context;
  }

  /**
   * Waits for the first VM and the machine check.
   *
   * @throws BootException if the kernel is to blame; any other trouble is a {@link UserException}
   */
  public MachineReport awaitReady() throws BootException, InterruptedException {
    try {
      return ready.get();
    } catch (CancellationException e) {
      throw new InterruptedException(name + " was closed before it was ready");
    } catch (ExecutionException e) {
      if (e.getCause() instanceof BootException failed) {
        throw failed;
      }
      throw failure.join();
    }
  }

  /** Sets where the VMs get their work from now on. */
  public void serve(Source work) {
    source = work;
    lightVms = 0;
  }

  /**
   * Has up to {@code vms} of the VMs fuzz with {@linkplain CheckLevel#LIGHT fewer checks}, on work
   * of their own. Where that cannot be done they take from {@code full} too. Reserved VMs always
   * have every check.
   */
  @Internal
  public void serve(Source full, Source light, int vms) {
    source = full;
    lightSource = light;
    lightVms = vms;
  }

  /**
   * Names coverage points whose functions must not be trimmed. Call it before the descriptions are
   * there.
   */
  @Internal
  public void keepHooksAt(long[] points) {
    kept = points.clone();
  }

  /** Sets the coverage points that results report as watched, for requests sent from now on. */
  public void watch(long[] points) {
    watched.set(points.clone());
  }

  /** Also throws InterruptedException when the context is closed or has failed. */
  @Override
  public Machine reserve() throws InterruptedException {
    return dispatcher.reserve();
  }

  /**
   * Boots the kernel once more, whatever saved state there is. Waits for the context to be ready.
   *
   * @throws BootException if the kernel is to blame; any other trouble is a {@link UserException}
   */
  @Internal
  public void bootCold() throws BootException, InterruptedException {
    awaitReady();
    try (ReservedMachine machine = dispatcher.reserve()) {
      machine.bootCold();
    }
  }

  /**
   * Makes each VM that has run programs since its last leak scan do one now, and waits for them. A
   * leak is reported as a crash before this returns.
   *
   * @return false if the kernel has no kmemleak, or is not ready
   */
  @Internal
  public boolean scanForLeaks() throws InterruptedException {
    if (ready.state() != Future.State.SUCCESS
        || !ready.resultNow().features().contains(Feature.LEAK_CHECK)) {
      return false;
    }
    for (CompletableFuture<Void> scan : loops.stream().map(FuzzingLoop::requestScan).toList()) {
      try {
        scan.get();
      } catch (ExecutionException e) {
        throw new AssertionError("a scan ends by reporting, not by an exception", e);
      }
    }
    return true;
  }

  /** What has happened to the VMs so far: in boots, the machine check, fuzzing and reservations. */
  @Internal
  public List<Incident> incidents() {
    return incidents.list();
  }

  /** "kvm" or "tcg". Empty until it is chosen, and for VMs that someone else runs. */
  @Internal
  public String accelerator() {
    return accelerator;
  }

  public List<VmStatus> vms() {
    return instances.stream().map(Instance::status).toList();
  }

  /** How many programs the guests have answered, for fuzzing and in trials. */
  public long programsRun() {
    return vms().stream().mapToLong(VmStatus::programs).sum();
  }

  /** Completes if the context cannot go on. */
  public CompletableFuture<UserException> failure() {
    return failure;
  }

  /** Ends every VM. Each request in flight gets a result. */
  @Override
  public void close() {
    closed = true;
    ready.cancel(false);
    dispatcher.close();
    threads.forEach(Thread::interrupt);
    instances.forEach(Instance::close);
    for (Thread thread : threads) {
      Uninterruptibles.joinUninterruptibly(thread, STOP_LIMIT);
    }
    instances.forEach(Instance::close);
    var unused = rpc.thenAccept(RpcServer::close);
  }

  void launch(Opener opener, Future<Target> target, Patience patience) {
    spawn(name + "-start", () -> bringUp(opener, target, patience));
  }

  /** The first VM goes alone, so that the others can start from its saved state. */
  private void bringUp(Opener opener, Future<Target> target, Patience patience)
      throws BootException, IOException, InterruptedException {
    rpc.complete(new RpcServer());
    KernelStamp stamp = KernelStamp.of(config);
    Backend backend = opener.open(rpc.join());
    Wiring wiring;
    try {
      wiring = bootFirst(backend, stamp, patience);
    } catch (BootException | UserException e) {
      String why = String.valueOf(e.getMessage());
      Backend failed = backend;
      Optional<Backend> fallback = failed.fallback(why);
      if (fallback.isEmpty()) {
        throw e;
      }
      instances.forEach(Instance::close);
      instances.clear();
      incidents.clear();
      backend = fallback.get();
      wiring = bootFirst(backend, stamp, patience);
      if (!failed.takeBlame(why)) {
        throw e;
      }
    }
    Instance first = instances.getFirst();
    Target described = await(target);
    wiring.trimmer().ifPresent(trimmer -> trimmer.keep(kept));
    MachineReport report =
        new MachineCheck(first, config, onCrash)
            .run(described, backend.factsFile(), options.cold());
    for (Instance instance : instances) {
      int index = loops.size();
      FuzzingLoop loop = new FuzzingLoop(instance, dispatcher, () -> assignment(index), onCrash);
      loops.add(loop);
      spawn(instance.name(), loop::run);
    }
    ready.complete(report);
  }

  private Wiring bootFirst(Backend backend, KernelStamp stamp, Patience patience)
      throws BootException, IOException, InterruptedException {
    accelerator = backend.accelerator();
    trims = backend.trims() && !options.changedFiles().isEmpty();
    Wiring wiring = wire(backend, stamp, patience);
    for (int index = 0; index < config.vmCount(); index++) {
      instances.add(new Instance(backend.nameOf(name, index), backend.create(index), wiring));
    }
    Instance first = instances.getFirst();
    // Probes ask what the kernel has, which needs no detector.
    first.check(CheckLevel.LIGHT);
    first.guest();
    backend.booted();
    return wiring;
  }

  /**
   * The last VMs are the light ones. They lend only if no other can, since they do the most work.
   */
  private FuzzingLoop.Assignment assignment(int index) {
    int fullVms = config.vmCount() - (trims ? lightVms : 0);
    boolean full = index < fullVms;
    return new FuzzingLoop.Assignment(
        full ? CheckLevel.FULL : CheckLevel.LIGHT, full || fullVms <= 0, source, lightSource);
  }

  private static Target await(Future<Target> target) throws InterruptedException {
    try {
      return target.get();
    } catch (ExecutionException e) {
      throw new UserException("there are no descriptions: " + e.getCause(), e);
    }
  }

  private Wiring wire(Backend backend, KernelStamp stamp, Patience patience) {
    Environment asked = config.environment();
    return new Wiring(
        rpc.join(),
        new Environment(
            asked.sandbox(),
            asked.procs(),
            asked.cover(),
            asked.coverEdges(),
            asked.remoteCover(),
            backend.slowdown()),
        config.vmlinux(),
        new Crashes(config.crashFilters(), config.vmlinux()),
        stamp,
        patience,
        backend.bootLimit(),
        options.debug(),
        config.vm() instanceof VmConfig.External external && external.consoles().isEmpty(),
        watched,
        new AtomicInteger(),
        incidents,
        trims
            ? Trimmer.of(KernelBinary.open(config.vmlinux()), options.changedFiles())
            : Optional.empty());
  }

  private void spawn(String threadName, Task task) {
    Thread thread = Thread.ofPlatform().daemon().name(threadName).unstarted(() -> guard(task));
    threads.add(thread);
    thread.start();
  }

  private void guard(Task task) {
    try {
      if (!closed) {
        task.run();
      }
    } catch (InterruptedException e) {
      log.trace("{} stops", name, e);
    } catch (BootException e) {
      // Before the context is ready, the caller decides what a failed boot means.
      if (ready.completeExceptionally(e)) {
        dispatcher.close();
      } else {
        fail(new UserException(requireNonNull(e.getMessage()), e));
      }
    } catch (UserException e) {
      fail(e);
    } catch (IOException | RuntimeException | Error e) {
      fail(new UserException(name + ": the VMs failed: " + e, e));
    }
  }

  private void fail(UserException cause) {
    if (!closed) {
      failure.complete(cause);
      ready.completeExceptionally(cause);
      dispatcher.close();
    }
  }
}
