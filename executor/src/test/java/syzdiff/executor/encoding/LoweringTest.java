package syzdiff.executor.encoding;

import static org.assertj.core.api.Assertions.assertThat;
import static syzdiff.prog.program.DataArea.GUEST_BASE;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import syzdiff.executor.Programs;
import syzdiff.executor.encoding.Step.Checksum;
import syzdiff.executor.encoding.Step.Clear;
import syzdiff.executor.encoding.Step.Invoke;
import syzdiff.executor.encoding.Step.Load;
import syzdiff.executor.encoding.Step.Range;
import syzdiff.executor.encoding.Step.Store;
import syzdiff.executor.encoding.Value.Constant;
import syzdiff.executor.encoding.Value.Variable;
import syzdiff.executor.guest.Environment;
import syzdiff.prog.generation.CallPriorities;
import syzdiff.prog.generation.Dictionary;
import syzdiff.prog.generation.Generator;
import syzdiff.prog.program.DataArea;
import syzdiff.prog.program.Program;
import syzdiff.prog.random.Dice;
import syzdiff.prog.types.IntFormat;
import syzdiff.prog.types.IntFormat.Encoding;
import syzdiff.prog.types.Syscall;
import syzdiff.prog.types.Target;

class LoweringTest {
  private static List<Step> lower(String text) {
    return Lowering.lower(Programs.parse(text), Environment.DEFAULT);
  }

  private static <T extends Step> List<T> only(Class<T> kind, List<Step> steps) {
    return steps.stream().filter(kind::isInstance).map(kind::cast).toList();
  }

  @Test
  void fieldsGoWhereACompilerWouldPutThem() {
    List<Step> steps = lower("write$shapes_bits(0x1, &(0x7f0000000040)={0x1, 0x2, 0x3, 0x4}, 0x8)");

    long base = GUEST_BASE + 0x40;
    assertThat(only(Store.class, steps))
        .containsExactly(
            new Store(base, IntFormat.INT8, 0, new Constant(1)),
            new Store(base, new IntFormat(4, Encoding.NATIVE, 4), 8, new Constant(2)),
            new Store(base, new IntFormat(4, Encoding.NATIVE, 12), 12, new Constant(3)),
            new Store(base + 4, new IntFormat(2, Encoding.BIG_ENDIAN, 0), 0, new Constant(4)));
  }

  @Test
  void resourcesAreLoadedFromMemoryAndPassedOn() {
    List<Step> steps =
        lower(
            """
            pipe(&(0x7f0000000000)={0xffffffffffffffff, <r0=>0xffffffffffffffff})
            write$shapes_text(r0/0x2+0x1, &(0x7f0000000040)={0x7, r0}, 0x26)
            """);

    List<Invoke> calls = only(Invoke.class, steps);
    assertThat(calls.get(0).loads()).containsExactly(new Load(GUEST_BASE + 4, IntFormat.INT32, 0));
    assertThat(calls.get(1).args()).startsWith(new Variable(0, 2, 1, -1));
    assertThat(only(Store.class, steps))
        .containsExactly(
            new Store(GUEST_BASE + 0x40, IntFormat.DECIMAL, 0, new Constant(7)),
            new Store(GUEST_BASE + 0x40 + 20, IntFormat.HEX, 0, new Variable(0, 0, 0, -1)));
  }

  @Test
  void aPortInARegisterIsOffsetAndSwapped() {
    assertThat(only(Invoke.class, lower("write$shapes_port(0x1, 0x1, 0x0)")).getFirst().args())
        .element(1)
        .isEqualTo(new Constant(0x214e));
  }

  @Test
  void aPayloadIsSummedWithItsPseudoHeaderBeforeTheHeaderIs() {
    List<Step> steps =
        lower("write$shapes_packet(0x1, &(0x7f0000000000)={{0x0, 0x1, 0x2}, {0x0, 'abc'}}, 0xf)");

    long base = GUEST_BASE;
    assertThat(only(Checksum.class, steps))
        .containsExactly(
            new Checksum(
                base + 10,
                (17 << 8) + (5 << 8),
                List.of(new Range(base + 2, 4), new Range(base + 6, 4), new Range(base + 10, 5))),
            new Checksum(base, 0, List.of(new Range(base, 10))));
  }

  @Test
  void onlyThePagesInUseAreCleared() {
    List<Step> steps =
        lower(
            """
            read(0x0, &(0x7f0000000ff0)=""/32, 0x20)
            read(0x0, &(0x7f0000005000)=""/1, 0x1)
            """);

    assertThat(only(Clear.class, steps))
        .containsExactly(
            new Clear(new Range(GUEST_BASE, 0x2000)),
            new Clear(new Range(GUEST_BASE + 0x5000, 0x1000)));
  }

  @Test
  void theCodeOfACallIsAsTheAgentReadsIt() {
    byte[] code = Bytecode.encode(lower("r0 = eventfd(0x5) (fail_nth: 2)\nclose(r0) (async)"));

    long[] words = new long[code.length / Long.BYTES];
    ByteBuffer.wrap(code).order(ByteOrder.LITTLE_ENDIAN).asLongBuffer().get(words);
    assertThat(words)
        .startsWith(5, 284, 0, 2, 0, 0, 0, 1, 0, 5, 0)
        .endsWith(5, 3, 1, 0, 0, 0, -1, 1, 1, -1, 0, 0, 0, 0);
  }

  @Test
  void everyDescribedCallEncodesAndWritesOnlyToTheDataArea() {
    Target target = Programs.TARGET;
    var generator =
        new Generator(
            target,
            CallPriorities.of(target, Set.copyOf(target.syscalls())),
            new Dictionary(List.of(), Set.of()));
    Dice dice = Dice.seeded(1);
    for (Syscall call : target.syscalls()) {
      Program program = generator.generate(dice, List.of(call));
      List<Step> steps = Lowering.lower(program, Environment.DEFAULT);

      assertThat(only(Invoke.class, steps)).hasSize(program.size());
      assertThat(only(Store.class, steps))
          .allMatch(store -> DataArea.contains(store.address() - GUEST_BASE, 1));
      assertThat(Bytecode.encode(steps).length % Long.BYTES).isZero();
    }
  }
}
