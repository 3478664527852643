package syzdiff.kernel.hooks;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.Arrays;
import java.util.Collection;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import syzdiff.patchfocus.binary.KernelBinary;
import syzdiff.patchfocus.binary.Section;
import syzdiff.prog.api.Internal;

/** Chooses the calls that each {@link CheckLevel} does without, for one kernel and one patch. */
@Internal
public final class Trimmer {
  private final OptionalInt lockdepSwitch;
  private final Section text;
  private final List<HookCalls> calls;
  private final Nearness nearness;
  private final int[] softirqMasks;

  @GuardedBy("this")
  private long[] kept = new long[0];

  @GuardedBy("this")
  private final Map<CheckLevel, TextEdits> edits = new EnumMap<>(CheckLevel.class);

  private Trimmer(KernelBinary binary, Section text, Collection<String> changedFiles) {
    // The binary itself is not kept: its tables and mapped pages are large.
    this.lockdepSwitch =
        binary
            .symbols()
            .named("lock_acquire")
            .flatMap(unused -> binary.symbols().named("debug_locks"))
            .stream()
            .mapToInt(flag -> TextEdits.physical(flag.address()))
            .findFirst();
    this.text = text;
    this.softirqMasks = SoftirqTracing.maskBytes(binary);
    this.nearness = new Nearness(changedFiles);
    this.calls =
        HookCalls.in(binary).stream()
            .filter(each ->
                each.start() >= text.address() && each.end() <= text.address() + text.size())
            .toList();
  }

  /** Decodes the kernel, which takes a second or two. Empty if it has no text. */
  public static Optional<Trimmer> of(KernelBinary binary, Collection<String> changedFiles) {
    return binary.image().sections().stream()
        .filter(section -> section.name().equals(".text"))
        .findFirst()
        .map(text -> new Trimmer(binary, text, changedFiles));
  }

  /** From now on, the functions with these coverage points count as near the patch. */
  public synchronized void keep(long[] points) {
    kept = Arrays.stream(points).sorted().toArray();
    edits.keySet().removeIf(level -> level != CheckLevel.BOOT);
  }

  /** The same object each time, until {@link #keep} is called. */
  public synchronized TextEdits edits(CheckLevel level) {
    TextEdits known = edits.get(level);
    if (known == null) {
      known = choose(level);
      edits.put(level, known);
    }
    return known;
  }

  @GuardedBy("this")
  private TextEdits choose(CheckLevel level) {
    // Lockdep's calls may go only together with its own switch, and a patch to it needs it.
    OptionalInt debugLocks =
        level == CheckLevel.LIGHT && nearness.of("kernel/locking/lockdep.c") != Nearness.Part.AIMED
            ? lockdepSwitch
            : OptionalInt.empty();
    Map<String, Nearness.Part> parts = new HashMap<>();
    IntList removed = new IntArrayList();
    IntList zeroed = new IntArrayList();
    for (HookCalls each : calls) {
      Nearness.Part part =
          isKept(each) ? Nearness.Part.AIMED : parts.computeIfAbsent(each.file(), nearness::of);
      each.sites()
          .forEach((hook, sites) -> {
            if (hook == Hook.LOCKDEP
                ? debugLocks.isPresent()
                : part.compareTo(nearestWithout(hook, level)) >= 0) {
              (hook == Hook.LOCKDEP ? zeroed : removed).addAll(sites);
            }
          });
    }
    return new TextEdits(
        text,
        removed.toIntArray(),
        zeroed.toIntArray(),
        level == CheckLevel.BOOT ? new int[0] : softirqMasks,
        debugLocks);
  }

  @GuardedBy("this")
  private boolean isKept(HookCalls function) {
    int found = Arrays.binarySearch(kept, function.start());
    int next = found < 0 ? -found - 1 : found;
    return next < kept.length && kept[next] < function.end();
  }

  private Nearness.Part nearestWithout(Hook hook, CheckLevel level) {
    if (hook != Hook.KASAN && level == CheckLevel.BOOT) {
      return Nearness.Part.AIMED;
    } else if (hook != Hook.KASAN) {
      // Hints are taken only from comparisons on the way to the patch.
      return hook == Hook.COMPARISON ? Nearness.Part.NEAR : Nearness.Part.CORE_HELPER;
    }
    return switch (level) {
      case BOOT -> nearness.anywhere() ? Nearness.Part.BOOKKEEPING : Nearness.Part.OTHER_SUBSYSTEM;
      case LIGHT -> Nearness.Part.CORE;
      case FULL -> Nearness.Part.BOOKKEEPING;
    };
  }
}
