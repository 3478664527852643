package syzdiff.kernel.build;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import java.util.List;
import syzdiff.patchfocus.series.Patch;

/** Names for folders of the cache. */
final class Keys {
  private Keys() {}

  /** 128 bits, so that a patch cannot be made to collide with another one's kernel. */
  private static final int HEX_DIGITS = 32;

  static String of(String... parts) {
    return of(List.of(), parts);
  }

  /** A patch counts by its diff alone, so a reworded message needs no build. */
  static String of(List<Patch> patches, String... parts) {
    Hasher hasher = Hashing.sha256().newHasher();
    for (String part : parts) {
      hasher.putInt(part.length()).putString(part, UTF_8);
    }
    for (Patch patch : patches) {
      hasher.putInt(patch.diff().length).putBytes(patch.diff());
    }
    return hasher.hash().toString().substring(0, HEX_DIGITS);
  }
}
