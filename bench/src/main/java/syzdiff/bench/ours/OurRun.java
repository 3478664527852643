package syzdiff.bench.ours;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import syzdiff.bench.setup.Child;
import syzdiff.bench.setup.Rig;
import syzdiff.bench.setup.Web;
import syzdiff.kernel.build.BuiltKernel;

/** The real command, watched through its page. Its cache is the measure's own, and starts empty. */
final class OurRun implements AutoCloseable {
  private final ObjectMapper json = new ObjectMapper();
  private final Child child;

  /** The counters of result.json, and the process's CPU time. */
  record Counts(
      double seconds,
      double firstProgram,
      long programs,
      long basePrograms,
      long calls,
      int corpus,
      int coverage,
      double cpuSeconds) {}

  /**
   * @param vm keys that replace or add to the usual shape
   */
  OurRun(
      Rig rig,
      BuiltKernel patched,
      Optional<Path> syzkaller,
      Map<String, ?> vm,
      List<String> options)
      throws IOException, InterruptedException {
    this(rig, rig.settings().root(), patched, syzkaller, vm, vm, options);
  }

  /**
   * @param checkout of the version to run
   */
  OurRun(
      Rig rig,
      Path checkout,
      BuiltKernel patched,
      Optional<Path> syzkaller,
      Map<String, ?> baseVm,
      Map<String, ?> vm,
      List<String> options)
      throws IOException, InterruptedException {
    List<String> command = new ArrayList<>();
    command.add(checkout.resolve("bin/syz-diff").toString());
    command.addAll(
        List.of("-base", config(rig, "base", rig.baseKernel(), syzkaller, baseVm).toString()));
    command.addAll(List.of("-new", config(rig, "new", patched, syzkaller, vm).toString()));
    command.addAll(List.of("-http", ":0", "-seed", "1"));
    command.addAll(options);
    ProcessBuilder builder = new ProcessBuilder(command);
    builder.environment().put("SYZ_DIFF_CACHE", rig.file("cache").toString());
    child = new Child(builder, rig.file("log"));
  }

  static Path config(
      Rig rig, String name, BuiltKernel kernel, Optional<Path> syzkaller, Map<String, ?> vm)
      throws IOException {
    Map<String, Object> shape = new HashMap<>(vm);
    shape.put("qemu_args", rig.settings().kvm() ? "-accel kvm" : "-accel tcg");
    Map<String, Object> keys = rig.keys(name, kernel, shape);
    syzkaller.ifPresent(checkout -> keys.put("syzkaller", checkout.toString()));
    return rig.writeConfig(name, keys);
  }

  Child child() {
    return child;
  }

  /** Returns the seconds from the command to the first program's answer. */
  double awaitFirstProgram() throws IOException, InterruptedException {
    Counts counts = await("the first program", now -> now.programs() > 0);
    return child.seconds() - (counts.seconds() - counts.firstProgram());
  }

  Counts await(String what, Predicate<Counts> condition) throws IOException, InterruptedException {
    return child.await(what, () -> Optional.of(counts()).filter(condition));
  }

  Counts counts() throws IOException, InterruptedException {
    String page = child.await("the page", () -> child.firstLine("the page is at (\\S+)")).text();
    JsonNode stats = json.readTree(Web.get(page + "api/result")).path("stats");
    return new Counts(
        stats.path("seconds").asDouble(),
        stats.path("first_program_s").asDouble(),
        stats.path("programs").asLong(),
        stats.path("base_programs").asLong(),
        stats.path("calls").asLong(),
        stats.path("corpus").asInt(),
        stats.path("coverage").asInt(),
        child.cpuSeconds());
  }

  @Override
  public void close() {
    child.close();
  }
}
