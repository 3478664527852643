package syzdiff.app.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.net.HostAndPort;
import java.io.PrintWriter;
import java.time.Duration;
import picocli.CommandLine;
import syzdiff.app.result.Verdict;
import syzdiff.app.text.PlainText;
import syzdiff.prog.error.UserException;

/** The entry point. Every failure ends as one message and exit code 2, never as code 1. */
public final class Main {
  private Main() {}

  public static void main(String[] args) {
    int code = Verdict.ERROR.exitCode();
    try {
      HeapTrimmer.start();
      code =
          run(
              new PrintWriter(System.out, true, UTF_8),
              new PrintWriter(System.err, true, UTF_8),
              args);
    } catch (RuntimeException | Error e) {
      // The JVM's own answer would be exit code 1, which accuses the patch.
      System.err.println("syz-diff: " + e);
    } finally {
      ClassArchive.wanted().ifPresent(ClassArchive::deleteScratch);
      Interruption.exit(code);
    }
  }

  /** Runs a command line, and returns its exit code. */
  public static int run(PrintWriter out, PrintWriter err, String... args) {
    CommandLine commandLine =
        new CommandLine(new SyzDiffCommand())
            .setOut(out)
            .setErr(err)
            .setPosixClusteredShortOptionsAllowed(false)
            .setExpandAtFiles(false)
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setOverwrittenOptionsAllowed(true)
            .registerConverter(Duration.class, Durations::parse)
            .registerConverter(HostAndPort.class, HostAndPort::fromString)
            .setParameterExceptionHandler((e, given) -> usageError(e))
            .setExecutionExceptionHandler(
                (e, command, parsed) -> failure(err, e, parsed.originalArgs().contains("-debug")));
    int code = commandLine.execute(withOneDash(args));
    out.flush();
    err.flush();
    return code;
  }

  /** Options are declared with one dash, as Go's are; two are accepted as well. */
  public static String[] withOneDash(String[] args) {
    String[] plain = args.clone();
    for (int i = 0; i < plain.length && !plain[i].equals("--"); i++) {
      if (plain[i].startsWith("--")) {
        plain[i] = plain[i].substring(1);
      }
    }
    return plain;
  }

  private static int usageError(CommandLine.ParameterException e) {
    CommandLine command = e.getCommandLine();
    command.getErr().println("syz-diff: " + e.getMessage());
    CommandLine.UnmatchedArgumentException.printSuggestions(e, command.getErr());
    command.getErr().printf("Try '%s -help'.%n", command.getCommandSpec().qualifiedName());
    return Verdict.ERROR.exitCode();
  }

  private static int failure(PrintWriter err, Exception e, boolean debug) {
    String message =
        e instanceof UserException ? String.valueOf(e.getMessage()) : e + " (-debug shows more)";
    err.println("syz-diff: " + PlainText.block(message));
    if (debug) {
      e.printStackTrace(err);
    }
    return Verdict.ERROR.exitCode();
  }
}
