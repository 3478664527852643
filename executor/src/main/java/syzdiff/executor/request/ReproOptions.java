package syzdiff.executor.request;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import syzdiff.executor.guest.Sandbox;

/**
 * How a reproducer is run.
 *
 * @param threaded a call that blocks is left behind
 * @param repeat the program runs again and again
 */
public record ReproOptions(boolean threaded, boolean repeat, Sandbox sandbox) {
  /** Real headers have about 500 characters. */
  private static final int MAX_HEADER = 4096;

  /** Matches {@code Key:value} of Go's struct syntax as well as JSON's {@code "key":"value"}. */
  private static final Pattern SETTING = Pattern.compile("\\b(\\w++)\"?:(?: ?\")?+(\\w*+)");

  public ReproOptions withThreaded(boolean value) {
    return new ReproOptions(value, repeat, sandbox);
  }

  public ReproOptions withRepeat(boolean value) {
    return new ReproOptions(threaded, value, sandbox);
  }

  /** The comment line that opens a repro.prog, in syzbot's JSON form, with no line end. */
  public String header() {
    return "#{\"threaded\":%b,\"repeat\":%b,\"procs\":1,\"slowdown\":1,\"sandbox\":\"%s\","
            .formatted(threaded, repeat, sandbox.label())
        + "\"sandbox_arg\":0,\"close_fds\":true,\"tmpdir\":true,\"segv\":true}";
  }

  /**
   * Finds the options among the comments that open a reproducer, in syz-manager's form or syzbot's.
   * An empty or unknown sandbox counts as none.
   */
  public static Optional<ReproOptions> parseHeader(String text) {
    return text.lines()
        .map(String::strip)
        .takeWhile(line -> line.isEmpty() || line.startsWith("#"))
        .filter(line -> !line.isEmpty() && line.length() <= MAX_HEADER)
        .map(line -> line.substring(1).strip())
        .filter(line -> line.startsWith("{") && line.endsWith("}"))
        .map(ReproOptions::settings)
        .filter(settings -> settings.containsKey("procs") || settings.containsKey("threaded"))
        .findFirst()
        .map(settings ->
            new ReproOptions(
                "true".equals(settings.get("threaded")),
                "true".equals(settings.get("repeat")),
                Sandbox.labelled(settings.getOrDefault("sandbox", "")).orElse(Sandbox.NONE)));
  }

  private static Map<String, String> settings(String line) {
    Map<String, String> settings = new HashMap<>();
    Matcher matcher = SETTING.matcher(line.replace("\": ", "\":"));
    while (matcher.find()) {
      settings.putIfAbsent(matcher.group(1).toLowerCase(Locale.ROOT), matcher.group(2));
    }
    return settings;
  }
}
