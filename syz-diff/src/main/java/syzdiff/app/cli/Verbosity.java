package syzdiff.app.cli;

import ch.qos.logback.classic.Level;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Option;

/** The options that decide how much is logged. */
final class Verbosity {
  @Option(names = "-debug", description = "Show all VM output, and stack traces.")
  boolean debug;

  @Option(names = "-vv", paramLabel = "N", description = "Log more: 1 or 2.")
  int level;

  void apply() {
    if (LoggerFactory.getLogger("syzdiff") instanceof ch.qos.logback.classic.Logger logger) {
      logger.setLevel(level >= 2 ? Level.TRACE : level == 1 || debug ? Level.DEBUG : Level.INFO);
    }
  }
}
