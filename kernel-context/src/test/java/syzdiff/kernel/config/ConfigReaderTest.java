package syzdiff.kernel.config;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.net.HostAndPort;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import syzdiff.executor.guest.Environment;
import syzdiff.executor.guest.Sandbox;
import syzdiff.patchfocus.focus.AreaFilter;
import syzdiff.prog.error.UserException;
import syzdiff.prog.syzlang.Descriptions;
import syzdiff.prog.types.Syscall;
import syzdiff.prog.types.Target;

class ConfigReaderTest {
  @TempDir Path folder;

  @BeforeEach
  void makeKernel() throws IOException {
    Files.createDirectories(folder.resolve("build/source"));
  }

  @Test
  void kernelObjAloneIsACompleteConfig() throws IOException {
    KernelConfig config = read("{\"kernel_obj\": \"build\"}");

    assertThat(config.kernelObj()).isEqualTo(folder.resolve("build"));
    assertThat(config.kernelSrc()).isEqualTo(folder.resolve("build/source").toRealPath());
    assertThat(config.workdir()).isEqualTo(folder.resolve("new-workdir"));
    assertThat(config.vmCount()).isEqualTo(1);
    assertThat(config.http()).isEmpty();
    assertThat(config.notices()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "# comment\n{\n # another\n \"kernel_obj\": \"build\", \"vm\": {\"count\": 3,},}",
        "\uFEFF{\"Kernel_Obj\": \"build\",\r\n\"VM\": {\"Count\": \"3\"}} // done\r\n",
        "---\nkernel_obj: build\nvm:\n  count: 3\n",
        "\uFEFF# comment\r\nkernel_obj: 'build'\r\nhttp:\r\nvm: {count: 3}\r\n",
      })
  void theWaysThatPeopleSaveConfigsAllWork(String text) throws IOException {
    assertThat(read(text).vmCount()).isEqualTo(3);
  }

  @Test
  void aSyzkallerConfigIsUnderstoodAndItsOtherKeysAreNamedOnce() throws IOException {
    Files.createFile(folder.resolve("disk.img"));
    KernelConfig config =
        read(
            """
            {"target": "linux/amd64", "type": "qemu", "name": "ci", "hub_addr": "hub",
             "kernel_obj": "build", "workdir": "~/work", "http": ":56741", "image": "disk.img",
             "procs": 4, "sandbox": "namespace", "reproduce": false,
             "experimental": {"cover_edges": false, "focus_areas": [
               {"name": "net", "weight": 2.5, "filter": {"files": ["^net/"]}}]},
             "vm": {"count": 2, "cpu": 2, "mem": 2048, "qemu_args": "-enable-kvm  -cpu host"}}
            """);

    assertThat(config.workdir()).isEqualTo(Path.of(System.getProperty("user.home"), "work"));
    assertThat(config.http()).contains(HostAndPort.fromParts("127.0.0.1", 56741));
    assertThat(config.environment())
        .isEqualTo(new Environment(Sandbox.NAMESPACE, 4, true, false, true, 1));
    assertThat(config.focusAreas())
        .containsExactly(new AreaFilter("net", 2.5, List.of("^net/"), List.of(), List.of()));
    VmConfig.Qemu qemu = (VmConfig.Qemu) config.vm();
    assertThat(qemu.arguments()).containsExactly("-enable-kvm", "-cpu", "host");
    assertThat(qemu.bootImage(config.kernelObj())).isEmpty();
    assertThat(config.notices()).singleElement().asString().endsWith("name, hub_addr");
  }

  @Test
  void allMistakesComeAtOnceWithSuggestions() {
    assertThatThrownBy(() ->
            read(
                """
                {"kernel_obj": "gone", "enable_syscall": [], "procs": 99, "cover": "maybe",
                 "ignores": ["("], "http": "nowhere", "vm": {"cout": 1, "mem": "2G"}}
                """))
        .isInstanceOf(UserException.class)
        .hasMessageContainingAll(
            "gone does not exist",
            "enable_syscall: unknown key; did you mean \"enable_syscalls\"?",
            "procs: expected a whole number from 1 to 32, found 99",
            "cover: expected true or false",
            "ignores: \"(\" is not an RE2 expression",
            "http: expected an address",
            "vm.cout: unknown key; did you mean \"count\"?",
            "vm.mem: expected a whole number");
  }

  @Test
  void yamlKeepsTheZerosThatWereWritten() throws IOException {
    Files.createDirectory(folder.resolve("6.10"));
    KernelConfig config = read("kernel_obj: 6.10\nprocs: 0x10\nvm: {count: 010}\n---\n");

    assertThat(config.kernelObj()).isEqualTo(folder.resolve("6.10"));
    assertThat(config.environment().procs()).isEqualTo(16);
    assertThat(config.vmCount()).isEqualTo(10);
  }

  @Test
  void yamlThatWouldBeMisreadIsRefusedWithItsPlace() {
    assertThatThrownBy(() -> read("kernel_obj: &dir build\nworkdir: *dir\n"))
        .hasMessageContainingAll("new.cfg:2:", "the alias *dir");
    assertThatThrownBy(() -> read("kernel_obj: build\n---\nprocs: 2\n"))
        .hasMessageContaining("a second document");
  }

