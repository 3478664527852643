package syzdiff.prog.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.base.Suppliers;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import syzdiff.prog.generation.CallPriorities;
import syzdiff.prog.generation.Dictionary;
import syzdiff.prog.generation.Generator;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.Program;
import syzdiff.prog.program.Validation;
import syzdiff.prog.syzlang.DescriptionSet;
import syzdiff.prog.syzlang.Descriptions;
import syzdiff.prog.text.ProgramText;
import syzdiff.prog.text.Strictness;
import syzdiff.prog.types.EnabledCalls;
import syzdiff.prog.types.Syscall;
import syzdiff.prog.types.Target;

/** Targets, generators and programs for tests. */
public final class Fixtures {
  private static final Supplier<Target> TARGET = Suppliers.memoize(Fixtures::loadTarget);
  private static final Supplier<Target> SYZKALLER = Suppliers.memoize(Fixtures::loadSyzkaller);

  private Fixtures() {}

  /** The bundled descriptions, with the {@code syz_t_} calls of constructs.txt. */
  public static Target target() {
    return TARGET.get();
  }

  /** All of a checkout's descriptions. Skips the test if there is none. */
  public static Target syzkaller() {
    assumeTrue(
        System.getenv("SYZ_DIFF_TEST_SYZKALLER") != null,
        "set SYZ_DIFF_TEST_SYZKALLER to a syzkaller checkout");
    return SYZKALLER.get();
  }

  public static Syscall call(String name) {
    return target().syscall(name).orElseThrow();
  }

  public static Program parse(String text) {
    return ProgramText.parse(target(), text, Strictness.STRICT);
  }

  public static Generator generator(Target target) {
    return generator(target, Dictionary.EMPTY);
  }

  public static Generator generator(Target target, Dictionary dictionary) {
    Set<Syscall> enabled = EnabledCalls.resolve(target, Map.of()).enabled();
    return new Generator(target, CallPriorities.of(target, enabled), dictionary);
  }

  /** The laws that every program keeps, whatever made it. */
  public static void assertSound(Target target, Program program) {
    String text = ProgramText.format(program);
    assertThat(program.size()).as(text).isBetween(1, Program.MAX_CALLS);
    for (Call call : program.calls()) {
      assertThat(Validation.problem(call)).as(text).isEmpty();
    }
    Program parsed =
        assertDoesNotThrow(() -> ProgramText.parse(target, text, Strictness.STRICT), text);
    assertThat(ProgramText.format(parsed)).isEqualTo(text);
    assertThat(parsed.equals(program)).as("parses back to an equal program:%n%s", text).isTrue();
  }

  private static Target loadTarget() {
    try {
      Path folder = Path.of(Fixtures.class.getResource("constructs.txt").toURI()).getParent();
      return Descriptions.load(
          new DescriptionSet(null, DescriptionSet.Mode.MANUAL, List.of(folder)));
    } catch (URISyntaxException e) {
      throw new AssertionError(e);
    }
  }

  private static Target loadSyzkaller() {
    Path checkout = Path.of(System.getenv("SYZ_DIFF_TEST_SYZKALLER"));
    return Descriptions.load(new DescriptionSet(checkout, DescriptionSet.Mode.ANY, List.of()));
  }
}
