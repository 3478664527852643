package syzdiff.app.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;
import syzdiff.kernel.crash.CrashFilters;
import syzdiff.kernel.crash.ReportParser;
import syzdiff.prog.error.UserException;

@Command(name = "title", description = "Prints the title of the first crash in a log, or nothing.")
final class TitleCommand implements Callable<Integer> {
  /** A serial console at full speed takes over an hour to print this much. */
  private static final int MAX_BYTES = 64 << 20;

  @Spec private CommandSpec spec;

  @Parameters(paramLabel = "LOG", description = "Console output or dmesg; - for standard input.")
  private Path log;

  @Override
  public Integer call() {
    new ReportParser(CrashFilters.NONE)
        .parse(read())
        .ifPresent(report -> spec.commandLine().getOut().println(report.title()));
    return 0;
  }

  private String read() {
    try (InputStream in = log.toString().equals("-") ? System.in : Files.newInputStream(log)) {
      byte[] bytes = in.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw new UserException(log + " is over 64 MiB. Pass only the part around the crash.");
      }
      return new String(bytes, ISO_8859_1);
    } catch (NoSuchFileException e) {
      throw new UserException("the log " + log + " does not exist.", e);
    } catch (IOException e) {
      throw new UserException("cannot read the log " + log + ": " + e.getMessage(), e);
    }
  }
}
