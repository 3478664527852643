package syzdiff.selftests.tc;

import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One line of a case, addressed to the guest's tap device.
 *
 * @param tool {@code tc} or {@code ip}
 */
record TcCommand(String tool, String arguments) {
  private static final String TAP = "syz_tun";
  private static final Pattern DEVICE = Pattern.compile("\\$(DUMMY|DEV0|DEV1|ETH)\\b");

  /** Options of the output are dropped, since a batch takes none. So is leave to fail. */
  private static final Pattern LINE =
      Pattern.compile(
          "\\$(TC|IP)(?: +-[jsdp]\\w*+)*+ +([a-z][^|;&<>`$\\\\#\\p{Cntrl}]*+)(?:\\|\\| *(?:/bin/)?true *)?");

  private static final Pattern LIFE_OF_TAP =
      Pattern.compile(
          "link (add|del|delete) (dev |name )?" + TAP + "\\b.*|link set (dev )?" + TAP + " up");

  /** Empty for what needs a shell or another program. */
  static Optional<TcCommand> parse(String line) {
    Matcher parts = LINE.matcher(DEVICE.matcher(line.strip()).replaceAll(TAP));
    return parts.matches()
        ? Optional.of(
            new TcCommand(parts.group(1).toLowerCase(Locale.ROOT), parts.group(2).strip()))
        : Optional.empty();
  }

  /** Programs find the tap device there and up, and must leave it so. */
  boolean isNeeded() {
    return !(tool.equals("ip") && LIFE_OF_TAP.matcher(arguments).matches());
  }
}
