package syzdiff.repro.leak;

import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import syzdiff.executor.csource.CReproducer;
import syzdiff.kernel.crash.AllocationStacks;
import syzdiff.kernel.crash.Report;
import syzdiff.kernel.heap.Counted;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.FindingKind;
import syzdiff.repro.finding.Reproducer;
import syzdiff.repro.finding.Side;
import syzdiff.repro.finding.StackFrame;
import syzdiff.repro.finding.Status;
import syzdiff.repro.finding.Tally;
import syzdiff.repro.lab.Lab;
import syzdiff.repro.lab.Recipe;

/** Puts a {@link Leak} into words, and into the ledger. */
final class LeakReport {
  /** Only the findings of this check have this file. Those of kmemleak are crashes. */
  static final String COUNTS_FILE = "growth.tsv";

  private static final int MAX_SHOWN = 8;

  /** Each of these holds references to those after it, so the first that leaks is the cause. */
  private static final List<String> HOLDERS_FIRST =
      List.of("task_struct", "mm_struct", "file", "mount", "dentry", "inode", "cred", "key");

  private final Lab lab;
  private final Leak leak;
  private final String call;
  private final Map<Counted, Report> stacks;
  private final List<Counted> kinds;

  /**
   * @param call the name of the call that leaks
   */
  LeakReport(Lab lab, Leak leak, String call) {
    this.lab = lab;
    this.leak = leak;
    this.call = call;
    UnaryOperator<Report> symbolizer = lab.patched().symbolizer();
    stacks =
        leak.kinds().stream()
            .collect(
                Collectors.toMap(
                    Function.identity(),
                    kind ->
                        symbolizer.apply(
                            AllocationStacks.report(
                                kind instanceof Counted.SlabObjects objects
                                    ? objects.stack()
                                    : List.of()))));
    kinds = leak.kinds().stream().sorted(causeFirst()).toList();
  }

  private Comparator<Counted> causeFirst() {
    return Comparator.comparingInt(this::rank)
        .thenComparing(kind -> !stack(kind).runsThroughPatch())
        .thenComparing(Object::toString);
  }

  private int rank(Counted kind) {
    int others = HOLDERS_FIRST.size();
    return switch (kind) {
      case Counted.References(String struct) when isProven() ->
          HOLDERS_FIRST.contains(struct) ? HOLDERS_FIRST.indexOf(struct) : others;
      case Counted.SlabObjects objects ->
          2 * leak.patched().loss(objects).direct() >= leak.patched().runs()
              ? others + 1
              : others + 2;
      case Counted.References unused -> others + 3;
      case Counted.Pages unused -> others + 4;
    };
  }

  private Report stack(Counted kind) {
    return stacks.getOrDefault(kind, AllocationStacks.report(List.of()));
  }

  private boolean isProven() {
    return leak.proof() != Leak.Proof.NONE;
  }

  String title() {
    Counted cause = kinds.getFirst();
    String what =
        switch (cause) {
          case Counted.SlabObjects objects when NetworkNamespaces.isObjects(objects) ->
              "network namespaces in " + call;
          case Counted.SlabObjects unused ->
              AllocationStacks.site(stack(cause))
                  .map(site -> "memory allocated in " + site)
                  .orElse("memory in " + call);
          case Counted.References(String struct) ->
              "references to struct %s in %s".formatted(struct, call);
          case Counted.Pages unused -> "pages in " + call;
        };
    return (isProven() ? "leak of " : "growth of ") + what;
  }

