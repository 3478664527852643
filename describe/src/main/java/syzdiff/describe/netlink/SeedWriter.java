package syzdiff.describe.netlink;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import syzdiff.prog.program.Allocator;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.Lengths;
import syzdiff.prog.program.Program;
import syzdiff.prog.random.Dice;
import syzdiff.prog.syzlang.DescriptionSet;
import syzdiff.prog.syzlang.Descriptions;
import syzdiff.prog.text.ProgramText;
import syzdiff.prog.types.Resource;
import syzdiff.prog.types.Syscall;
import syzdiff.prog.types.Target;

/** Turns a plan's calls into a program, with the sockets and families that they need. */
final class SeedWriter {

  private final Target target;
  private final Dice dice;
  private final Allocator memory = new Allocator();
  private final List<Call> calls = new ArrayList<>();
  private final Map<Resource, Integer> variables = new HashMap<>();

  private SeedWriter(Target target, Dice dice) {
    this.target = target;
    this.dice = dice;
  }

  /** The plans take turns. */
  static List<String> write(String syzlang, List<SeedPlan> plans, int mostSeeds) {
    // The seeds use only these calls, so they suit any set that the file is added to.
    Target target =
        Descriptions.load(DescriptionSet.BUNDLED, Map.of("inferred_netlink.txt", syzlang));
    Dice dice = Dice.seeded(0);
    Set<String> seeds = new LinkedHashSet<>();
    int most = plans.stream().mapToInt(SeedPlan::variants).max().orElse(0);
    for (int variant = 0; variant < most; variant++) {
      for (SeedPlan plan : plans) {
        if (variant < plan.variants() && seeds.size() < mostSeeds) {
          SeedWriter writer = new SeedWriter(target, dice);
          writer.addAll(plan.variant(variant));
          seeds.add(ProgramText.format(new Program(writer.calls)));
        }
      }
    }
    return List.copyOf(seeds);
  }

  private void addAll(List<PlannedCall> planned) {
    Queue<PlannedCall> rest = new ArrayDeque<>(planned);
    while (!rest.isEmpty()) {
      PlannedCall call = rest.remove();
      List<PlannedCall> bursts = new ArrayList<>();
      while (call.name().startsWith(PlannedCall.USE)
          && bursts.size() < PlannedCall.MAX_BURSTS
          && !rest.isEmpty()
          && rest.element().name().equals(PlannedCall.TRAFFIC)) {
        bursts.add(rest.remove());
      }
      add(call, bursts);
    }
  }

  private void add(PlannedCall planned, List<PlannedCall> bursts) {
    Syscall syscall =
        target
            .syscall(planned.name())
            .orElseThrow(() -> new IllegalStateException(planned.name() + " is not described"));
    Call call = new SeedArguments(planned, bursts, dice, this::variable).of(syscall);
    calls.add(memory.place(Lengths.assign(call)));
  }

  private int variable(Resource kind) {
    if (!variables.containsKey(kind)) {
      add(PlannedCall.of(target.creators(kind).getFirst().name()), List.of());
      int number = calls.size();
      calls.add(calls.removeLast().withResult(number));
      kind.lineage().forEach(each -> variables.put(each, number));
    }
    return variables.getOrDefault(kind, Call.NONE);
  }
}
