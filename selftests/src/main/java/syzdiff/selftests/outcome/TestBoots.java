package syzdiff.selftests.outcome;

import com.google.common.base.Strings;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import syzdiff.executor.guest.Agent;
import syzdiff.kernel.vm.qemu.TestVm;
import syzdiff.patchfocus.binary.Symbol;
import syzdiff.prog.api.Internal;

/**
 * Runs tests in boots of their own, where no fuzzer has been and a warning ends nothing.
 *
 * @param traced the functions whose coverage is wanted
 * @param coverage gets what ran of those in each boot
 */
@Internal
public record TestBoots(TestVm vm, Collection<Symbol> traced, Consumer<LongSet> coverage)
    implements TestKernel {
  static final Duration TEST_LIMIT = Duration.ofSeconds(20);

  /** With the suites. */
  private static final Duration BOOT_LIMIT = Duration.ofMinutes(3);

  /** A test that takes more than this part of the limit may miss it on a busy host. */
  private static final int SLOW_SHARE = 4;

  public TestBoots(TestVm vm) {
    this(vm, List.of(), executed -> {});
  }

  @Override
  public ListMultimap<TreeTest, TestResult> run(List<TreeTest> tests, int times)
      throws IOException, InterruptedException {
    Map<String, byte[]> files = new HashMap<>(Map.of("init", Agent.tester()));
    for (TreeTest test : tests) {
      if (test instanceof TreeTest.Selftest selftest) {
        files.put(nameInLog(test), selftest.executable());
      }
    }
    // KUnit takes one pattern.
    String suites =
        tests.stream()
            .filter(TreeTest.Suite.class::isInstance)
            .map(TreeTest::name)
            .reduce(Strings::commonPrefix)
            .map(prefix -> "kunit.enable=1 kunit.filter_glob=" + prefix + "*")
            .orElse("kunit.enable=0");
    TestVm.Boot boot =
        vm.run(
            files,
            "%s -- %d %d".formatted(suites, TEST_LIMIT.toSeconds(), times),
            traced,
            BOOT_LIMIT.plus(TEST_LIMIT.multipliedBy((long) times * (files.size() - 1))));
    coverage.accept(boot.executed());
    ListMultimap<String, TestResult> logged =
        TestLog.read(boot.console(), TEST_LIMIT.toMillis() / SLOW_SHARE);
    ListMultimap<TreeTest, TestResult> runs = ArrayListMultimap.create();
    tests.forEach(test -> runs.putAll(test, logged.get(nameInLog(test))));
    return runs;
  }

  private static String nameInLog(TreeTest test) {
    return switch (test) {
      case TreeTest.Suite suite -> suite.name();
      case TreeTest.Selftest selftest -> "root/" + selftest.name().replace('/', ':');
    };
  }
}
