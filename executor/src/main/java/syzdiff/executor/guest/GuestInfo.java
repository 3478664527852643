package syzdiff.executor.guest;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;

/**
 * What the agent found when it set a guest up.
 *
 * @param missing the reason for each feature that the guest lacks
 * @param kernelVersion the kernel's banner, as in /proc/version
 * @param kaslrOffset how far the kernel runs from where it was linked; already taken off every
 *     coverage point
 */
public record GuestInfo(Map<Feature, String> missing, String kernelVersion, long kaslrOffset) {
  public GuestInfo {
    missing = Maps.immutableEnumMap(missing);
  }

  public boolean has(Feature feature) {
    return !missing.containsKey(feature);
  }

  public Set<Feature> features() {
    return Sets.immutableEnumSet(Sets.difference(EnumSet.allOf(Feature.class), missing.keySet()));
  }
}