  /** Returns false if the ledger has this leak already. */
  boolean publish(double firstSeenSeconds) {
    String id = Finding.idOf(title());
    if (lab.findings().find(id).isPresent()) {
      return false;
    }
    // It shows only as growth, so repro.c runs the program for ever.
    Recipe recipe = Recipe.once(leak.program()).withRepeat(Duration.ofSeconds(1));
    Reproducer reproducer =
        recipe.describe(lab.environment()).withStandalone(Reproducer.Standalone.UNCONFIRMED);
    Map<String, String> files =
        Map.of(
            "repro.prog",
            reproducer.fileText(),
            "repro.c",
            CReproducer.source(
                leak.program(), recipe.reproOptions(lab.environment()), lab.environment()),
            "patched_report",
            text(),
            COUNTS_FILE,
            table());
    files.forEach((name, content) -> lab.findings().writeFile(id, name, content));
    int runs = leak.patched().runs();
    Counted cause = kinds.getFirst();
    Finding.Builder finding =
        Finding.builder(FindingKind.LEAK, title(), firstSeenSeconds)
            .status(
                isProven() ? Status.PATCHED_ONLY : Status.SUSPECTED,
                reason(),
                lab.clock().seconds())
            .addCrashes(Side.PATCHED, 1)
            .runs(
                Side.PATCHED,
                new Tally((int) Math.min(runs, leak.patched().gain(cause)), runs, 1),
                0)
            .runs(Side.BASE, new Tally(0, leak.base().runs(), 1), leak.faultVariants())
            .reproducer(reproducer)
            .frames(
                stack(cause).frames().stream()
                    .map(f ->
                        new StackFrame(f.function(), f.file(), f.line(), f.inlined(), f.touched()))
                    .toList())
            .addFiles(files.keySet());
    for (Side side : Side.values()) {
      finding.evidence(side, finding.on(side).withExposure(lab.kernel(side).exposure().get()));
    }
    lab.findings().put(finding.build());
    return true;
  }

  private String reason() {
    Counted cause = kinds.getFirst();
    String gain =
        "%d runs left %d more %s on the patched kernel"
            .formatted(leak.patched().runs(), leak.patched().gain(cause), name(cause));
    if (!isProven()) {
      return gain
          + ", and base does not grow; the kernel still points to them, so they may be meant to"
          + " stay.";
    }
    return "%s, %s; base lost nothing in %d runs%s."
        .formatted(
            gain,
            loss(cause),
            leak.base().runs(),
            leak.faultVariants() > 0 ? ", nor with any other fault number" : "");
  }

  private String loss(Counted kind) {
    if (leak.proof() == Leak.Proof.NO_PROCESS) {
      return kind instanceof Counted.References
          ? "which keep each run's network namespace alive"
          : "which the kernel cannot take apart, as when a reference to a network device is leaked";
    }
    return (kind instanceof Counted.References
            ? "and no pointer accounts for %d of them"
            : "and no pointer leads to %d of them")
        .formatted(leak.patched().loss(kind).count());
  }

  private static String name(Counted kind) {
    return switch (kind) {
      case Counted.SlabObjects objects -> "objects in " + objects.cache();
      case Counted.References(String struct) -> "references to struct " + struct;
      case Counted.Pages unused -> "pages";
    };
  }

  private String text() {
    StringBuilder text = new StringBuilder(title() + "\n\n" + reason() + "\n");
    for (Counted kind : kinds.subList(0, Math.min(kinds.size(), MAX_SHOWN))) {
      text.append("\n%d more %s".formatted(leak.patched().gain(kind), name(kind)))
          .append(stack(kind).frames().isEmpty() ? "\n" : ", allocated by:\n")
          .append(stack(kind).text());
    }
    return text.toString();
  }

  private String table() {
    return "kernel\twhat\tallocated in\truns in each round\tgain in each round\tlost\n"
        + rows(Side.PATCHED, leak.patched())
        + rows(Side.BASE, leak.base());
  }

  private static String rows(Side side, Growth growth) {
    return growth.rising().stream()
        .map(kind ->
            "%s\t%s\t%s\t%s\t%s\t%d\n"
                .formatted(
                    side.label(),
                    name(kind),
                    kind instanceof Counted.SlabObjects objects
                        ? AllocationStacks.site(AllocationStacks.report(objects.stack())).orElse("")
                        : "",
                    growth.rounds(),
                    IntStream.range(0, growth.rounds().size())
                        .mapToObj(round -> growth.gain(kind, round))
                        .toList(),
                    growth.loss(kind).count()))
        .sorted()
        .collect(Collectors.joining());
  }
}
