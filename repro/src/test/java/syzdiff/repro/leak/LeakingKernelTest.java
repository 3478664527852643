package syzdiff.repro.leak;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import syzdiff.kernel.build.BuildSpec;
import syzdiff.kernel.build.KernelBuilder;
import syzdiff.kernel.cache.Caches;
import syzdiff.kernel.config.ConfigReader;
import syzdiff.kernel.config.KernelConfig;
import syzdiff.kernel.context.ContextOptions;
import syzdiff.kernel.context.KernelContext;
import syzdiff.kernel.heap.KernelHeap;
import syzdiff.patchfocus.series.PatchReader;
import syzdiff.prog.program.Program;
import syzdiff.repro.fake.Fakes;

/** The lean kernel with leaks.patch, beside the one without. */
@Tag("kernel")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class LeakingKernelTest {
  private static final String NO_LEAK = "no leak";

  private final List<KernelContext> contexts = new ArrayList<>();
  private CountingVm.Lender patched;
  private CountingVm.Lender base;

  @BeforeAll
  void boot(@TempDir Path folder) throws Exception {
    Path patch = Path.of(System.getProperty("syzdiff.testdata"), "regressions/leaks.patch");
    base = start(folder, "base", BuildSpec.lean());
    patched =
        start(folder, "patched", BuildSpec.lean().plus(PatchReader.read(List.of(patch)).patches()));
    for (KernelContext context : contexts) {
      context.awaitReady();
    }
  }

  private CountingVm.Lender start(Path folder, String name, BuildSpec spec) throws Exception {
    Path obj = new KernelBuilder(Caches.root(), progress -> {}).build(spec).obj();
    KernelConfig config =
        ConfigReader.of(folder.resolve(name + ".cfg"), Map.of("kernel_obj", obj.toString()));
    KernelContext context =
        KernelContext.start(
            name, config, Fakes.TARGET, new ContextOptions(false, false), crash -> {});
    contexts.add(context);
    KernelHeap heap = new KernelHeap(config.vmlinux());
    return () -> new ReservedCountingVm(context.reserve(), heap);
  }

  @AfterAll
  void stop() {
    contexts.forEach(KernelContext::close);
  }

  static Stream<Arguments> programs() {
    return Stream.of(
        arguments(
            "signalfd4(0xffffffffffffffff, &(0x7f0000000000), 0x8, 0x0) (fail_nth: 2)",
            "leak of memory allocated in do_signalfd4"),
        arguments("getpgid(0x0)", "leak of references to struct pid in getpgid"),
        arguments("times(0x0)", "leak of references to struct cred in times"),
        arguments("sysinfo(&(0x7f0000000000))", "leak of pages in sysinfo"),
        arguments(
            "statfs(&(0x7f0000000000)='.\\x00', &(0x7f0000000100))",
            "leak of references to struct mount in statfs"),
        arguments(
            """
            r0 = add_key$user(&(0x7f0000000000), &(0x7f0000000040)='k\\x00', \
            &(0x7f0000000080)="01", 0x1, 0xfffffffffffffffd)
            keyctl$set_timeout(0xf, r0, 0x0)\
            """,
            "leak of references to struct key in keyctl"),
        arguments(
            """
            r0 = socket$inet_udp(0x2, 0x2, 0x0)
            ioctl$sock_ifreq_get(r0, 0x8942, &(0x7f0000000000)={'lo\\x00'})\
            """,
            "leak of network namespaces in ioctl"),
        arguments("eventfd2(0x0, 0x0)", NO_LEAK),
        arguments("prctl$query(0x4e4f5445, 0x0, 0x0, 0x0, 0x0)", NO_LEAK),
        arguments("getrusage(0x0, &(0x7f0000000000))", NO_LEAK));
  }

  @ParameterizedTest
  @MethodSource("programs")
  void eachLeakIsNamedAndWhatIsKeptOnPurposeIsNone(String text, String title) throws Exception {
    Program program = Fakes.program(text);
    Growth grown;
    try (CountingVm vm = patched.reserve()) {
      grown = Growth.measure(vm, program);
    }
    Optional<Leak> leak =
        grown.inStep().isEmpty()
            ? Optional.empty()
            : GrowthComparison.decide(program, grown, patched, base);

    String call = program.calls().getLast().syscall().callName();
    assertThat(
            leak.map(each -> new LeakReport(new Fakes().lab(), each, call).title()).orElse(NO_LEAK))
        .as("rising: %s; lost: %s", grown.rising(), grown.risingAndLost())
        .isEqualTo(title);
  }
}
