package syzdiff.cluster.watch;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Bytes;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.cluster.watch.Outbox.Stage;
import syzdiff.kernel.vm.Executables;
import syzdiff.prog.api.Internal;
import syzdiff.prog.error.UserException;

/**
 * Sends reports through a sendmail program, each at most once. A mail that may or may not have gone
 * out is held, for a person to decide.
 */
@Internal
public final class Mailer {
  private static final Logger log = LoggerFactory.getLogger(Mailer.class);
  private static final Duration TIMEOUT = Duration.ofMinutes(5);

  /** EX_TEMPFAIL of sysexits.h: the mail was not taken, and may be later. */
  private static final int TRY_LATER = 75;

  private static final Pattern SENDER =
      Pattern.compile("[\\w.+=-]+@[\\w.-]+|[\\w -]+ <[\\w.+=-]+@[\\w.-]+>");

  private final Outbox outbox;
  private final String from;
  private final String domain;
  private final Path sendmail;
  private final boolean hold;

  /**
   * @param hold whether each mail waits for approval
   */
  public Mailer(Outbox outbox, String from, Path sendmail, boolean hold) {
    if (!SENDER.matcher(from).matches()) {
      throw new UserException(
          "-from is bot@example.org or 'Name <bot@example.org>', in ASCII, not \"" + from + "\"");
    }
    this.outbox = outbox;
    this.from = from;
    this.domain = from.substring(from.indexOf('@') + 1).replace(">", "");
    this.sendmail =
        Executables.find(sendmail.toString())
            .orElseThrow(() ->
                new UserException("there is no program " + sendmail + ". Name it with -sendmail."));
    this.hold = hold;
  }

  /** Queues a job's report.eml. */
  void add(String job, byte[] report) throws IOException {
    // Auto-Submitted keeps vacation programs and other bots from answering.
    String headers =
        "From: %s\nMessage-ID: <syz-diff-%s@%s>\nAuto-Submitted: auto-generated\n"
            .formatted(from, job, domain);
    byte[] mail = Bytes.concat(headers.getBytes(UTF_8), report);
    if (outbox.add(job, mail, hold ? Stage.HELD : Stage.APPROVED) && hold) {
      log.info("a mail waits for approval: {}", outbox.file(Stage.HELD, job));
    }
  }

  /** Sends what is approved. */
  void flush() throws IOException, InterruptedException {
    for (String job : outbox.jobs(Stage.SENDING)) {
      outbox.move(job, Stage.SENDING, Stage.HELD);
      log.warn("the mail of job {} was cut off, and may have gone out. It is now held.", job);
    }
    for (String job : outbox.jobs(Stage.APPROVED)) {
      outbox.move(job, Stage.APPROVED, Stage.SENDING);
      int status = send(outbox.file(Stage.SENDING, job));
      if (status != 0) {
        boolean later = status == TRY_LATER;
        outbox.move(job, Stage.SENDING, later ? Stage.APPROVED : Stage.HELD);
        throw new UserException(
            "%s ended with code %d. The mail of job %s is %s."
                .formatted(sendmail, status, job, later ? "tried again later" : "now held"));
      }
      outbox.move(job, Stage.SENDING, Stage.SENT);
      log.info("sent the mail of job {}", job);
    }
  }

  private int send(Path mail) throws IOException, InterruptedException {
    Process process =
        new ProcessBuilder(sendmail.toString(), "-i", "-t")
            .redirectInput(mail.toFile())
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    if (!process.waitFor(TIMEOUT.toSeconds(), TimeUnit.SECONDS)) {
      process.destroyForcibly();
    }
    return process.waitFor();
  }
}
