package syzdiff.describe;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import syzdiff.describe.drivers.Driver;
import syzdiff.prog.api.Internal;
import syzdiff.prog.types.Target;

/**
 * What the patched kernel tells about the ways to the changed code.
 *
 * @param files from a file name to syzlang that compiles on top of the given descriptions
 * @param seeds program texts addressed to the changed code, the most promising first
 * @param notices what could not be described, and why
 * @param target the given descriptions with those files
 * @param drivers the changed hardware drivers, for which devices are described
 */
@Internal
public record Inferred(
    Map<String, String> files,
    List<String> seeds,
    List<String> notices,
    Target target,
    List<Driver> drivers) {
  public Inferred {
    drivers = List.copyOf(drivers);
    files = Collections.unmodifiableMap(new TreeMap<>(files));
    seeds = List.copyOf(seeds);
    notices = List.copyOf(notices);
  }
}
