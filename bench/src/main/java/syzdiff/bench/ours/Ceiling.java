package syzdiff.bench.ours;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import syzdiff.bench.setup.Child;
import syzdiff.bench.setup.Rig;
import syzdiff.executor.rpc.BinaryRun;
import syzdiff.executor.rpc.GuestSession;
import syzdiff.executor.runner.Runner;
import syzdiff.kernel.config.ConfigReader;
import syzdiff.kernel.config.KernelConfig;
import syzdiff.kernel.config.VmConfig;
import syzdiff.kernel.rpc.RpcServer;
import syzdiff.kernel.vm.Vm;
import syzdiff.kernel.vm.qemu.QemuBackend;
import syzdiff.prog.error.UserException;

/** How fast a guest can go at all: the calls of ten-calls.syz from a bare C loop, with KCOV on. */
public final class Ceiling {
  private static final Duration SLACK = Duration.ofMinutes(2);

  private Ceiling() {}

  public static void measure(Rig rig) throws IOException, InterruptedException, TimeoutException {
    Duration sample = rig.settings().sample();
    Path binary = rig.file("ten-calls");
    Path source = rig.settings().root().resolve("bench/guest/ten-calls.c");
    Child.run(
        List.of(
            "gcc",
            "-O2",
            "-Wall",
            "-Wextra",
            "-Werror",
            "-static",
            "-DSECONDS=" + sample.toSeconds(),
            "-o",
            binary.toString(),
            source.toString()));
    BinaryRun run = runInGuest(rig, Files.readAllBytes(binary), sample.multipliedBy(3).plus(SLACK));
    if (run.timedOut() || run.status() != 0) {
      throw new UserException("the C loop failed: " + run.output());
    }
    run.output()
        .lines()
        .map(line -> line.split(" "))
        .forEach(words -> rig.record(words[0], Double.parseDouble(words[1])));
  }

  private static BinaryRun runInGuest(Rig rig, byte[] binary, Duration limit)
      throws IOException, InterruptedException, TimeoutException {
    KernelConfig config =
        ConfigReader.read(OurRun.config(rig, "vm", rig.baseKernel(), Optional.empty(), Map.of()));
    Vm vm =
        QemuBackend.open("vm", config, (VmConfig.Qemu) config.vm(), rig.file("cache"), true)
            .create(0);
    try (RpcServer rpc = new RpcServer();
        var unusedConsole = vm.boot();
        var unusedRunner = Runner.start(vm.connect().orElseThrow(), rpc.channel(), "vm")) {
      GuestSession session = rpc.service().awaitSession("vm", SLACK);
      session.setUp(config.environment());
      return session.runBinary(binary, limit);
    } finally {
      vm.stop();
    }
  }
}
