package syzdiff.bench;

import com.google.common.io.MoreFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.bench.ours.Campaigns;
import syzdiff.bench.ours.Ceiling;
import syzdiff.bench.ours.OneVm;
import syzdiff.bench.ours.StandIn;
import syzdiff.bench.peer.PeerCampaigns;
import syzdiff.bench.peer.PeerThroughput;
import syzdiff.bench.setup.Rig;
import syzdiff.bench.setup.Settings;
import syzdiff.kernel.build.BuildSpec;
import syzdiff.prog.error.UserException;

/** Runs the measures that have no figures yet, one after another, and prints the table. */
public final class Bench {
  private static final Logger log = LoggerFactory.getLogger(Bench.class);
  private static final List<String> PEER_PATCHES = List.of("unix-getname", "pipe-resize");
  private static final Set<String> REAL = Set.of("real", "old-real", "peer-real");
  private static final String REGRESSIONS = "regressions";

  private interface Measure {
    void run(Rig rig) throws Exception;
  }

  private Bench() {}

  /** The one argument is the checkout. All else comes from the environment. */
  public static void main(String[] arguments) throws Exception {
    try {
      run(Settings.read(Path.of(arguments[0]), System.getenv()));
    } catch (UserException e) {
      System.err.println("bench: " + e.getMessage());
      System.exit(2);
    }
  }

  private static Map<String, Measure> measures(Path out) {
    Map<String, Measure> all = new LinkedHashMap<>();
    all.put("throughput", OneVm::throughput);
    all.put("ceiling", Ceiling::measure);
    all.put("peer-throughput", PeerThroughput::measure);
    all.put("start-up", Campaigns::startUp);
    all.put("recovery", OneVm::recovery);
    all.put("fuzzing", Campaigns::fuzzing);
    all.put("replay", rig -> OneVm.replay(rig, out.resolve("fuzzing/corpus.db")));
    all.put("peer-fuzzing", PeerCampaigns::fuzzing);
    all.put("peer-replay", rig -> OneVm.replay(rig, out.resolve("peer-fuzzing/corpus.db")));
    all.put("stand-in-2", rig -> StandIn.feed(rig, 2));
    all.put("stand-in-64", rig -> StandIn.feed(rig, 64));
    all.put("large-corpus", StandIn::largeCorpus);
    PEER_PATCHES.forEach(patch -> all.put("peer-" + patch, rig -> PeerCampaigns.patch(rig, patch)));
    all.put("real", rig -> Campaigns.real(rig, rig.settings().root(), 2));
    all.put(
        "old-real",
        rig ->
            Campaigns.real(
                rig,
                rig.settings()
                    .old()
                    .orElseThrow(() -> new UserException("set OLD to another checkout")),
                1));
    all.put("peer-real", PeerCampaigns::real);
    return all;
  }

  private static void run(Settings settings) throws Exception {
    Map<String, Measure> measures = measures(settings.out());
    List<String> chosen = choose(settings, measures);
    Results results = new Results(settings.out());
    for (String name : chosen) {
      Measure measure = measures.get(name);
      if (measure != null && !results.has(name)) {
        log.info("measuring {}", name);
        Path folder = settings.out().resolve(name);
        if (Files.exists(folder)) {
          MoreFiles.deleteRecursively(folder);
        }
        BuildSpec base = REAL.contains(name) ? settings.requireReal().base() : BuildSpec.lean();
        Rig rig = new Rig(settings, Files.createDirectories(folder), base);
        measure.run(rig);
        results.store(name, rig.figures());
      }
    }
    System.out.println(Table.of(results, PEER_PATCHES));
    if (REAL.stream().anyMatch(results::has)) {
      System.out.println(Table.ofRealKernel(results));
    }
    if (chosen.contains(REGRESSIONS)) {
      Campaigns.regressions(settings.root(), settings.out().resolve(REGRESSIONS));
    }
  }

  private static List<String> choose(Settings settings, Map<String, Measure> measures) {
    List<String> names = new ArrayList<>(measures.keySet());
    names.add(REGRESSIONS);
    for (String name : settings.measures()) {
      if (!names.contains(name)) {
        throw new UserException(
            "there is no measure %s. Choose from: %s".formatted(name, String.join(" ", names)));
      }
    }
    names.removeIf(name -> settings.peer().isEmpty() && name.startsWith("peer-"));
    names.removeIf(name -> settings.real().isEmpty() && REAL.contains(name));
    names.removeIf(name -> settings.old().isEmpty() && name.equals("old-real"));
    return settings.measures().isEmpty() ? names : settings.measures();
  }
}
