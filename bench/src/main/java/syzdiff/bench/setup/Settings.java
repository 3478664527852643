package syzdiff.bench.setup;

import com.google.common.base.Splitter;
import com.google.common.primitives.Ints;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import syzdiff.prog.error.UserException;

/**
 * The benchmark's variables, which docs/performance.md explains.
 *
 * @param root the checkout
 * @param measures those to run; none means all that apply
 * @param old a checkout of another version of syz-diff
 * @param sample how long a steady rate is watched
 */
public record Settings(
    Path root,
    Path out,
    List<String> measures,
    Optional<Path> peer,
    Optional<Path> syzkaller,
    boolean kvm,
    Duration sample,
    Duration fuzzing,
    Duration peerLimit,
    Optional<RealCase> real,
    Optional<Path> old) {

  public static Settings read(Path root, Map<String, String> variables) {
    Optional<Path> peer = folder(variables, "PEER", "bin/syz-diff");
    String accelerator = value(variables, "ACCEL").orElse("tcg");
    if (!List.of("tcg", "kvm").contains(accelerator)) {
      throw new UserException("ACCEL must be tcg or kvm, not " + accelerator);
    }
    return new Settings(
        root,
        value(variables, "OUT").map(Path::of).orElse(root.resolve("target/bench")).toAbsolutePath(),
        Splitter.on(' ').omitEmptyStrings().splitToList(value(variables, "MEASURES").orElse("")),
        peer,
        folder(variables, "SYZKALLER", "sys/linux").or(() -> peer),
        accelerator.equals("kvm"),
        seconds(variables, "SAMPLE", 20),
        seconds(variables, "FUZZING", 600),
        seconds(variables, "PEER_LIMIT", 1800),
        realCase(variables),
        folder(variables, "OLD", "bin/syz-diff"));
  }

  /** The checkout whose descriptions both tools use where they are compared. */
  public Optional<Path> sharedDescriptions() {
    return peer.or(() -> syzkaller);
  }

  public Path requirePeer() {
    return peer.orElseThrow(() -> new UserException("set PEER to a built syzkaller checkout"));
  }

  public Path testdata(String name) {
    return root.resolve("testdata").resolve(name);
  }

  public RealCase requireReal() {
    return real.orElseThrow(
        () -> new UserException("set PATCH and KCONFIG to a patch and a config of a real kernel"));
  }

  private static Optional<RealCase> realCase(Map<String, String> variables) {
    return value(variables, "PATCH")
        .map(patch ->
            RealCase.of(
                Path.of(value(variables, "SRC").orElse("/usr/src/linux-source-6.1.tar.xz")),
                Path.of(
                    value(variables, "KCONFIG")
                        .orElseThrow(() -> new UserException("PATCH needs KCONFIG"))),
                Path.of(patch).toAbsolutePath(),
                value(variables, "CORPUS").map(Path::of)));
  }

  private static Optional<String> value(Map<String, String> variables, String name) {
    return Optional.ofNullable(variables.get(name)).filter(text -> !text.isBlank());
  }

  private static Optional<Path> folder(Map<String, String> variables, String name, String content) {
    Optional<Path> folder = value(variables, name).map(text -> Path.of(text).toAbsolutePath());
    if (folder.isPresent() && !Files.exists(folder.get().resolve(content))) {
      throw new UserException("%s=%s has no %s".formatted(name, folder.get(), content));
    }
    return folder;
  }

  private static Duration seconds(Map<String, String> variables, String name, int usual) {
    Integer seconds = Ints.tryParse(value(variables, name).orElse(Integer.toString(usual)));
    if (seconds == null || seconds <= 0) {
      throw new UserException(name + " must be a number of seconds, not " + variables.get(name));
    }
    return Duration.ofSeconds(seconds);
  }
}