  @Test
  void aSyntaxErrorGivesItsPlace() {
    assertThatThrownBy(() -> read("{\n\"kernel_obj\": \"build\"\n\"procs\": 1}"))
        .hasMessageContaining("new.cfg:3:1: malformed JSON");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "[]", "just words", "{", "a: [", "{\"procs\":1,\"procs\":2}", "{}{}"})
  void whatIsNoConfigIsRefused(String text) {
    assertThatThrownBy(() -> read(text))
        .isInstanceOf(UserException.class)
        .hasMessageContaining("new.cfg");
  }

  @Test
  void hugeAndDeepFilesAreRefused() {
    assertThatThrownBy(() -> read(" ".repeat(ConfigText.MAX_BYTES + 1)))
        .hasMessageContaining("3 MB");
    assertThatThrownBy(() -> read("{\"a\":".repeat(5000))).hasMessageContaining("nesting");
    assertThatThrownBy(() -> read("a: " + "[".repeat(5000))).isInstanceOf(UserException.class);
  }

  @Test
  void overlongValuesAreRefused() {
    assertThatThrownBy(() -> read("name: " + "x".repeat(70_000)))
        .hasMessageContaining("a line of YAML has at most");
    assertThatThrownBy(() ->
            read(
                "{workdir: '%s', vm: {qemu_args: '%s'}}"
                    .formatted("x".repeat(5000), "x".repeat(70_000))))
        .hasMessageContainingAll("workdir: a path has at most", "qemu_args: has more than");
  }

  @Test
  void onlyTheFirstHundredMistakesAreListed() {
    String keys = IntStream.range(0, 500).mapToObj(i -> "k" + i + ": 1\n").collect(joining());
    assertThatThrownBy(() -> read(keys)).message().hasLineCount(1 + Section.MAX_PROBLEMS);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "((a{1000}){1000}){1000}",
        "(a{99}[)]\\)\\Q)\\E){1,99}",
        "(a{99}[[:digit:])]){99,}",
        "a{99}(?i){99}",
        "a{99}\\Q\\E{99}"
      })
  void anExpressionThatRepeatsTooMuchIsRefusedBeforeItIsCompiled(String expression) {
    assertThatThrownBy(() -> ignoring(expression)).hasMessageContaining("repeats written out");
  }

  @Test
  void otherExpressionsThatRe2jCannotBearAreRefused() {
    assertThatThrownBy(() -> ignoring("(".repeat(101) + ")".repeat(101)))
        .hasMessageContaining("100 levels");
    assertThatThrownBy(() -> ignoring("(?i)\\x{1c80}")).hasMessageContaining("only ASCII");
    assertThatThrownBy(() -> ignoring(Collections.nCopies(1001, "a{1000}").toArray(String[]::new)))
        .hasMessageContaining("characters in all");
  }

  @Test
  void usualRepeatsAreAccepted() {
    String expression = "(?i)(\\d{1,3}\\.){3}[{]0x[0-9a-f]{16}.{0,1000}(a|b){100}";
    assertThat(ignoring(expression).crashFilters().ignores()).containsExactly(expression);
  }

  private KernelConfig ignoring(String... expressions) {
    return ConfigReader.of(
        folder.resolve("new.cfg"), Map.of("kernel_obj", "build", "ignores", expressions));
  }

  @Test
  void anRpcAddressOffLoopbackNeedsTlsAndAToken() {
    assertThatThrownBy(() -> read("{kernel_obj: 'build', type: 'none', rpc: '0.0.0.0:1'}"))
        .hasMessageContaining("needs vm.tls_cert, tls_key and token_file");
  }

  @Test
  void patternsMatchVariantsAndPrefixesAndDisablingWins() {
    Target target = Descriptions.bundled();
    CallPatterns patterns =
        new CallPatterns(List.of("socket", "pipe*"), List.of("socket$unix"), List.of());
    Map<Syscall, String> disabled = patterns.disabled(target);

    assertThat(target.syscalls().stream().filter(call -> !disabled.containsKey(call)))
        .extracting(Syscall::name)
        .contains("socket$packet", "pipe", "pipe2")
        .doesNotContain("socket$unix", "socketpair$unix");
    assertThatThrownBy(
            () -> new CallPatterns(List.of("pippe"), List.of(), List.of()).disabled(target))
        .hasMessageContaining("\"pippe\" matches no described call; did you mean \"pipe\"?");
  }

  @Test
  void differencesThatSpoilTheComparisonAreNamed() throws IOException {
    Files.createDirectories(folder.resolve("other"));
    Files.writeString(folder.resolve("build/.config"), "CONFIG_KCOV=y\nCONFIG_KASAN=y\n");
    Files.writeString(
        folder.resolve("other/.config"), "CONFIG_KCOV=y\n# CONFIG_KASAN is not set\n");

    List<String> warnings =
        ConfigComparison.warnings(
            read("{kernel_obj: 'build', vm: {count: 4}}"),
            read("{kernel_obj: 'other', sandbox: 'setuid'}"));

    assertThat(warnings)
        .satisfiesExactly(
            first -> assertThat(first).contains("sandbox (base: none, patched: setuid)"),
            second -> assertThat(second).endsWith("1 option(s): CONFIG_KASAN"));
  }

  private KernelConfig read(String text) throws IOException {
    return ConfigReader.read(Files.writeString(folder.resolve("new.cfg"), text));
  }
}
