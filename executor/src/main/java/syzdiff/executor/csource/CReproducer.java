package syzdiff.executor.csource;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import syzdiff.executor.encoding.Effect;
import syzdiff.executor.encoding.Lowering;
import syzdiff.executor.encoding.Step;
import syzdiff.executor.encoding.TimeLimits;
import syzdiff.executor.guest.Environment;
import syzdiff.executor.request.ReproOptions;
import syzdiff.prog.program.CallProperties;
import syzdiff.prog.program.DataArg;
import syzdiff.prog.program.Preemption;
import syzdiff.prog.program.Program;
import syzdiff.prog.text.ProgramText;

/** Writes a program as one C file that needs nothing but a C library, and compiles it. */
public final class CReproducer {
  private static final int MAX_COMMENT = 300;
  private static final int MAX_COMPILER_OUTPUT = 2000;
  private static final long COMPILE_MINUTES = 2;

  /** The agent does not count this against a program's time, but a reproducer does. */
  private static final int DEVICE_SET_UP_MILLIS = 5000;

  private final SourceBundle bundle = new SourceBundle();
  private final StringBuilder text = new StringBuilder();
  private final List<String> machineSetUp = new ArrayList<>();
  private final Program program;
  private final ReproOptions options;
  private final List<Step> steps;

  private CReproducer(Program program, ReproOptions options, List<Step> steps) {
    this.program = program;
    this.options = options;
    this.steps = steps;
  }

  /** The sandbox is that of the options; the environment only stretches time limits. */
  public static String source(Program program, ReproOptions options, Environment environment) {
    var reproducer = new CReproducer(program, options, Lowering.lower(program, environment));
    reproducer.writeProgram();
    reproducer.writeMain(TimeLimits.programMillis(program, environment));
    return reproducer.bundle.around(reproducer.text.toString());
  }

  /** Returns a static executable, which must only ever be run in a guest. */
  public static byte[] compile(String source) throws IOException, InterruptedException {
    Path directory = Files.createTempDirectory("syz-diff-repro");
    try {
      Files.writeString(directory.resolve("repro.c"), source);
      Path log = directory.resolve("log");
      Process gcc =
          new ProcessBuilder("gcc", "-static", "-pthread", "-s", "-o", "repro", "repro.c")
              .directory(directory.toFile())
              .redirectErrorStream(true)
              .redirectOutput(log.toFile())
              .start();
      try {
        if (!gcc.waitFor(COMPILE_MINUTES, TimeUnit.MINUTES) || gcc.exitValue() != 0) {
          throw new IOException(
              "gcc could not compile repro.c: "
                  + Ascii.truncate(Files.readString(log), MAX_COMPILER_OUTPUT, "..."));
        }
      } finally {
        gcc.destroyForcibly();
      }
      return Files.readAllBytes(directory.resolve("repro"));
    } finally {
      MoreFiles.deleteRecursively(directory, RecursiveDeleteOption.ALLOW_INSECURE);
    }
  }

  /** One function for each call, then one that runs them all. */
  private void writeProgram() {
    bundle.requireSystem("unistd.h");
    bundle.require("runtime/memory.h");
    var writer = new CallWriter(bundle, steps);
    text.append(writer.variables());
    List<String> comments = ProgramText.format(program).lines().toList();
    List<String> sequence = new ArrayList<>();
    List<String> body = new ArrayList<>();
    int index = 0;
    for (Step step : steps) {
      (step instanceof Step.Clear ? sequence : body).addAll(writer.statements(step, index));
      if (step instanceof Step.Invoke invoke) {
        Preemption place = invoke.call().properties().preemption();
        if (place != null) {
          declare(place, CallWriter.preemptionVariable(index));
          sequence.addFirst("preempt_share_cpu();");
          sequence.add("preempt_expect();");
        }
        text.append("// " + Ascii.truncate(comments.get(index), MAX_COMMENT, "...") + "\n");
        function("static void call_" + index + "(void)", body);
        sequence.add(start(invoke, "call_" + index));
        if (place != null) {
          sequence.add("preempt_await();");
        }
        body.clear();
        index++;
      }
    }
    if (options.threaded()) {
      bundle.require("repro/threads.h");
      sequence.add("await_threads();");
    }
    sequence.addAll(0, provideDevices());
    function("static void program(void)", sequence);
  }

