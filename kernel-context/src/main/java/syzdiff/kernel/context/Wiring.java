package syzdiff.kernel.context;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import syzdiff.executor.guest.Environment;
import syzdiff.kernel.hooks.Trimmer;
import syzdiff.kernel.rpc.RpcServer;

/**
 * What all VMs of one context share.
 *
 * @param debug whether console lines are logged
 * @param anyRunner whether a VM takes whichever runner joins next, whatever its name
 * @param watched the coverage points that guests report
 * @param boots numbers the real boots
 * @param trimmer empty if the kernel runs as built
 */
record Wiring(
    RpcServer rpc,
    Environment environment,
    Path vmlinux,
    Crashes crashes,
    KernelStamp stamp,
    Patience patience,
    Duration bootLimit,
    boolean debug,
    boolean anyRunner,
    AtomicReference<long[]> watched,
    AtomicInteger boots,
    Incidents incidents,
    Optional<Trimmer> trimmer) {}
