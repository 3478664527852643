package syzdiff.bench.peer;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import syzdiff.bench.setup.Child;
import syzdiff.bench.setup.Rig;

/** The disk, the login and the machine that syzkaller gets. */
record PeerGuest(Path image, Path key, String qemuArguments) {
  static final String KERNEL_OPTIONS =
      "console=ttyS0 root=/dev/vda nokaslr oops=panic panic_on_warn=1 panic=1 no_timer_check";

  /** Builds the image, with the given files at its top. */
  static PeerGuest make(Rig rig, List<Path> files) throws IOException, InterruptedException {
    List<String> command = new ArrayList<>();
    command.add(rig.settings().root().resolve("bench/guest/make-image").toString());
    command.add(rig.file("guest").toString());
    files.forEach(file -> command.add(file.toString()));
    Child.run(command);
    // syzkaller stretches its time limits when it sees "-accel tcg".
    String cpu = rig.settings().kvm() ? "kvm -cpu host" : "tcg -cpu qemu64,+smep,+smap,+rdrand";
    return new PeerGuest(
        rig.file("guest/image"), rig.file("guest/key"), "-machine q35 -accel " + cpu);
  }

  /** Runs a shell command in the guest whose ssh port is forwarded to the given one. */
  ProcessBuilder ssh(int port, String command) {
    List<String> line = new ArrayList<>(List.of("ssh", "-F", "/dev/null", "-i", key.toString()));
    for (String option :
        List.of("UserKnownHostsFile=/dev/null", "StrictHostKeyChecking=no", "BatchMode=yes")) {
      line.addAll(List.of("-o", option));
    }
    line.addAll(List.of("-p", Integer.toString(port), "root@127.0.0.1", command));
    return new ProcessBuilder(line);
  }
}