  /** Each round starts with no USB device, and with a controller and radios of its own. */
  private List<String> provideDevices() {
    Set<Effect> effects = Effect.of(steps);
    List<String> statements = new ArrayList<>();
    if (effects.contains(Effect.USB)) {
      bundle.require("environment/usb_bus.h");
      statements.add("usb_bus_settle();");
    }
    if (effects.contains(Effect.BLUETOOTH)) {
      bundle.require("environment/bluetooth.h");
      statements.add("bluetooth_provide();");
    }
    if (effects.contains(Effect.WIFI)) {
      bundle.require("environment/wifi.h");
      statements.add("wifi_provide();");
    }
    return statements;
  }

  private void declare(Preemption place, String variable) {
    bundle.require("runtime/preempt.h");
    bundle.require("repro/symbols.h");
    text.append(
        "// The next call is stopped in %s while the others go on.\n".formatted(place.place()));
    text.append("// In another build, set_up_machine needs the offset of that line.\n");
    text.append("static uint64_t %s;\n\n".formatted(variable));
    machineSetUp.add(
        "%s = kernel_symbol(\"%s\") + 0x%x;".formatted(variable, place.symbol(), place.offset()));
  }

  private String start(Step.Invoke invoke, String function) {
    if (!options.threaded()) {
      return function + "();";
    }
    CallProperties properties = invoke.call().properties();
    return properties.async() || properties.preemption() != null
        ? "run_async(" + function + ");"
        : "run_threaded(" + function + ", " + invoke.patienceMillis() + ");";
  }

  private void writeMain(int limitMillis) {
    bundle.require("repro/loop.h");
    Set<Effect> effects = Effect.of(steps);
    List<String> fields = new ArrayList<>();
    fields.add("program = program");
    fields.add("sandbox = SANDBOX_" + options.sandbox());
    fields.add("repeat = " + options.repeat());
    boolean hasDevices = !provideDevices().isEmpty();
    fields.add("limit_millis = " + (limitMillis + (hasDevices ? DEVICE_SET_UP_MILLIS : 0)));
    if (!effects.isEmpty()) {
      fields.add("effects = " + effects.stream().map(e -> "EFFECT_" + e).collect(joining(" | ")));
    }
    if (program.calls().stream().anyMatch(call -> call.properties().failNth() > 0)) {
      machineSetUp.add("fault_set_up();");
    }
    if (needsEnvironment(effects)) {
      bundle.require("environment/environment.h");
      function(
          "static void ignore_feature(const char *feature, const char *missing)",
          List.of("(void)feature;", "(void)missing;"));
      machineSetUp.add("environment_set_up_machine(ignore_feature);");
      fields.add("set_up_network = environment_set_up_network");
      fields.add("set_up_directory = environment_set_up_directory");
      fields.add("reset = environment_reset");
    }
    if (!machineSetUp.isEmpty()) {
      function("static void set_up_machine(void)", machineSetUp);
      fields.add("set_up_machine = set_up_machine");
    }
    List<String> main = new ArrayList<>();
    main.add("return reproduce(&(struct reproducer){");
    fields.forEach(field -> main.add("\t." + field + ","));
    main.add("});");
    function("int main(void)", main);
  }

  /**
   * Whether the program can reach network devices, loop devices, cgroups, binfmt_misc or settings.
   */
  private boolean needsEnvironment(Set<Effect> effects) {
    return effects.contains(Effect.NETWORK)
        || effects.contains(Effect.MOUNTS)
        || steps.stream().anyMatch(step -> step instanceof Step.Invoke invoke && invoke.opensGlob())
        || program.calls().stream()
            .flatMap(call -> call.find(DataArg.class).stream())
            .anyMatch(data -> data.text().contains("cgroup") || data.text().startsWith("/dev/loop"))
        || program.calls().stream().anyMatch(call -> call.syscall().name().contains("binfmt"));
  }

  private void function(String signature, List<String> statements) {
    text.append(signature).append("\n{\n");
    statements.forEach(statement -> text.append('\t').append(statement).append('\n'));
    text.append("}\n\n");
  }
}
