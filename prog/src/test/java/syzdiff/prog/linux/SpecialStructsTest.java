package syzdiff.prog.linux;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import syzdiff.prog.generation.Generator;
import syzdiff.prog.program.Arg;
import syzdiff.prog.program.DataArg;
import syzdiff.prog.program.NumberArg;
import syzdiff.prog.program.PointerArg;
import syzdiff.prog.program.ResourceArg;
import syzdiff.prog.program.StructArg;
import syzdiff.prog.random.Dice;
import syzdiff.prog.testing.Fixtures;
import syzdiff.prog.types.Direction;
import syzdiff.prog.types.Fields;
import syzdiff.prog.types.Target;

class SpecialStructsTest {
  private final Dice dice = Dice.seeded(1);

  @Test
  void sleepsAreMostlyShort() {
    List<StructArg> times = structs(Fixtures.syzkaller(), "nanosleep", "timespec");
    assertThat(times)
        .filteredOn(
            time -> number(time, 0) == 0 && number(time, 1) >= 0 && number(time, 1) <= 10_000_000)
        .hasSizeGreaterThan(times.size() * 8 / 10);
  }

  @Test
  void algorithmAddressesNameATypeAndAnAlgorithm() {
    for (StructArg address : structs(Fixtures.syzkaller(), "bind$alg", "sockaddr_alg")) {
      assertThat(((DataArg) field(address, "type")).text()).isIn("hash", "skcipher", "aead", "rng");
      assertThat(((DataArg) field(address, "name")).text()).matches("[a-z0-9_(),-]+");
    }
  }

  @Test
  void tableHooksLieOnRuleBoundaries() {
    for (StructArg table :
        structs(Fixtures.syzkaller(), "setsockopt$ARPT_SO_SET_REPLACE", "arpt_replace")) {
      Arg rules = field(table, "entries").children().getFirst();
      assertThat(number(table, "hook_in")).isZero();
      assertThat(number(table, "hook_out")).isEqualTo(rules.children().getFirst().size());
      assertThat(number(table, "underflow_forward")).isEqualTo(rules.size());
    }
  }

  @Test
  void bridgeHooksPointAtTheirChains() {
    for (StructArg table :
        structs(Fixtures.syzkaller(), "setsockopt$EBT_SO_SET_ENTRIES", "ebt_replace_t")) {
      if (field(table, "entries") instanceof PointerArg chains && !chains.isSpecial()) {
        int firstHook = Long.numberOfTrailingZeros(number(table, "valid_hooks"));
        assertThat(((NumberArg) field(table, "hook_entry").children().get(firstHook)).value())
            .isEqualTo(chains.guestAddress());
      }
    }
  }

  private List<StructArg> structs(Target target, String call, String type) {
    Generator generator = Fixtures.generator(target);
    List<StructArg> found =
        Stream.generate(() -> generator.generate(dice, List.of(target.syscall(call).orElseThrow())))
            .limit(100)
            .flatMap(program -> program.calls().getLast().find(StructArg.class).stream())
            .filter(
                struct -> struct.direction() == Direction.IN && Fields.isNamed(struct.type(), type))
            .toList();
    assertThat(found).isNotEmpty();
    return found;
  }

  private static Arg field(StructArg struct, String name) {
    return struct.fields().get(struct.type().indexOf(name));
  }

  private static long number(StructArg struct, String name) {
    return number(struct, struct.type().indexOf(name));
  }

  private static long number(StructArg struct, int index) {
    Arg arg = struct.fields().get(index);
    return arg instanceof ResourceArg resource ? resource.value() : ((NumberArg) arg).value();
  }
}
