package syzdiff.selftests.outcome;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import syzdiff.patchfocus.series.ChangedLine;
import syzdiff.patchfocus.series.Series;
import syzdiff.patchfocus.source.Kconfig;
import syzdiff.patchfocus.source.KunitSuites;
import syzdiff.prog.api.Internal;
import syzdiff.selftests.c.CSelftests;
import syzdiff.selftests.choice.PatchClues;

/** Gathers the tests of a patch. */
@Internal
public final class TreeTests {
  private TreeTests() {}

  /**
   * @param kernelObj of the patched kernel
   * @param notices hears of each test that cannot be run, and why
   */
  public static List<TreeTest> of(
      Series series, PatchClues clues, Path kernelObj, Consumer<String> notices)
      throws IOException, InterruptedException {
    List<TreeTest> tests = new ArrayList<>();
    Kconfig config = Kconfig.read(kernelObj.resolve(".config"));
    for (KunitSuites.SuiteFile file :
        KunitSuites.of(
            clues.tree(),
            Maps.transformValues(
                series.changedLines(), lines -> Lists.transform(lines, ChangedLine::line)))) {
      List<String> lacking =
          clues.tree().buildOptions(file.path(), config).stream()
              .filter(option -> !config.isOn(option) || config.isModule(option))
              .toList();
      if (lacking.isEmpty()) {
        file.suites().forEach(suite -> tests.add(new TreeTest.Suite(suite)));
      } else {
        notices.accept(
            "The KUnit tests of %s did not run, since the kernel does not have %s built in."
                .formatted(file.path(), String.join(" and ", lacking)));
      }
    }
    CSelftests.build(clues, notices)
        .forEach((name, executable) -> tests.add(new TreeTest.Selftest(name, executable)));
    for (String path : clues.added().keySet()) {
      if (path.startsWith(PatchClues.SELFTESTS) && path.matches(".*\\.(sh|py|json|pkt|tc)")) {
        notices.accept(
            "The selftest %s was not judged, since the guest has no interpreter for it."
                .formatted(path.substring(PatchClues.SELFTESTS.length())));
      }
    }
    return tests;
  }
}
