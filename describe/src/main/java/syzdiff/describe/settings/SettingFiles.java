package syzdiff.describe.settings;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import syzdiff.describe.kernel.Description;
import syzdiff.describe.kernel.Family;
import syzdiff.describe.kernel.FilePaths;
import syzdiff.describe.kernel.Leads;
import syzdiff.describe.kernel.PatchedKernel;
import syzdiff.describe.shapes.InferredCall;
import syzdiff.describe.shapes.SeedText;
import syzdiff.describe.shapes.SyzlangFile;
import syzdiff.describe.shapes.TypeShape;
import syzdiff.describe.shapes.TypeShape.Part;
import syzdiff.describe.sockets.Protocol;
import syzdiff.describe.sockets.Traffic;
import syzdiff.prog.api.Internal;

/** Describes each file's open, read and write, and writes seeds that then put the value to use. */
@Internal
public final class SettingFiles implements Family {
  private static final int MAX_SETTINGS = 10;

  /** Each of these values gets a program of its own, for the nearest files. */
  private static final int SINGLE_VALUES = 3;

  private static final int MAX_WRITES = 24;
  private static final int NEAR = 30;
  private static final long O_NONBLOCK = 0x800;

  /** From a word in a sysctl's path to the table of the protocol that is likely to read it. */
  private static final List<Map.Entry<String, String>> READERS =
      List.of(
          Map.entry("/unix/", "unix_dgram_ops"),
          Map.entry("/sctp/", "sctp_prot"),
          Map.entry("/mptcp/", "mptcp_prot"),
          Map.entry("/ipv6/", "udpv6_prot"),
          Map.entry("/udp_", "udp_prot"),
          Map.entry("/net/", "tcp_prot"));

  @Override
  public String name() {
    return "settings";
  }

  @Override
  public Description describe(PatchedKernel kernel) {
    SyzlangFile file = new SyzlangFile("setting");
    Map<String, Optional<Traffic>> protocols = new HashMap<>();
    List<List<String>> seeds = new ArrayList<>();
    for (Setting setting : new SettingFinder(kernel).find(MAX_SETTINGS)) {
      Optional<Traffic> traffic =
          READERS.stream()
              .filter(each ->
                  setting.isSysctl() && setting.patterns().getFirst().contains(each.getKey()))
              .findFirst()
              .flatMap(each ->
                  protocols.computeIfAbsent(
                      each.getValue(), table -> traffic(kernel, file, table)));
      List<String> programs = describe(file, setting, traffic);
      if (setting.distance() < Leads.SAME_FILE) {
        seeds.add(programs);
      }
    }
    return new Description(file.text(), Description.inTurn(seeds), List.of());
  }

  private static Optional<Traffic> traffic(PatchedKernel kernel, SyzlangFile file, String table) {
    return Protocol.named(kernel, table).stream()
        .findFirst()
        .map(each -> new Traffic(kernel, file, each));
  }

  private static List<String> describe(
      SyzlangFile file, Setting setting, Optional<Traffic> traffic) {
    String name = setting.name().replace(FilePaths.NUMBER, "").replace("*", "");
    file.heading(setting.patterns().getFirst());
    List<InferredCall> opening = new ArrayList<>();
    if (!setting.directory().isEmpty()) {
      TypeShape path = new TypeShape.Strings("", List.of(setting.directory()), 0, true);
      opening.add(
          file.call(
              "mkdir",
              "item",
              "",
              new Part("path", new TypeShape.Reference("in", path)),
              new Part("mode", TypeShape.constant(0777))));
    }
    String readable = file.resource("fd_readable", "[fd]");
    InferredCall openToRead = open(file, "read_" + name, setting, readable, 0);
    InferredCall read =
        transfer(
            file,
            "read",
            "text",
            readable,
            new TypeShape.Reference("out", new TypeShape.Blob(0, 0, 4096)));
    if (setting.values().isEmpty()) {
      SeedText seed = new SeedText();
      opening.forEach(seed::add);
      return List.of(seed.add(openToRead).add(read).add(read).text());
    }
    String writable = file.resource("fd_" + name, "[fd]");
    opening.add(open(file, name, setting, writable, 1));
    TypeShape.Strings values = new TypeShape.Strings(name + "_values", setting.values(), 0, false);
    // A sysctl ignores what is written anywhere but at its start.
    String call = setting.isSysctl() ? "pwrite64" : "write";
    InferredCall write =
        transfer(file, call, name, writable, new TypeShape.Reference("in", values));
    transfer(
        file, call, name + "_bytes", writable, new TypeShape.Reference("in", TypeShape.Blob.ANY));

    List<List<String>> batches = new ArrayList<>();
    setting.values().stream()
        .limit(setting.distance() > NEAR ? 1 : SINGLE_VALUES)
        .forEach(value -> batches.add(List.of(value)));
    if (setting.distance() <= NEAR) {
      batches.add(1, setting.values().stream().limit(MAX_WRITES).toList());
    }
    List<String> seeds = new ArrayList<>();
    for (List<String> batch : batches) {
      SeedText seed = new SeedText();
      opening.forEach(seed::add);
      batch.forEach(value -> seed.add(write, new SeedText.Variation(values, 0, value)));
      if (batch.size() == 1 && traffic.isPresent()) {
        traffic.get().open(seed);
        traffic.get().exchange(seed);
      }
      seeds.add(seed.add(openToRead).add(read).text());
    }
    return seeds;
  }

  private static InferredCall open(
      SyzlangFile file, String name, Setting setting, String resource, long access) {
    TypeShape flags = TypeShape.constant(access | O_NONBLOCK);
    return file.open(
        name, resource, new TypeShape.Glob(setting.patterns()), flags, setting.isNew());
  }

  private static InferredCall transfer(
      SyzlangFile file, String call, String name, String resource, TypeShape data) {
    List<Part> arguments = new ArrayList<>();
    arguments.add(new Part("fd", new TypeShape.Handle(resource, false)));
    arguments.add(new Part("data", data));
    arguments.add(new Part("size", new TypeShape.Length("data", true, Long.BYTES)));
    if (call.equals("pwrite64")) {
      arguments.add(new Part("offset", TypeShape.constant(0)));
    }
    return file.call(call, name, "", arguments.toArray(Part[]::new));
  }
}
