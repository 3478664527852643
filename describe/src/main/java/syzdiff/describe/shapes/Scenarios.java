package syzdiff.describe.shapes;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import syzdiff.describe.kernel.Leads;
import syzdiff.prog.api.Internal;

/** Writes the seeds of one open file or socket, for those of its commands that reach the change. */
@Internal
public final class Scenarios {
  private static final int MAX_AIMED = 4;
  private static final int MAX_PREPARATIONS = 3;
  private static final int MAX_USES = 6;
  private static final int VARIATIONS_IN_A_SEED = 8;
  private static final int MAX_VARIATIONS = 24;

  /** A command that is this much further from the change than another is not worth a seed. */
  private static final int SPREAD = 40;

  /** A nearer function than this tests a member for the sake of the change. */
  private static final int ENABLING_DISTANCE = 40;

  /** Members that most code assigns to, or tests. */
  private static final Set<String> EVERYDAY =
      Set.of("flags", "len", "size", "type", "data", "state");

  private final Leads leads;
  private final List<Operation> operations;
  private final Consumer<SeedText> opening;
  private final Consumer<SeedText> use;

  /**
   * @param opening adds the calls that make the descriptor
   * @param use adds calls that put to work what the commands have set up
   */
  public Scenarios(
      Leads leads, List<Operation> operations, Consumer<SeedText> opening, Consumer<SeedText> use) {
    this.leads = leads;
    this.operations = operations;
    this.opening = opening;
    this.use = use;
  }

  /** The nearest command first: its usual call, and the boundaries of its integers. */
  public List<String> aimed() {
    int nearest = operations.stream().mapToInt(each -> each.trace().distance()).min().orElse(0);
    List<Operation> aimed =
        operations.stream()
            .filter(each -> each.trace().distance() < Math.min(nearest + SPREAD, Leads.FAR))
            .sorted(Comparator.comparingInt(each -> each.trace().distance()))
            .limit(MAX_AIMED)
            .toList();
    List<String> seeds = new ArrayList<>();
    for (int from = 0; from < MAX_VARIATIONS; from += VARIATIONS_IN_A_SEED) {
      for (Operation operation : aimed) {
        List<SeedText.Variation> all = SeedText.Variation.of(operation.call());
        if (from == 0 || from < all.size()) {
          SeedText seed = prepared(operation);
          add(seed, operation, SeedText.Variation.NONE);
          for (SeedText.Variation each :
              all.stream().skip(from).limit(VARIATIONS_IN_A_SEED).toList()) {
            // What prepares is mostly refused the second time, so it gets a new descriptor.
            if (operation.prepares()) {
              opening.accept(seed);
            }
            add(seed, operation, each);
          }
          seeds.add(used(seed, operation));
        }
      }
    }
    return seeds;
  }

  /** For the commands that set what the code on the way to the change tests, one seed each. */
  public List<String> enabled() {
    List<String> seeds = new ArrayList<>();
    operations.stream()
        .filter(each -> enabling(each) <= ENABLING_DISTANCE && !each.undoes())
        .sorted(Comparator.comparingInt(this::enabling))
        .limit(MAX_AIMED)
        .forEach(operation -> {
          SeedText seed = prepared(operation);
          SeedText.Variation on =
              SeedText.Variation.of(operation.call()).stream()
                  .filter(variation -> variation.number() != 0)
                  .findFirst()
                  .orElse(SeedText.Variation.NONE);
          add(seed, operation, on);
          use.accept(seed);
          seeds.add(seed.text());
        });
    return seeds;
  }

  /** The life of the descriptor with no command in view. */
  public String plain() {
    return used(prepared(null), null);
  }

  /** Adds the calls up to, and with, one command. */
  public void reach(SeedText seed, Operation operation) {
    prepare(seed, operation);
    add(seed, operation, SeedText.Variation.NONE);
  }

  private int enabling(Operation operation) {
    return operation.trace().assignedMembers().stream()
        .filter(member -> !EVERYDAY.contains(member))
        .mapToInt(leads::distanceOfUse)
        .min()
        .orElse(Leads.FAR);
  }

  private SeedText prepared(@Nullable Operation goal) {
    SeedText seed = new SeedText();
    prepare(seed, goal);
    return seed;
  }

  private void prepare(SeedText seed, @Nullable Operation goal) {
    opening.accept(seed);

    if (goal == null || !goal.prepares()) {
      operations.stream()
          .filter(Operation::prepares)
          .limit(MAX_PREPARATIONS)
          .forEach(each -> {
            add(seed, each, SeedText.Variation.NONE);
            // Some want one of their flags, in a way that does not read as a check.
            SeedText.Variation.of(each.call()).stream()
                .filter(flag ->
                    flag.shape() instanceof TypeShape.Scalar field
                        && field.name().contains("flags"))
                .limit(1)
                .forEach(flag -> add(seed, each, flag));
          });
    }
  }

  private String used(SeedText seed, @Nullable Operation goal) {
    use.accept(seed);
    List<Operation> others =
        operations.stream()
            .filter(each -> !each.equals(goal) && !each.prepares())
            .filter(each -> !each.isOption() || (goal != null && each.name().equals(goal.name())))
            .toList();
    Stream.concat(
            others.stream().filter(each -> !each.undoes()).limit(MAX_USES),
            others.stream().filter(Operation::undoes).limit(1))
        .forEach(each -> add(seed, each, SeedText.Variation.NONE));
    if (goal != null) {
      add(seed, goal, SeedText.Variation.NONE);
    }
    return seed.text();
  }

  /** Adds a command after whatever makes the resources that it lacks. */
  private void add(SeedText seed, Operation operation, SeedText.Variation variation) {
    for (String resource : operation.call().takes()) {
      if (!seed.has(resource)) {
        operations.stream()
            .map(Operation::call)
            .filter(call -> call.makes().contains(resource))
            .findFirst()
            .ifPresentOrElse(seed::add, () -> PlainFiles.open(seed, resource));
      }
    }
    seed.add(operation.call(), variation);
  }
}
