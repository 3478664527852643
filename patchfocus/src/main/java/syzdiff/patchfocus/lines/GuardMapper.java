package syzdiff.patchfocus.lines;

import it.unimi.dsi.fastutil.longs.LongList;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import syzdiff.patchfocus.binary.KernelBinary;
import syzdiff.patchfocus.binary.Symbol;
import syzdiff.patchfocus.flow.Evidence;
import syzdiff.patchfocus.guards.ChangedCheck;
import syzdiff.patchfocus.guards.Guard;
import syzdiff.patchfocus.source.SourceFunction;
import syzdiff.prog.api.Internal;

/** Finds the branches and the constants of the conditions in one file of one kernel. */
@Internal
public final class GuardMapper {
  private final KernelBinary binary;
  private final Evidence evidence;
  private final Differences differences;
  private final LineCode code;

  GuardMapper(KernelBinary binary, Evidence evidence, Differences differences, LineCode code) {
    this.binary = binary;
    this.evidence = evidence;
    this.differences = differences;
    this.code = code;
  }

  /** The constants that the compiled condition compares with. */
  public LongList constants(Guard guard) {
    return code.of(guard.head().first(), guard.head().last()).keySet().stream()
        .findFirst()
        .map(host -> new GuardBranches(binary.flow(host), code, guard).constants())
        .orElse(LongList.of());
  }

  public CheckPlan map(ChangedCheck.Branching check) {
    SourceFunction function = check.owner().function();
    Set<Symbol> built = code.of(function.first(), function.last()).keySet();
    List<Symbol> changed = built.stream().filter(differences::mayInclude).toList();
    if (changed.isEmpty()) {
      return new CheckPlan.Waived(
          built.isEmpty() ? "not built" : "compiles to the same code as in the patched kernel");
    }
    List<Symbol> hosts = changed.stream().filter(h -> !binary.isBootOnly(h.address())).toList();
    if (hosts.isEmpty()) {
      return new CheckPlan.Waived("no program can run it");
    }
    List<GuardBranches> separate = new ArrayList<>();
    List<GuardBranches> all = new ArrayList<>();
    for (Symbol host : hosts) {
      GuardBranches branches = new GuardBranches(binary.flow(host), code, check.guard());
      all.add(branches);
      if (!isMerged(check, branches)) {
        separate.add(branches);
      }
    }
    List<CheckPlan.Proof> proofs = new ArrayList<>();
    for (boolean holds : List.of(true, false)) {
      List<ChangedCheck.Way> ways =
          check.ways().stream().filter(way -> way.holds() == holds).toList();
      if (!ways.isEmpty()) {
        proofs.addAll(proofsOf(ways, separate, all));
      }
    }
    return new CheckPlan.Required(proofs, Set.copyOf(hosts));
  }

  /** The ways all give the condition the same value. */
  private List<CheckPlan.Proof> proofsOf(
      List<ChangedCheck.Way> ways, List<GuardBranches> separate, List<GuardBranches> all) {
    boolean holds = ways.getFirst().holds();
    List<CheckPlan.Proof> proofs = new ArrayList<>();
    for (ChangedCheck.Way way : ways) {
      LongSet points = union(separate, branches -> branches.ofWay(way, evidence));
      proofs.add(
          new CheckPlan.Proof(
              way.text(),
              points,
              points.isEmpty() ? union(all, b -> b.ofSide(holds, evidence)) : points));
    }
    // Where the kernels differ on the whole of one side, any way onto it shows the difference.
    if (ways.size() == ways.getFirst().count()
        && proofs.stream().anyMatch(proof -> proof.points().isEmpty())) {
      return List.of(
          new CheckPlan.Proof(
              ways.stream().map(ChangedCheck.Way::text).collect(Collectors.joining(" or ")),
              union(separate, branches -> branches.ofSide(holds, evidence)),
              union(all, branches -> branches.ofSide(holds, evidence))));
    }
    return proofs;
  }

  /** Checks in a row with the same body can become one branch, under the line of any of them. */
  private boolean isMerged(ChangedCheck.Branching check, GuardBranches branches) {
    Guard guard = check.guard();
    return check.owner().guards().stream()
        .filter(other -> precedes(other, guard) || precedes(guard, other))
        .filter(guard::hasBodyOf)
        .anyMatch(other -> branches.hasBranchFor(guard) != branches.hasBranchFor(other));
  }

  private static boolean precedes(Guard first, Guard second) {
    return !first.following().isEmpty() && first.following().getFirst().equals(second.head());
  }

  private static LongSet union(List<GuardBranches> hosts, Function<GuardBranches, LongSet> points) {
    LongSet all = new LongOpenHashSet(2);
    hosts.forEach(branches -> all.addAll(points.apply(branches)));
    return all;
  }
}
