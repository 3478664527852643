package syzdiff.prog.syzlang;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import syzdiff.prog.types.PointerType;
import syzdiff.prog.types.Target;

class CompilerErrorsTest {
  private static void assertRefused(String text, String... parts) {
    assertThatThrownBy(() -> Sources.compile(text))
        .isInstanceOf(DescriptionException.class)
        .hasMessageContainingAll(parts);
  }

  private static String lines(int count, IntFunction<String> line) {
    return IntStream.range(0, count).mapToObj(line).collect(Collectors.joining("\n", "", "\n"));
  }

  /** A tilde stands for a line break. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '^',
      textBlock =
          """
          syz_f(a int8 | 1:13: expected ')'
          syz_f(a nothing) | 1:9: unknown type nothing
          syz_f(a const[NOPE]) | 1:15: unknown constant NOPE; add `define NOPE VALUE`
          fresh() | 1:1: unknown constant __NR_fresh
          syz_f(a flags[none]) | 1:15: unknown flags none
          syz_f(a len[b]) | 1:7: b is no field
          syz_f(a array[int8]) | 1:9: array[int8] cannot be an argument
          syz_f(a ptr[up, int8]) | 1:13: a direction is in, out or inout
          syz_f(a int8[5:1]) | 1:14: the range 5:1 is empty
          syz_f(a int8, a int8) | 1:15: there is already an argument a
          syz_f() int8 | 1:9: a call can only return a resource
          syz_f()~syz_f() | 2:1: syz_f is already declared at a.txt:1:1
          f = 99999999999999999999 | 1:5: 99999999999999999999 is not a 64-bit integer
          f = "open | 1:5: this string has no closing
          f = g~g = f | contains itself
          type t t~syz_f(a t) | 2:9: the alias t leads back to itself
          resource r[r] | 1:1: r is derived from itself
          s {~ a int8 | 1:1: s has no closing '}'
          s {~} | 1:1: s needs at least one field
          s {~ a const[1]~} | 2:4: expected const[value, intN]
          s {~ a ptr[in, s]~} | 2:2: s contains itself
          s {~ a string~ b int8~} | 2:2: a field of variable size must come last
          s {~ a int64~} [size[4]] | 1:1: s needs 8 bytes
          s {~ a int8:9~} | 2:9: a bitfield of int8 has 1 to 8 bits
          s {~ a string["long", 2]~} | 2:11: "long" does not fit in 2 bytes
          s {~ a array[int64, 99999999]~} | 2:2: this needs more than the 16 MiB
          syz_f(a ptr[in, array[int8, 0x100000000], opt]) | 1:7: this needs more than the 16 MiB
          s {~ a array[array[int64, 99999999]]~} | 2:2: this needs more than the 16 MiB
          s {~ a int8~} [size[0x100000000]] | 3:4: this needs more than the 16 MiB
          s {~ a int8~} [align[0x4000000000]] | 3:4: this needs more than the 16 MiB
          u [~ a int8 (if[1])~] | 2:2: the last option cannot have a condition
          define X _IOR('a', 1, struct b) | 1:1: cannot evaluate X
          """)
  void errorsNameTheirPlaceAndCause(String text, String message) {
    assertRefused(text.replace('~', '\n'), "a.txt:", message);
  }

  @Test
  void allErrorsComeAtOnce() {
    assertRefused(
        "syz_f(\ns {\n a\n b int8]\n}\nx y", "4 errors", ":1:7:", ":3:3:", ":4:8:", ":6:3:");
    assertRefused("syz_f(a x, b y)\ns {\n c z\n}", "3 errors", "type x", "type y", "type z");
  }

  @Test
  void textThatIsNoSyzlangIsGivenUpEarly() {
    assertRefused("?\n".repeat(100_000), "the first 100 errors");
  }

  @Test
  void deepNestingIsRefused() {
    assertRefused("syz_f(a " + "ptr[in, ".repeat(100_000), "nests more than 32");
    assertRefused("s {\n a int8 (if[" + "1 & ".repeat(100_000) + "1])\n}", "nests more than 32");
    assertRefused("define X " + "(".repeat(100_000), "nests more than 32");
    assertRefused(
        lines(5000, i -> "s%d {\n a s%d\n}".formatted(i, i + 1)) + "type s5000 int8",
        "more than 100 levels");
  }

  @Test
  void explodingDeclarationsAreRefused() {
    assertRefused(
        "f0 = 1\n" + lines(30, i -> "f%d = f%d, f%d".formatted(i + 1, i, i)), "has more than");
    assertRefused(
        "type s0 void\n" + lines(60, i -> "s%d {\n a s%d\n b s%d\n}".formatted(i + 1, i, i)),
        "16 MiB");
    assertRefused(
        "type t[A] {\n a ptr[in, t[array[A]], opt]\n}\nsyz_f(a ptr[in, t[int8]])",
        "expands to more than");
    assertRefused(
        "type t[A] {\n a ptr[in, t[x[A]], opt]\n b ptr[in, t[y[A]], opt]\n}\nsyz_f(a ptr[in, t[z]])",
        "without end");
  }

  @Test
  void shortLinesThatStandForMuchAreRefused() {
    String strings = "f = \"\"" + lines(1000, i -> ", \"" + i + '"').replace("\n", "") + "\n";
    assertRefused(
        strings + lines(9, i -> "syz_f" + i + "(a ptr[in, string[f, 65536]])"), "over 512 MiB");
    String text = '"' + "x".repeat(1 << 20) + '"';
    assertRefused(
        "type t[A] x[" + "A, ".repeat(999) + "A]\nsyz_f(a t[" + text + "])", "over 512 MiB");
    assertRefused("type t[" + "A, ".repeat(64) + "A] int8", "at most 64 parameters");
  }

  @Test
  void chainsDeclaredFromTheirFarEndAreRefusedToo() {
    assertRefused(
        "resource r0[int8]\n" + lines(33, i -> "resource r%d[r%d]".formatted(i + 1, i)),
        "derived more than 32");
    assertRefused(
        "type s0 int8\n" + lines(60, i -> "s%d {\n a array[s%d]\n}".formatted(i + 1, i)),
        "more than 100 levels");
  }

  @Test
  void arraysOfArraysCompileAtTheGreatestDepth() {
    String type = "array[".repeat(31) + "int16" + ", 1]".repeat(31);
    Target target = Sources.compile("s {\n a " + type + "\n}\nsyz_f(a ptr[in, s])");
    PointerType pointer = (PointerType) target.syscalls().getFirst().args().getFirst().type();
    assertThat(pointer.element().size()).isEqualTo(2);
  }
}
