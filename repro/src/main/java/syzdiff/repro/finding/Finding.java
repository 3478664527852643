package syzdiff.repro.finding;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.hash.Hashing;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import syzdiff.prog.api.Internal;

/**
 * One bug or behaviour change, with its evidence. Titles, frames and programs come from the guest,
 * so they are untrusted text. Times are seconds since the first VM of the run that set them.
 *
 * @param id the name of its folder under {@code crashes/}: {@link #idOf} its title
 * @param otherTitles further titles under which either kernel showed it
 * @param reason one sentence that says why it has this status
 * @param decidedSeconds null while it is in progress
 * @param frames the stack, innermost first; from the patched kernel unless it is base-only
 * @param calls the call-by-call table of a behaviour change; otherwise empty
 * @param files the names of the files in its folder, sorted
 */
public record Finding(
    String id,
    String title,
    List<String> otherTitles,
    Status status,
    String reason,
    @JsonProperty("first_seen_s") double firstSeenSeconds,
    @JsonProperty("decided_s") @Nullable Double decidedSeconds,
    Evidence patched,
    Evidence base,
    @Nullable Reproducer reproducer,
    List<StackFrame> frames,
    List<CallRow> calls,
    List<String> files,
    FindingKind kind) {

  public Finding {
    // Jackson passes null for a file that was written before findings had kinds.
    kind = Objects.requireNonNullElseGet(kind, () -> KindMigration.kindOf(title));
    otherTitles = List.copyOf(otherTitles);
    frames = List.copyOf(frames);
    calls = List.copyOf(calls);
    files = List.copyOf(files);
  }

  /** With the kind that a stored finding of this title gets if it has none. */
  public Finding(
      String id,
      String title,
      List<String> otherTitles,
      Status status,
      String reason,
      double firstSeenSeconds,
      @Nullable Double decidedSeconds,
      Evidence patched,
      Evidence base,
      @Nullable Reproducer reproducer,
      List<StackFrame> frames,
      List<CallRow> calls,
      List<String> files) {
    this(
        id,
        title,
        otherTitles,
        status,
        reason,
        firstSeenSeconds,
        decidedSeconds,
        patched,
        base,
        reproducer,
        frames,
        calls,
        files,
        KindMigration.kindOf(title));
  }

  /** The SHA-1 of a title, which is how syzkaller names crash folders. */
  @SuppressWarnings("deprecation") // A name, not a defence.
  public static String idOf(String title) {
    return Hashing.sha1().hashString(title, UTF_8).toString();
  }

  /** Starts a finding that is in progress and has no evidence. */
  @Internal
  public static Builder builder(FindingKind kind, String title, double firstSeenSeconds) {
    return new Builder(kind, title, firstSeenSeconds);
  }

  /** The same, with the kind that a stored finding of this title gets if it has none. */
  public static Builder builder(String title, double firstSeenSeconds) {
    return new Builder(KindMigration.kindOf(title), title, firstSeenSeconds);
  }

  public Evidence on(Side side) {
    return side == Side.PATCHED ? patched : base;
  }

  public Builder toBuilder() {
    return new Builder(kind, title, firstSeenSeconds)
        .addTitles(otherTitles)
        .status(status, reason, decidedSeconds)
        .evidence(Side.PATCHED, patched)
        .evidence(Side.BASE, base)
        .reproducer(reproducer)
        .frames(frames)
        .calls(calls)
        .addFiles(files);
  }

  /** A finding being changed. */
  public static final class Builder {
    private final FindingKind kind;
    private final String title;
    private double firstSeenSeconds;
    private final Set<String> otherTitles = new LinkedHashSet<>();
    private final Set<String> files = new TreeSet<>();
    private Status status = Status.IN_PROGRESS;
    private String reason = "It is waiting to be reproduced.";
    private @Nullable Double decidedSeconds;
    private Evidence patched = Evidence.NONE;
    private Evidence base = Evidence.NONE;
    private @Nullable Reproducer reproducer;
    private List<StackFrame> frames = List.of();
    private List<CallRow> calls = List.of();

    private Builder(FindingKind kind, String title, double firstSeenSeconds) {
      this.kind = kind;
      this.title = title;
      this.firstSeenSeconds = firstSeenSeconds;
    }

    public Builder addTitles(Collection<String> titles) {
      otherTitles.addAll(titles);
      otherTitles.remove(title);
      return this;
    }

    /** Notes that the bug had shown by then, perhaps under another title. */
    public Builder seenBy(double seconds) {
      firstSeenSeconds = Math.min(firstSeenSeconds, seconds);
      return this;
    }

    public Builder removeTitles(Collection<String> titles) {
      otherTitles.removeAll(titles);
      return this;
    }

    public Builder status(Status value, String why, @Nullable Double seconds) {
      status = value;
      reason = why;
      decidedSeconds = value == Status.IN_PROGRESS ? null : seconds;
      return this;
    }

    public Evidence on(Side side) {
      return side == Side.PATCHED ? patched : base;
    }

    public Builder evidence(Side side, Evidence value) {
      switch (side) {
        case PATCHED -> patched = value;
        case BASE -> base = value;
      }
      return this;
    }

    public Builder addCrashes(Side side, int count) {
      return evidence(side, on(side).withCrashes(on(side).crashes() + count));
    }

    public Builder runs(Side side, Tally ofReproducer, int ofVariants) {
      return evidence(side, on(side).withRuns(ofReproducer, ofVariants));
    }

    public Builder reproducer(@Nullable Reproducer value) {
      reproducer = value;
      return this;
    }

    public Builder frames(List<StackFrame> value) {
      frames = value;
      return this;
    }

    public Builder calls(List<CallRow> value) {
      calls = value;
      return this;
    }

    public Builder addFiles(Collection<String> names) {
      files.addAll(names);
      return this;
    }

    public Finding build() {
      return new Finding(
          idOf(title),
          title,
          new ArrayList<>(otherTitles),
          status,
          reason,
          firstSeenSeconds,
          decidedSeconds,
          patched,
          base,
          reproducer,
          frames,
          calls,
          new ArrayList<>(files),
          kind);
    }
  }
}
