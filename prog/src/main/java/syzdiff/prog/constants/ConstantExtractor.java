package syzdiff.prog.constants;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import syzdiff.prog.error.UserException;
import syzdiff.prog.syzlang.ConstantUses;

/** Finds the value of every constant that a folder of descriptions uses. */
public final class ConstantExtractor {
  private final HeaderProbe probe;

  /**
   * Makes an extractor.
   *
   * @param compiler a gcc that builds for amd64
   * @param headerFolders searched before the system's own headers
   */
  public ConstantExtractor(String compiler, List<Path> headerFolders) {
    for (Path folder : headerFolders) {
      if (!Files.isDirectory(folder)) {
        throw new UserException(
            folder + " is not a folder; name the usr/include that `make headers` fills");
      }
    }
    probe = new HeaderProbe(compiler, List.copyOf(headerFolders));
  }

  /** Each file sees only its own headers, since many headers cannot be included together. */
  public ConstantTable extract(Path folder) throws InterruptedException {
    SortedMap<String, Long> values = new TreeMap<>();
    SortedSet<String> undefined = new TreeSet<>();
    Map<String, String> origins = new HashMap<>();
    TreeMap<String, String> reasons = new TreeMap<>();
    for (ConstantUses uses : ConstantUses.in(folder)) {
      undefined.addAll(uses.names());
      HeaderProbe.Outcome outcome = probe.evaluate(uses);
      outcome.refusals().forEach(reasons::putIfAbsent);
      for (Map.Entry<String, Long> found : outcome.values().entrySet()) {
        String name = found.getKey();
        Long earlier = values.put(name, found.getValue());
        String origin = origins.put(name, uses.file());
        if (earlier != null && !earlier.equals(found.getValue())) {
          throw new UserException(
              "%s is %d in %s but %d in %s; give one of them another name with `define`"
                  .formatted(name, earlier, origin, found.getValue(), uses.file()));
        }
      }
    }
    undefined.removeAll(values.keySet());
    reasons.keySet().retainAll(undefined);
    return new ConstantTable(values, undefined, reasons);
  }
}
