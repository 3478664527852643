package syzdiff.bench.peer;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import syzdiff.bench.setup.Child;
import syzdiff.bench.setup.Rig;
import syzdiff.bench.setup.Web;
import syzdiff.kernel.build.BuiltKernel;

/** syzkaller's syz-diff, with one VM for each kernel and its own defaults otherwise. */
final class PeerRun implements AutoCloseable {
  private final Relay relay = new Relay();
  private final String page = "127.0.0.1:" + Web.freePort();
  private final Rig rig;
  private final PeerGuest guest;
  private final Child child;

  PeerRun(Rig rig, BuiltKernel patched, List<String> options)
      throws IOException, InterruptedException {
    this.rig = rig;
    this.guest = PeerGuest.make(rig, List.of());
    List<String> command = new ArrayList<>();
    command.add(rig.settings().requirePeer().resolve("bin/syz-diff").toString());
    command.addAll(
        List.of("-base", config("base", rig.baseKernel(), "127.0.0.1:0", "").toString()));
    command.addAll(List.of("-new", config("new", patched, relay.peerAddress(), page).toString()));
    command.addAll(options);
    this.child = new Child(new ProcessBuilder(command), rig.file("log"));
    relay.start(child::seconds);
  }

  private Path config(String side, BuiltKernel kernel, String rpc, String http) throws IOException {
    Map<String, ?> vm =
        Map.of(
            "kernel",
            kernel.obj().resolve("arch/x86/boot/bzImage").toString(),
            "cmdline",
            PeerGuest.KERNEL_OPTIONS + " " + mark(side),
            "qemu_args",
            guest.qemuArguments(),
            "image_device",
            "drive if=virtio,format=raw,file=",
            "network_device",
            "virtio-net-pci");
    Map<String, Object> keys = rig.keys(side, kernel, vm);
    keys.putAll(Map.of("target", "linux/amd64", "type", "qemu", "rpc", rpc, "http", http));
    keys.put("syzkaller", rig.settings().requirePeer().toString());
    keys.put("image", guest.image().toString());
    keys.put("sshkey", guest.key().toString());
    return rig.writeConfig(side, keys);
  }

  /** A kernel option with no effect, by which a side's QEMU is told from the other's. */
  private static String mark(String side) {
    return "bench.side=" + side;
  }

  Child child() {
    return child;
  }

  /** The results of the fuzzer's programs on the patched kernel, without the machine check's. */
  List<Relay.Answer> answers() {
    double start =
        child.firstLine("new: adding \\d+ seeds").map(Child.Line::seconds).orElse(Double.MAX_VALUE);
    return relay.answers().stream().filter(answer -> answer.seconds() > start).toList();
  }

  Optional<Relay.Answer> firstAnswer(Predicate<Relay.Answer> wanted) {
    return answers().stream().filter(wanted).findFirst();
  }

  /** Its own count of the coverage points in its corpus. */
  double coverage() throws IOException {
    return Double.parseDouble(
        groups("(?m)^syz_corpus_cover (\\S+)", get("/metrics")).findFirst().orElseThrow());
  }

  List<String> corpus() throws IOException {
    List<String> programs = new ArrayList<>();
    for (String link : groups("\"(/input\\?sig=\\w+)", get("/corpus")).toList()) {
      programs.add(get(link));
    }
    return programs;
  }

  /** Makes the patched side's kernel hit a BUG. The caller closes what this returns. */
  Child provokeCrash() throws IOException {
    String port =
        child.descendants().stream()
            .flatMap(process -> process.info().commandLine().stream())
            .filter(line -> line.contains(mark("new")))
            .flatMap(line -> groups("hostfwd=tcp:127.0.0.1:(\\d+)", line))
            .findFirst()
            .orElseThrow();
    String command = "echo BUG >/sys/kernel/debug/provoke-crash/DIRECT";
    return new Child(guest.ssh(Integer.parseInt(port), command), rig.file("crash-log"));
  }

  private String get(String path) throws IOException {
    return Web.get("http://" + page + path);
  }

  private static Stream<String> groups(String pattern, String text) {
    return Pattern.compile(pattern).matcher(text).results().map(match -> match.group(1));
  }

  @Override
  public void close() throws IOException {
    child.close();
    relay.close();
  }
}
