package syzdiff.cluster.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Throwables;
import io.grpc.StatusRuntimeException;
import io.temporal.client.WorkflowClient;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.Map;
import java.util.function.Function;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import syzdiff.app.cli.Durations;
import syzdiff.app.cli.Interruption;
import syzdiff.app.result.Verdict;
import syzdiff.app.text.PlainText;
import syzdiff.prog.error.UserException;

/** The entry point. Every failure ends as one message and exit code 2, never as code 1. */
@Command(
    name = "syz-diff-cluster",
    description = "Review many series on many machines, with Temporal.",
    subcommands = {
      DevCommand.class,
      WorkerCommand.class,
      WatchCommand.class,
      MailCommand.class,
      SubmitCommand.class,
      StatusCommand.class,
      CancelCommand.class,
      FetchCommand.class
    })
public final class Main {
  private static final int ERROR = Verdict.ERROR.exitCode();

  @Option(
      names = {"-h", "-help"},
      usageHelp = true,
      scope = CommandLine.ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  @Option(
      names = "-debug",
      scope = CommandLine.ScopeType.INHERIT,
      description = "Show stack traces.")
  boolean debug;

  final Map<String, String> environment;
  final Function<Server, WorkflowClient> connector;

  Main(Map<String, String> environment, Function<Server, WorkflowClient> connector) {
    this.environment = environment;
    this.connector = connector;
  }

  public static void main(String[] args) {
    int code = ERROR;
    try {
      code =
          new Main(System.getenv(), Server::connect)
              .run(
                  new PrintWriter(System.out, true, UTF_8),
                  new PrintWriter(System.err, true, UTF_8),
                  args);
    } catch (RuntimeException | Error e) {
      System.err.println("syz-diff-cluster: " + e);
    } finally {
      Interruption.exit(code);
    }
  }

  int run(PrintWriter out, PrintWriter err, String... args) {
    return new CommandLine(this)
        .setOut(out)
        .setErr(err)
        .setPosixClusteredShortOptionsAllowed(false)
        .setExpandAtFiles(false)
        .registerConverter(Duration.class, Durations::parse)
        .setParameterExceptionHandler((e, given) -> {
          complain(err, String.valueOf(e.getMessage()));
          err.printf("Try '%s -help'.%n", e.getCommandLine().getCommandSpec().qualifiedName());
          return ERROR;
        })
        .setExecutionExceptionHandler((e, command, parsed) -> {
          complain(err, explain(e));
          if (debug) {
            e.printStackTrace(err);
          }
          return ERROR;
        })
        .execute(syzdiff.app.cli.Main.withOneDash(args));
  }

  private static String explain(Exception e) {
    if (e instanceof UserException) {
      return String.valueOf(e.getMessage());
    }
    return Throwables.getCausalChain(e).stream()
        .filter(StatusRuntimeException.class::isInstance)
        .map(cause -> "the Temporal server failed: " + cause.getMessage())
        .findFirst()
        .orElse(e + " (-debug shows more)");
  }

  private static void complain(PrintWriter err, String message) {
    err.println("syz-diff-cluster: " + PlainText.block(message));
  }
}
