package syzdiff.cluster.cli;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import syzdiff.app.cli.Interruption;
import syzdiff.app.report.PatchworkApi;
import syzdiff.app.result.Verdict;
import syzdiff.cluster.flow.Jobs;
import syzdiff.cluster.tree.KernelClone;
import syzdiff.cluster.watch.Feed;
import syzdiff.cluster.watch.InboxFeed;
import syzdiff.cluster.watch.Mailer;
import syzdiff.cluster.watch.Outbox;
import syzdiff.cluster.watch.PatchworkFeed;
import syzdiff.cluster.watch.Submitter;
import syzdiff.cluster.watch.WatchState;
import syzdiff.cluster.watch.Watcher;
import syzdiff.prog.error.UserException;

/** {@code syz-diff-cluster watch}. */
@Command(
    name = "watch",
    description = "Follow a mailing list, submit each whole series, and report its result.")
final class WatchCommand implements Callable<Integer> {
  private static final Logger log = LoggerFactory.getLogger(WatchCommand.class);

  @Mixin ClusterOptions cluster;
  @Mixin QueueOption queue;
  @Mixin EffortOptions effort;
  @Mixin StateOption state;
  @Mixin TreeOption trees;

  @Option(
      names = "-patchwork",
      paramLabel = "URL",
      description = "Follow this server, and post checks with the token in PATCHWORK_TOKEN.")
  @Nullable URI patchwork;

  @Option(names = "-project", paramLabel = "NAME", description = "The project of -patchwork.")
  @Nullable String project;

  @Option(names = "-no-checks", description = "Post nothing to Patchwork. No token is needed.")
  boolean noChecks;

  @Option(
      names = "-inbox",
      paramLabel = "DIR",
      description = "Follow this public-inbox archive, in place of -patchwork.")
  @Nullable Path inbox;

  @Option(
      names = "-src",
      paramLabel = "DIR",
      description = "A git repository in which to find each series' base.")
  @Nullable Path repository;

  @Option(
      names = "-backlog",
      paramLabel = "DURATION",
      description = "On the first start, also take the series of this much time before it.")
  Duration backlog = Duration.ZERO;

  @Option(names = "-interval", paramLabel = "DURATION", description = "Between rounds (1m).")
  Duration interval = Duration.ofMinutes(1);

  @Option(names = "-once", description = "Do one round and exit, with code 2 if a step failed.")
  boolean once;

  @Option(
      names = "-report-url",
      paramLabel = "URL",
      description = "Where a web server shows the storage. Checks link to the reports there.")
  @Nullable URI reportUrl;

  @Option(
      names = "-mail",
      paramLabel = "hold|send",
      description = "Mail the report of each regression: once it is approved, or at once.")
  @Nullable String mail;

  @Option(names = "-from", paramLabel = "ADDRESS", description = "The sender of -mail.")
  @Nullable String from;

  @Option(
      names = "-sendmail",
      paramLabel = "FILE",
      description = "The program that takes mail (/usr/sbin/sendmail).")
  Path sendmail = Path.of("/usr/sbin/sendmail");

  /**
   * What is followed.
   *
   * @param name the same for as long as the feed is
   */
  private record Followed(String name, Feed feed, Optional<PatchworkApi> checks) {}

  @Override
  public Integer call() throws IOException {
    try (Interruption unused = new Interruption(Thread.currentThread()::interrupt)) {
      return watch();
    } catch (InterruptedException e) {
      log.info("stopping");
      return 0;
    }
  }

  private int watch() throws IOException, InterruptedException {
    effort.check();
    Submitter.JobSettings settings =
        new Submitter.JobSettings(queue.name(), effort.time, effort.shards, reportUrl());
    Optional<Mailer> mailer = mailer();
    Followed followed = followed();
    try (WatchState folder = new WatchState(state.folder(cluster), followed.name())) {
      Optional<KernelClone> kernel = kernel();
      Submitter submitter = new Submitter(new Jobs(cluster.connect()), cluster.archive(), settings);
      Watcher watcher =
          new Watcher(followed.feed(), folder, kernel, submitter, followed.checks(), mailer);
      if (once) {
        return watcher.round() ? 0 : Verdict.ERROR.exitCode();
      }
      log.info("following {}; the state is in {}", followed.name(), state.folder(cluster));
      while (true) {
        watcher.round();
        Thread.sleep(interval);
      }
    }
  }

  private Followed followed() throws IOException, InterruptedException {
    if (inbox != null && patchwork == null && project == null) {
      Feed feed = new InboxFeed(inbox, backlog, InstantSource.system());
      return new Followed(
          "the archive " + inbox.toAbsolutePath().normalize(), feed, Optional.empty());
    }
    if (inbox != null || patchwork == null || project == null) {
      throw new UserException("watch needs either -patchwork URL -project NAME, or -inbox DIR");
    }
    String token =
        noChecks
            ? null
            : PatchworkApi.checkedToken(cluster.variable(PatchworkApi.TOKEN_VARIABLE).orElse(null));
    PatchworkApi api = new PatchworkApi(patchwork, token);
    if (!noChecks) {
      api.verifyToken();
    }
    PatchworkFeed feed = new PatchworkFeed(api, project, backlog, InstantSource.system());
    feed.verifyProject();
    return new Followed(
        "the project " + project + " of " + api.root().getHost(),
        feed,
        noChecks ? Optional.empty() : Optional.of(api));
  }

  private Optional<KernelClone> kernel() throws IOException, InterruptedException {
    if (repository == null && !trees.trees.isEmpty()) {
      throw new UserException("-tree needs -src, the git repository to fetch it into");
    }
    return repository == null ? Optional.empty() : Optional.of(trees.fetchInto(repository));
  }

  private Optional<String> reportUrl() {
    if (reportUrl == null) {
      return Optional.empty();
    }
    if (reportUrl.getHost() == null || !String.valueOf(reportUrl.getScheme()).matches("https?")) {
      throw new UserException("-report-url is an http or https URL, not " + reportUrl);
    }
    return Optional.of(reportUrl.toString().replaceFirst("/*$", "/"));
  }

  private Optional<Mailer> mailer() {
    if (mail == null && from == null) {
      return Optional.empty();
    }
    if (mail == null || from == null || !mail.matches("hold|send")) {
      throw new UserException("mail needs both -from ADDRESS, and -mail hold or -mail send");
    }
    return Optional.of(
        new Mailer(new Outbox(state.folder(cluster)), from, sendmail, mail.equals("hold")));
  }
}
