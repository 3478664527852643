package syzdiff.bench.peer;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import syzdiff.bench.setup.Child;
import syzdiff.bench.setup.Rig;
import syzdiff.bench.setup.Web;

/** Runs of ten-calls.syz a second under syz-execprog, with coverage. */
public final class PeerThroughput {
  /** Printed every five seconds. The first interval includes the start of the executor. */
  private static final String COUNT = "executed programs: ([1-9]\\d*)";

  private PeerThroughput() {}

  public static void measure(Rig rig) throws IOException, InterruptedException {
    Path tools = rig.settings().requirePeer().resolve("bin/linux_amd64");
    Path program = rig.settings().testdata("ten-calls.syz");
    PeerGuest guest =
        PeerGuest.make(
            rig, List.of(tools.resolve("syz-execprog"), tools.resolve("syz-executor"), program));
    int port = Web.freePort();
    String command =
        "cd / && ./syz-execprog -repeat 0 -procs 1 -cover -slowdown %d ten-calls.syz"
            .formatted(rig.settings().kvm() ? 1 : 10);
    try (Child qemu = new Child(qemu(rig, guest, port), rig.file("console"))) {
      qemu.await("the guest", () -> qemu.firstLine("ready for ssh"));
      try (Child execprog = new Child(guest.ssh(port, command), rig.file("log"))) {
        Child.Line first = execprog.await("the first programs", () -> skipWarmUp(execprog));
        double end = first.seconds() + rig.settings().sample().toSeconds();
        Child.Line last =
            execprog.await(
                "the last programs",
                () ->
                    execprog.lines(COUNT).stream()
                        .filter(line -> line.seconds() >= end)
                        .findFirst());
        long programs = Long.parseLong(last.text()) - Long.parseLong(first.text());
        rig.record("programs", programs / (last.seconds() - first.seconds()));
      }
    }
  }

  private static Optional<Child.Line> skipWarmUp(Child execprog) {
    return execprog.lines(COUNT).stream().skip(1).findFirst();
  }

  private static ProcessBuilder qemu(Rig rig, PeerGuest guest, int port)
      throws InterruptedException {
    String machine =
        "qemu-system-x86_64 -display none -serial stdio -no-reboot -snapshot -smp 1 -m 1024 %s -device virtio-rng-pci"
            + " -device virtio-net-pci,netdev=net -netdev user,id=net,restrict=on,hostfwd=tcp:127.0.0.1:%d-:22";
    List<String> line =
        new ArrayList<>(List.of(machine.formatted(guest.qemuArguments(), port).split(" ")));
    line.addAll(List.of("-drive", "if=virtio,format=raw,file=" + guest.image()));
    line.addAll(
        List.of("-kernel", rig.baseKernel().obj().resolve("arch/x86/boot/bzImage").toString()));
    line.addAll(List.of("-append", PeerGuest.KERNEL_OPTIONS));
    return new ProcessBuilder(line);
  }
}
