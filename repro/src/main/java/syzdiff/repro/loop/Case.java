package syzdiff.repro.loop;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.kernel.context.Crash;
import syzdiff.kernel.crash.CrashKind;
import syzdiff.kernel.crash.Report;
import syzdiff.prog.program.Program;
import syzdiff.prog.text.ExecutionLog;
import syzdiff.repro.finding.Exposure;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.FindingKind;
import syzdiff.repro.finding.Findings;
import syzdiff.repro.finding.Reproducer;
import syzdiff.repro.finding.Side;
import syzdiff.repro.finding.StackFrame;
import syzdiff.repro.finding.Status;
import syzdiff.repro.finding.Tally;
import syzdiff.repro.lab.Lab;

/** All that is known under one crash title. Guarded by its {@link Casebook}. */
final class Case {
  private static final Logger log = LoggerFactory.getLogger(Case.class);
  private static final String FACTS_FILE = "facts.json";
  private static final JsonMapper JSON =
      JsonMapper.builder().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES).build();

  /** Each costs a few trials, which the end of the run waits for. */
  private static final int MAX_SECOND_LOOKS = 3;

  /** With more waiting than this, a nameless title stays suspected whatever base does. */
  private static final int MAX_NAMELESS = 16;

  private static final String PATCHED_LOG = "patched_crash_log";

  final String title;

  /** The finding as it will be published next. */
  final Finding.Builder draft;

  Facts facts = Facts.NONE;

  /** The accused finding that this one's programs turned out to reproduce. */
  @Nullable Case mergedInto;

  /** The newest crash of the patched kernel; of base, if only base has had one. */
  @Nullable Crash latest;

  /** The crash that a second look could not explain. Investigations then start from it. */
  @Nullable Crash suspect;

  /**
   * The patched kernel's newest crashes that nobody has looked at. For a nameless title, those that
   * base has not shown, with the one whose turn it is first.
   */
  final Deque<Crash> unchecked = new ArrayDeque<>();

  int failedAttempts;
  int reopenings;

  private final String id;
  private final Findings findings;
  private Facts storedFacts = Facts.NONE;

  Case(Findings findings, Report first, double firstSeenSeconds) {
    this(
        findings,
        first.title(),
        Finding.builder(FindingKind.of(first.kind()), first.title(), firstSeenSeconds));
  }

  private Case(Findings findings, String title, Finding.Builder draft) {
    this.findings = findings;
    this.title = title;
    this.draft = draft;
    id = Finding.idOf(title);
  }

  /** Takes up a crash finding of an earlier run. */
  static Optional<Case> resume(Lab lab, Finding finding) {
    Optional<Facts> stored = storedFacts(lab.findings(), finding);
    if (stored.isEmpty()) {
      return Optional.empty();
    }
    Case resumed = new Case(lab.findings(), finding.title(), finding.toBuilder());
    resumed.facts = stored.get();
    resumed.storedFacts = resumed.facts;
    String crashLog = lab.findings().file(finding.id(), PATCHED_LOG).orElse("");
    if (!resumed.facts.patched().isEmpty()) {
      List<Program> programs =
          ExecutionLog.parse(lab.target(), crashLog).stream()
              .map(ExecutionLog.Entry::program)
              .toList();
      resumed.latest =
          new Crash(resumed.facts.patched().getFirst(), programs, crashLog, Instant.EPOCH);
      if (resumed.facts.isNameless() && resumed.isUndecided()) {
        resumed.unchecked.add(resumed.latest);
        resumed.facts = resumed.facts.withUnexplained(Math.max(1, resumed.facts.unexplained()));
      }
    }
    return Optional.of(resumed);
  }

  /** Empty for a finding that is no crash. */
  static Optional<Facts> storedFacts(Findings findings, Finding finding) {
    Optional<String> text = findings.file(finding.id(), FACTS_FILE);
    try {
      return text.isEmpty()
          ? Optional.empty()
          : Optional.ofNullable(JSON.readValue(text.get(), Facts.class));
    } catch (JsonProcessingException e) {
      log.warn("{} of \"{}\" is damaged, so it keeps its status", FACTS_FILE, finding.title());
      return Optional.empty();
    }
  }

  boolean isBaseOnly() {
    return facts.patched().isEmpty();
  }

  boolean isAccused() {
    return facts.outcome().kind() == Outcome.Kind.BASE_SURVIVED
        && !facts.seenOnBase()
        && facts.patched().getFirst().kind() != CrashKind.AGENT_FAILURE;
  }

  /** The patched kernel has shown it, and base has not had its say. */
  boolean isUndecided() {
    return !isBaseOnly() && !facts.outcome().kind().concludes();
  }

  /** Counts a crash whose report is among the facts. */
  void addPatchedCrash(Crash crash) {
    latest = crash;
    draft.addCrashes(Side.PATCHED, 1);
    file(Side.PATCHED, crash);
    if (facts.isNameless()) {
      facts = facts.withUnexplained(facts.unexplained() + 1);
      if (unchecked.size() < MAX_NAMELESS) {
        unchecked.add(crash);
      }
      keepUnexplainedLog();
    } else if (!crash.lastPrograms().isEmpty()) {
      unchecked.removeIf(
          old -> old.lastPrograms().getLast().equals(crash.lastPrograms().getLast()));
      unchecked.add(crash);
      if (unchecked.size() > MAX_SECOND_LOOKS) {
        unchecked.removeFirst();
      }
    }
  }

  /** The crash to investigate next. Those of a nameless title take turns. */
  Optional<Crash> takeCrash() {
    if (facts.isNameless()) {
      if (failedAttempts > 0 && !unchecked.isEmpty()) {
        unchecked.add(unchecked.removeFirst());
      }
      return Optional.ofNullable(unchecked.peekFirst());
    }
    Optional<Crash> next = Optional.ofNullable(suspect == null ? latest : suspect);
    next.ifPresent(unchecked::remove);
    return next;
  }

  /** Notes that base shows the nameless crash whose turn it is. Returns whether none is left. */
  boolean explainOne() {
    if (unchecked.pollFirst() != null) {
      facts = facts.withUnexplained(facts.unexplained() - 1);
      keepUnexplainedLog();
    }
    return facts.unexplained() == 0;
  }

  /** A later run starts from the stored log, which must not be one that base has explained. */
  private void keepUnexplainedLog() {
    if (!unchecked.isEmpty()) {
      attach(PATCHED_LOG, unchecked.getFirst().log());
    }
  }

  /** Sets aside an outcome that was about another crash of this title. */
  void reopen() {
    facts = facts.withOutcome(Outcome.OPEN);
    failedAttempts = 0;
    draft.reproducer(null).runs(Side.PATCHED, Tally.NONE, 0).runs(Side.BASE, Tally.NONE, 0);
  }

  int crashes(Side side) {
    return draft.on(side).crashes();
  }

  /** Keeps a kernel's latest report, and its first log. */
  void file(Side side, Crash crash) {
    if (!draft.build().files().contains(side.label() + "_crash_log")) {
      attach(side.label() + "_crash_log", crash.log());
    }
    file(side, crash.report());
  }

  void file(Side side, Report report) {
    attach(side.label() + "_report", report.text());
    if (side == Side.PATCHED || isBaseOnly()) {
      draft.frames(
          report.frames().stream()
              .map(f -> new StackFrame(f.function(), f.file(), f.line(), f.inlined(), f.touched()))
              .toList());
    }
  }

  void setReproducer(Reproducer reproducer) {
    attach("repro.prog", reproducer.fileText());
    draft.reproducer(reproducer);
  }

  void attach(String name, String content) {
    findings.writeFile(id, name, content);
    draft.addFiles(List.of(name));
  }

  /** Brings the ledger in line with the facts. */
  void publish(Lab lab, Function<Side, Exposure> exposure) {
    Optional<Ruling> ruling = Ruling.of(facts, exposure.apply(Side.BASE));
    if (ruling.isEmpty() || mergedInto != null) {
      findings.remove(id);
      return;
    }
    storeFacts();
    Finding old = draft.build();
    Status status = ruling.get().status();
    Double decided =
        status == old.status() ? old.decidedSeconds() : Double.valueOf(lab.clock().seconds());
    for (Side side : Side.values()) {
      draft.evidence(side, draft.on(side).withExposure(exposure.apply(side)));
      draft.addTitles(facts.titles(side));
    }
    findings.put(draft.status(status, ruling.get().reason(), decided).build());
  }

  private void storeFacts() {
    if (!facts.equals(storedFacts)) {
      try {
        findings.writeFile(id, FACTS_FILE, JSON.writeValueAsString(facts));
      } catch (JsonProcessingException e) {
        throw new IllegalStateException("facts are plain records", e);
      }
      storedFacts = facts;
    }
  }

  void unpublish() {
    findings.remove(id);
  }
}
