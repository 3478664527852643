package syzdiff.repro.loop;

import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.executor.csource.CReproducer;
import syzdiff.executor.request.ReproOptions;
import syzdiff.kernel.context.Crash;
import syzdiff.kernel.context.Trial;
import syzdiff.kernel.crash.BugMatcher;
import syzdiff.prog.error.UserException;
import syzdiff.prog.program.Program;
import syzdiff.repro.finding.Reproducer;
import syzdiff.repro.finding.Side;
import syzdiff.repro.lab.AbandonedException;
import syzdiff.repro.lab.Bench;
import syzdiff.repro.lab.Lab;
import syzdiff.repro.lab.Recipe;
import syzdiff.repro.search.Search;

/** Writes a finding's {@code repro.c}, and confirms it on the patched kernel. */
final class StandaloneReproducer {
  private static final Logger log = LoggerFactory.getLogger(StandaloneReproducer.class);

  /**
   * It makes every virtual network device first, which takes a large kernel 10 s under emulation.
   */
  private static final Duration RUN_TIME = Duration.ofSeconds(20);

  private final Lab lab;
  private final Casebook casebook;
  private final String title;

  StandaloneReproducer(Lab lab, Casebook casebook, String title) {
    this.lab = lab;
    this.casebook = casebook;
    this.title = title;
  }

  /** Nothing that goes wrong here changes the verdict. */
  void write(Recipe recipe, List<Crash> expected) throws InterruptedException {
    if (recipe.programs().size() > 1) {
      return;
    }
    Program program = recipe.programs().getFirst();
    ReproOptions options = recipe.reproOptions(lab.environment());
    boolean hang = expected.getFirst().report().kind().isHang();
    Bench.Control control = hang ? Bench.Control.HANG : Bench.Control.NONE;
    try (Bench patched = new Bench(lab, Side.PATCHED, control)) {
      keep(
          CReproducer.source(program, options, lab.environment()),
          Reproducer.Standalone.UNCONFIRMED);
      // A new process has a cold address space and caches, so a single pass may miss.
      for (ReproOptions variant : new LinkedHashSet<>(List.of(options, options.withRepeat(true)))) {
        String source = CReproducer.source(program, variant, lab.environment());
        if (crashes(
            patched,
            CReproducer.compile(source),
            hang ? recipe.withLinger(Search.HURRIED_WAIT) : recipe,
            expected)) {
          keep(source, Reproducer.Standalone.CONFIRMED);
          return;
        }
      }
    } catch (IOException | UserException | AbandonedException e) {
      log.warn("repro.c of \"{}\" is not confirmed: {}", title, e.getMessage());
    }
  }

  private static boolean crashes(Bench patched, byte[] binary, Recipe recipe, List<Crash> expected)
      throws InterruptedException {
    patched.restore();
    Trial trial = patched.runBinary(binary, RUN_TIME.plus(recipe.repeatFor()));
    if (trial instanceof Trial.Survived) {
      trial = patched.run(recipe.withPrograms(List.of()).withRepeat(Duration.ZERO));
    }
    return trial instanceof Trial.Crashed crashed
        && expected.stream()
            .anyMatch(known -> BugMatcher.same(known.report(), crashed.crash().report(), Map.of()));
  }

  private void keep(String source, Reproducer.Standalone state) {
    casebook.amend(
        title,
        found -> {
          Reproducer reproducer = found.draft.build().reproducer();
          if (reproducer != null) {
            found.attach("repro.c", source);
            found.draft.reproducer(reproducer.withStandalone(state));
          }
        });
  }
}
