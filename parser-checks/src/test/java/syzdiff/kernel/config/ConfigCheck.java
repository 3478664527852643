package syzdiff.kernel.config;

import static org.assertj.core.api.Assertions.assertThat;
import static syzdiff.checks.Inputs.numbered;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import syzdiff.checks.Check;
import syzdiff.checks.Inputs;
import syzdiff.checks.Shape;
import syzdiff.kernel.crash.CrashFilters;
import syzdiff.kernel.crash.CrashKind;
import syzdiff.kernel.crash.Report;
import syzdiff.kernel.crash.ReportParser;
import syzdiff.prog.error.UserException;
import syzdiff.prog.syzlang.Descriptions;
import syzdiff.prog.types.Syscall;

/** Configs in JSON and YAML, with their expressions and their patterns of calls. */
public final class ConfigCheck implements Check<KernelConfig> {
  private static final Path FILE = Inputs.TESTDATA.resolve("parsers/a.cfg");
  private static final String YAML = "kernel_obj: descriptions\n";

  @Override
  public List<byte[]> seeds() {
    return Stream.of(
            """
            # comment
            {"kernel_obj": "descriptions", "http": ":56741", "procs": 4, "name": "ci", // comment
             "ignores": ["(?i)^warning: [a-z\\\\]]{1,9}(x|\\\\d+){2}"], "disable_syscalls": ["pipe*"],
             "experimental": {"focus_areas": [{"weight": 2.5, "filter": {"files": ["^net/"]}}]},
             "workdir_template": "descriptions", "vm": {"count": 2, "qemu_args": "-a {{TEMPLATE}}"},}
            """,
            YAML
                + "type: isolated\nvm:\n  targets: &t ['a:1', \"[::1]\"]\n  target_dir: |\n    d\n",
            "---\n"
                + YAML
                + "type: none\nrpc: 7000\ncover: !!bool false\nvm: {consoles: [sample.syz]}\n")
        .map(Inputs::bytes)
        .toList();
  }

  @Override
  public KernelConfig parse(byte[] input) {
    JsonNode tree = ConfigText.parse(FILE, input);
    if (namesOutsidePath(tree)) {
      throw new UserException(FILE + ": left unread, as it would depend on this machine's files");
    }
    KernelConfig config = ConfigReader.read(FILE, tree);
    config.calls().disabled(Descriptions.bundled());
    return config;
  }

  @Override
  public void verify(KernelConfig config) {
    assertThat(config.vmCount()).isPositive().isGreaterThanOrEqualTo(config.fuzzingVms());
    assertThat(config.workdir()).isAbsolute();
    Report report = Report.synthetic(CrashKind.WARNING, "WARNING in f", "");
    boolean suppressed = new ReportParser(config.crashFilters()).isSuppressed(report, "a line");
    assertThat(suppressed && config.crashFilters().equals(CrashFilters.NONE)).isFalse();
  }

  @Override
  public void verifyRefusal(UserException refusal) {
    assertThat(refusal).hasMessageFindingMatch("a\\.cfg|_syscalls: ");
  }

  @Override
  public List<Shape> shapes() {
    List<Syscall> calls = Descriptions.bundled().syscalls();
    IntFunction<String> call = i -> '"' + calls.get(i % calls.size()).name() + "\",";
    return List.of(
        Shape.of(
            "JSON that lists 5,000 calls",
            5_000,
            n -> "{kernel_obj: 'descriptions', enable_syscalls: [" + numbered(n, call) + "]}"),
        Shape.of(
            "YAML that lists 5,000 calls",
            5_000,
            n -> YAML + "enable_syscalls: [" + numbered(n, i -> call.apply(i) + "\n ") + "]"),
        Shape.of(
            "YAML comments of the greatest length",
            4,
            n -> YAML + ("#".repeat(ConfigText.MAX_YAML_LINE) + "\n").repeat(n)),
        Shape.of(
            "many expressions",
            1_000,
            n -> YAML + "ignores:\n" + numbered(n, i -> "- ^WARNING.*in f" + i + "\n")),
        Shape.refused("a YAML line of 3 MB", 2_990_000, n -> YAML + "name: " + "x".repeat(n)),
        Shape.refused(
            "many unknown keys", 200_000, n -> YAML + numbered(n, i -> "key" + i + ": 1\n")),
        Shape.refused(
            "many unknown calls",
            100_000,
            n -> YAML + "enable_syscalls:\n" + numbered(n, i -> "- call" + i + "\n")),
        Shape.refused(
            "nested repeats in an expression", 1, n -> YAML + "ignores: ((a{1000}){1000}){1000}"));
  }

  private static boolean namesOutsidePath(JsonNode node) {
    String text = node.asText();
    return text.startsWith("/")
        || text.startsWith("~")
        || text.contains("..")
        || node.valueStream().anyMatch(ConfigCheck::namesOutsidePath);
  }
}
