package syzdiff.selftests.seeds;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import com.google.common.collect.Lists;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import syzdiff.prog.program.Program;
import syzdiff.prog.program.Validation;
import syzdiff.prog.syzlang.Descriptions;
import syzdiff.prog.text.ProgramText;
import syzdiff.prog.text.Strictness;
import syzdiff.prog.types.ConstType;
import syzdiff.prog.types.PointerType;
import syzdiff.prog.types.Syscall;
import syzdiff.prog.types.Target;
import syzdiff.selftests.record.CapturedMemory;
import syzdiff.selftests.record.RecordedCall;

class RecordedProgramsTest {
  private static final Target TARGET = Descriptions.bundled();
  private static final long AT = 0x7000_0000;

  private static RecordedCall call(String name, long result, long... args) {
    return RecordedCall.of(name, result, new CapturedMemory(), args);
  }

  private static CapturedMemory memory(String bytes) {
    return new CapturedMemory().add(AT, bytes.getBytes(ISO_8859_1));
  }

  private static byte[] words(long... values) {
    ByteBuffer bytes = ByteBuffer.allocate(8 * values.length).order(ByteOrder.LITTLE_ENDIAN);
    bytes.asLongBuffer().put(values);
    return bytes.array();
  }

  private static RecordedCall pair() {
    CapturedMemory after = new CapturedMemory().add(AT, words(4L << 32 | 3));
    return new RecordedCall(
        "socketpair", 0, List.of(1L, 1L, 0L, AT), 0, new CapturedMemory(), after);
  }

  private static List<String> lines(RecordedCall... calls) {
    Program program = RecordedPrograms.whole(List.of(calls), TARGET.syscalls());
    Validation.check(program);
    String text = ProgramText.format(program);
    assertThat(ProgramText.format(ProgramText.parse(TARGET, text, Strictness.STRICT)))
        .isEqualTo(text);
    return text.lines().toList();
  }

  @Test
  void constantsAndResourcesChooseTheVariant() {
    List<String> lines = lines(call("socket", 5, 1, 2, 0), call("listen", 0, 5, 2));

    assertThat(lines).containsExactly("r0 = socket$unix(0x1, 0x2, 0x0)", "listen$unix(r0, 0x2)");
  }

  @Test
  void descriptorsAreLinkedThroughMemoryInBothDirections() {
    CapturedMemory message =
        new CapturedMemory()
            .add(AT, words(0, 0, AT + 0x100, 1, AT + 0x200, 24, 0))
            .add(AT + 0x100, words(AT + 0x300, 2))
            .add(AT + 0x200, words(20, 1L << 32 | 1, 3))
            .add(AT + 0x300, "hi there".getBytes(ISO_8859_1));

    List<String> lines = lines(pair(), RecordedCall.of("sendmsg", 2, message, 4, AT, 0));

    assertThat(lines.getFirst()).contains("<r0=>", "<r1=>");
    assertThat(lines.getLast())
        .startsWith("sendmsg$unix")
        .contains("(r1, ", "@sockets={0x14, 0x1, 0x1, [r0]", "0x2}]");
  }

  @Test
  void bytesThatFitNoTypeAreSquashedAndKeepTheirLength() {
    RecordedCall bind = RecordedCall.of("bind", 0, memory("\1\0\0abstract"), 3, AT, 11);

    assertThat(lines(call("socket", 3, 1, 1, 0), bind).getLast())
        .contains("00616273747261637", "0xb)");
  }

  @Test
  void pathsStayInTheWorkingDirectoryAndSettingsAreLeftAlone() {
    List<String> lines =
        lines(
            RecordedCall.of("openat", 3, memory("/proc/sys/fs/no/such\0"), -100, AT, 2, 0),
            RecordedCall.of("write", 1, memory("1"), 3, AT, 1),
            RecordedCall.of("mkdir", 0, memory("/tmp/d\0"), AT, 0));

    assertThat(lines).singleElement().asString().contains("'_tmp_d\\x00'");
  }

  @Test
  void aChildsCloseLeavesTheParentsDescriptorLinked() {
    var inChild = new RecordedCall("close", 7, List.of(3L), 0, memory(""), memory(""));

    List<String> lines =
        lines(
            call("eventfd2", 3, 0, 0),
            inChild,
            call("dup", 4, 3),
            call("close", 0, 3),
            call("dup", -9, 3));

    assertThat(lines).containsExactly("r0 = eventfd2(0x0, 0x0)", "dup(r0)", "close(r0)");
  }

  @Test
  void anIdOfZeroIsLinkedToo() {
    assertThat(lines(call("msgget", 0, 0, 0), call("msgctl", 0, 0, 0, 0)).getLast())
        .contains("(r0, ");
  }

  @Test
  void aLongTestBecomesFewShortProgramsWithTheNearCallsFirst() {
    List<RecordedCall> calls = new ArrayList<>();
    for (int i = 0; i < 50; i++) {
      calls.addAll(
          List.of(pair(), call("listen", 0, 3, 1), call("shutdown", 0, 4, 1), call("close", 0, 3)));
    }
    calls.add(call("eventfd2", 9, 0, 0));
    calls.addAll(Collections.nCopies(500, call("fsync", 0, 9)));

    List<Program> programs = RecordedPrograms.best(calls, TARGET.syscalls(), Set.of("fsync"));

    assertThat(programs).extracting(Program::size).containsExactly(9, 4);
  }

  @Test
  void anyRecordGivesValidPrograms() {
    Random random = new Random(1);
    List<RecordedCall> calls = new ArrayList<>();
    LongSupplier value =
        () ->
            switch (random.nextInt(5)) {
              case 0 -> AT + 8L * random.nextInt(16);
              case 1 -> random.nextLong();
              default -> random.nextInt(6);
            };
    for (Syscall syscall : TARGET.syscalls()) {
      var memory =
          new CapturedMemory().add(AT, words(LongStream.generate(value).limit(32).toArray()));
      List<Long> args =
          syscall.args().stream()
              .map(arg ->
                  arg.type() instanceof ConstType c
                      ? c.value()
                      : arg.type() instanceof PointerType ? AT : value.getAsLong())
              .toList();
      calls.add(new RecordedCall(syscall.callName(), 0, args, random.nextInt(6), memory, memory));
    }

    for (List<RecordedCall> part : Lists.partition(calls, 30)) {
      Program program = RecordedPrograms.whole(part, TARGET.syscalls());
      assertThatCode(() -> Validation.check(program)).doesNotThrowAnyException();
    }
  }
}
