package syzdiff.prog.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static syzdiff.prog.text.Samples.PROGRAM;
import static syzdiff.prog.text.Samples.TARGET;
import static syzdiff.prog.text.Strictness.LENIENT;
import static syzdiff.prog.text.Strictness.STRICT;

import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import syzdiff.prog.program.PointerArg;

class ProgramTextTest {
  private static String reformat(String text, Strictness strictness) {
    return ProgramText.format(ProgramText.parse(TARGET, text, strictness)).strip();
  }

  private static void assertRefused(String text, Strictness strictness, String message) {
    assertThatThrownBy(() -> ProgramText.parse(TARGET, text, strictness))
        .isInstanceOf(ProgramSyntaxException.class)
        .hasMessageContaining(message);
  }

  @Test
  void everyPieceOfTheSyntaxSurvivesUnchanged() {
    assertThat(reformat(PROGRAM, STRICT)).isEqualTo(PROGRAM.strip());
  }

  @Test
  void otherSpellingsAreAccepted() {
    assertThat(
            reformat(
                "\ufeff  r7 = syz_make ( )\r\n\r\nsyz_take(r7, 010)\nsyz_take(nil, 10)", STRICT))
        .isEqualTo("r0 = syz_make()\nsyz_take(r0, 0x8)\nsyz_take(0xffffffffffffffff, 0xa)");
  }

  @Test
  void autoComputesConstantsLengthsAndFreeAddresses() {
    String text =
        "syz_packet(&AUTO={AUTO, 0x0, @void, 0x0, nil, []})\nsyz_recv(&(0x7f0000000000)=\"\"/64)";
    assertThat(reformat(text, STRICT)).startsWith("syz_packet(&(0x7f0000000040)={{0x7e, 0xd}, ");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '^',
      textBlock =
          """
          syz_take(0x1) | expected 2 values | syz_take(0x1, 0x0)
          syz_make({'a)', [0x1]}, 0x2) | expected only 0 | syz_make()
          syz_take(r5, 0x1) | no earlier call defines r5 | syz_take(0xffffffffffffffff, 0x1)
          syz_take(0x1, &(0x7f0000000000)={0x1}) | found a pointer | syz_take(0x1, 0x0)
          syz_take(0x1, AUTO) | AUTO cannot compute | syz_take(0x1, 0x0)
          syz_make() (warp: 9, async) | unknown property warp | syz_make() (async)
          syz_name(0x0, &AUTO='pink') | not one of the described | syz_name(0x0, &(0x7f0000000000)='red\\x00')
          syz_image(&AUTO="$AAAA") | not zlib | syz_image(&(0x7f0000000000))
          syz_map(&(0x7f0000000001/0x1)=nil, 0x0) | must be aligned | syz_map(&(0x7f0000000000/0x1000)=nil, 0x0)
          syz_packet(&AUTO={nil, 0x0, @odd=0x1, nil, nil, nil}) | unknown option @odd | syz_packet(&(0x7f0000000000))
          syz_packet(&AUTO={nil, 0x0, @value, nil, nil, nil}) | rules out @value | syz_packet(&(0x7f0000000000))
          syz_packet(&AUTO={nil, 0x0, nil, 0x4, nil, nil}) | process's range | syz_packet(&(0x7f0000000000))
          """)
  void strictRefusesWhatLenientRepairs(String text, String message, String repaired) {
    assertRefused(text, STRICT, message);
    assertThat(reformat(text, LENIENT)).isEqualTo(repaired);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '^',
      textBlock =
          """
          syz_take(0x1 0x2) | line 1, column 14: expected ',' or ')'
          syz_what() | no call syz_what
          syz_never() | disabled
          syz_make() x | expected the end of the line
          syz_make() (fail_nth: 1, rerun: 1) | cannot be combined
          syz_make() (preempt_at: "f:7") | preempt_at takes
          syz_take(0x10000000000000000, 0x0) | not a 64-bit integer
          syz_send(&(0x1000)="00", 0x1) | outside the data area
          syz_send(&(0x7f0000ffffff)="0000", 0x2) | outside the data area
          syz_send(&AUTO="0", 0x1) | pairs of hex digits
          syz_send(&AUTO='\\q', 0x1) | not an escape
          syz_send(&AUTO='a, 0x1) | no closing
          syz_name(&AUTO='../up', 0x0) | leaves the sandbox
          """)
  void someProgramsAreRefusedEvenLeniently(String text, String message) {
    assertRefused(text, LENIENT, message);
  }

  @Test
  void textsOverTheLimitsAreRefused() {
    assertRefused(" ".repeat(ProgramText.MAX_LENGTH + 1), LENIENT, "at most 16 MiB");
    assertRefused(
        "syz_make()\n".repeat(ProgramReader.MAX_CALLS + 1), LENIENT, "at most 10000 calls");
    assertRefused("syz_list(" + "&AUTO={".repeat(100_000), LENIENT, "nest more than");
    assertRefused("syz_make(" + "[".repeat(1_000_000), LENIENT, "closing bracket");
    assertRefused("syz_recv(&AUTO=\"\"/99999999999)", LENIENT, "at most 16 MiB");
    assertRefused("syz_send(&AUTO=\"\"/16000000)\n".repeat(1000), LENIENT, "expands to more than");
    assertRefused(
        "syz_many(&AUTO=[" + "nil, ".repeat(100_000) + "])", LENIENT, "expands to more than");
  }

  @Test
  void commentsBelongToTheCallBesideOrBelowThem() {
    String text =
        "# about\n\nsyz_make()\n# EBADF\nsyz_make()\n# lost\nsyz_make() # blocked\n# requires: x\nsyz_make()";
    assertThat(ProgramText.parseWithComments(TARGET, text, STRICT).comments())
        .containsExactly("", "EBADF", "blocked", "");
    assertThat(ProgramText.callNames("# a (b)\nr0 = one(x=1)\n\ntwo$x()"))
        .containsExactly("one", "two$x");
  }

  @Test
  void requirementsNeedForbidAndExcludeCombinations() {
    Requirements requirements =
        Requirements.of("# requires: arch=amd64 -sandbox=\n#requires: -C,norepeat\nf()");
    assertThat(requirements.unmet(Set.of("arch=amd64", "sandbox=none", "C"))).isEmpty();
    assertThat(requirements.unmet(Set.of("sandbox=none"))).contains("arch=amd64");
    assertThat(requirements.unmet(Set.of("arch=amd64", "sandbox="))).contains("-sandbox=");
    assertThat(requirements.unmet(Set.of("arch=amd64", "C", "norepeat"))).contains("-C,norepeat");
  }

  @Test
  void manyAutomaticAddressesStayApartFromEachOtherAndFromGivenOnes() {
    String text = "syz_pages(&AUTO=[" + "&AUTO='a', ".repeat(600) + "&(0x7f0000008000)='b'])";
    assertThat(ProgramText.parse(TARGET, text, STRICT).call(0).find(PointerArg.class))
        .extracting(PointerArg::address)
        .hasSize(602)
        .doesNotHaveDuplicates();
  }
}
