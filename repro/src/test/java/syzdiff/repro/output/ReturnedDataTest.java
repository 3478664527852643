package syzdiff.repro.output;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static syzdiff.repro.fake.Fakes.program;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import syzdiff.executor.encoding.Outputs;
import syzdiff.executor.request.CallResult;
import syzdiff.executor.request.Result;
import syzdiff.prog.generation.CallPriorities;
import syzdiff.prog.generation.Dictionary;
import syzdiff.prog.generation.Generator;
import syzdiff.prog.program.Program;
import syzdiff.prog.random.Dice;
import syzdiff.prog.text.ProgramText;
import syzdiff.prog.text.Strictness;
import syzdiff.prog.types.Syscall;
import syzdiff.repro.fake.FakeKernel;
import syzdiff.repro.fake.Fakes;
import syzdiff.repro.output.ReturnedData.FieldAt;

class ReturnedDataTest {
  private static final String BUFFER = "&(0x7f0000000000)=\"\"/";
  private static final Program ROUTE =
      program("r0 = socket$nl_route(0x10, 0x3, 0x0)", "syz_netlink_send$route(r0)");

  private final Set<Syscall> all = Set.copyOf(Fakes.TARGET.syscalls());
  private final Generator generator =
      new Generator(Fakes.TARGET, CallPriorities.of(Fakes.TARGET, all), Dictionary.EMPTY);

  private static ByteBuffer bytes(int size) {
    return ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN);
  }

  private static CallResult wrote(byte[] data) {
    return new CallResult(
        CallResult.State.FINISHED,
        false,
        false,
        0,
        0,
        new int[0],
        new long[0],
        new long[0],
        List.of(),
        data);
  }

  /** A run whose last call wrote this. */
  private static ReturnedData run(Program program, ByteBuffer data, int poison) {
    List<CallResult> calls =
        new ArrayList<>(Collections.nCopies(program.size() - 1, FakeKernel.returns(0)));
    byte[] written = new byte[data.capacity()];
    data.get(0, written);
    calls.add(wrote(written));
    return new ReturnedData(
        program,
        new Result(Result.Outcome.COMPLETED, calls, CallResult.NOT_RUN, Duration.ZERO),
        poison);
  }

  private static List<String> differing(Program program, ByteBuffer patched, ByteBuffer base) {
    return run(program, patched, 0).differences(run(program, base, 0)).stream()
        .map(FieldAt::name)
        .toList();
  }

  /** An RTM_NEWLINK with attributes of 32 bits, given as types and values. */
  private static ByteBuffer link(int... attributes) {
    ByteBuffer out = bytes(32 + 4 * attributes.length);
    out.putInt(out.capacity()).putShort((short) 16).position(32);
    for (int i = 0; i < attributes.length; i += 2) {
      out.putShort((short) 8).putShort((short) attributes[i]).putInt(attributes[i + 1]);
    }
    return out;
  }

  private static ByteBuffer ack(int error) {
    return bytes(36).putInt(0, 36).putShort(4, (short) 2).putInt(16, error);
  }

  private static ByteBuffer text(String text) {
    return ByteBuffer.wrap(Arrays.copyOf(text.getBytes(US_ASCII), 64));
  }

  @Test
  void namesTheMembersOfKnownStructuresAndLeavesOutIdsAndTimes() {
    ByteBuffer patched = bytes(144).putLong(8, 77).putInt(24, 0100640).putLong(72, 5);
    assertThat(
            differing(
                program("fstat(0x3, " + BUFFER + "144)"), patched, bytes(144).putInt(24, 0100644)))
        .containsExactly("st_mode");
    assertThat(
            differing(
                program("msgctl$IPC_STAT(0x0, 0x2, " + BUFFER + "120)"),
                bytes(120).putLong(56, 1).putLong(64, 1_800_000_007),
                bytes(120).putLong(64, 1_800_000_000)))
        .containsExactly("msg_rtime");
  }

  @Test
  void sizesAndAddressesOfTwoBuildsAreAlikeUnlessTheProgramChoseThem() {
    String read = "read(0x3, " + BUFFER + "16, 0x10)";
    ByteBuffer base = bytes(16).putInt(0, 0x10000).putLong(8, 0xffffffff81234000L);
    ByteBuffer patched = bytes(16).putInt(0, 0x10001).putLong(8, 0xffffffff81234040L);
    assertThat(differing(program(read), patched, base)).isEmpty();
    assertThat(differing(program("eventfd(0x10000)", read), patched, base))
        .containsExactly("buf+0");
  }

  @Test
  void factsOfTheMachineCountOnlyIfTheyHoldPoison() {
    ByteBuffer patched = bytes(112).put(0, (byte) 0x5a);
    Program sysinfo = program("sysinfo(" + BUFFER + "112)");
    assertThat(differing(sysinfo, patched, bytes(112))).isEmpty();
    assertThat(run(sysinfo, patched, 0x5a).poisoned(run(sysinfo, bytes(112), 0)))
        .map(FieldAt::name)
        .containsExactly("info+0");
    assertThat(
            differing(
                program(
                    "openat$procfs(0xffffffffffffff9c, &(0x7f0000001000)='/proc/stat\\x00')",
                    "read(0x3, " + BUFFER + "112)"),
                patched,
                bytes(112)))
        .isEmpty();
  }

  @Test
  void comparesFdinfoByLabelAndWord() {
    Program fdinfo =
        program(
            "r0 = syz_open_procfs$fdinfo(0x0, &(0x7f0000001000)={'fdinfo/', 0x33})",
            "read(r0, " + BUFFER + "64)");
    assertThat(
            differing(
                fdinfo,
                text("new: 1\nino: 99\nflags: 02\ncount: 4\n"),
                text("ino: 1\nflags: 02\ncount: 5\n")))
        .containsExactly("count: word 1");
  }

  @Test
  void aNewAttributeIsNoDifferenceButAChangedOrLostOneIs() {
    assertThat(differing(ROUTE, link(99, 1, 4, 1500, 7, 1), link(4, 1500, 7, 2))).isEmpty();
    assertThat(differing(ROUTE, link(4, 1501), link(4, 1500, 13, 9)))
        .containsExactly("RTM_NEWLINK IFLA_MTU", "RTM_NEWLINK IFLA_TXQLEN");
  }

  @Test
  void aRequestThatBaseRefusesMayBeNewButOneThatWorkedMustGoOnWorking() {
    assertThat(differing(ROUTE, ack(0), ack(-95))).isEmpty();
    assertThat(differing(ROUTE, ack(-22), ack(0))).containsExactly("NLMSG_ERROR error");
  }

  @Test
  void readsBackTheOptionThatWasSet() {
    Program set = program("r0 = socket(0x2, 0x2, 0x0)", "setsockopt(r0, 0x1, 0x7)");
    Program longer = new ReadBack(Fakes.TARGET, all, generator).after(set, 1, Dice.seeded(1));
    assertThat(ProgramText.format(longer))
        .containsPattern("getsockopt\\(r0, 0x1, 0x7, .*/256, .*=0x100\\)");
  }

  @Test
  void anyProgramCanBeReadBackAndAnyBytesDecoded() {
    Dice dice = Dice.seeded(1);
    Random random = new Random(1);
    ReadBack readBack = new ReadBack(Fakes.TARGET, all, generator);
    for (int i = 0; i < 300; i++) {
      Program start = i % 3 == 0 ? ROUTE : generator.generate(dice, 4);
      Program program = readBack.after(start, dice.below(start.size()), dice);
      assertThat(
              ProgramText.parse(Fakes.TARGET, ProgramText.format(program), Strictness.LENIENT)
                  .syscalls())
          .isEqualTo(program.syscalls());
      List<CallResult> calls = new ArrayList<>();
      List<CallResult> none = new ArrayList<>();
      for (int call = 0; call < program.size(); call++) {
        byte[] data =
            new byte[Outputs.areReplies(program.call(call).syscall()) ? 64 : random.nextInt(300)];
        for (int at = 0; at < data.length; at += 4) {
          data[at] = (byte) (4 * random.nextInt(12));
        }
        calls.add(wrote(data));
        none.add(FakeKernel.returns(0));
      }
      var noisy =
          new ReturnedData(
              program,
              new Result(Result.Outcome.COMPLETED, calls, CallResult.NOT_RUN, Duration.ZERO),
              8);
      var empty =
          new ReturnedData(
              program,
              new Result(Result.Outcome.COMPLETED, none, CallResult.NOT_RUN, Duration.ZERO),
              0);
      assertThat(noisy.poisoned(empty)).allMatch(place -> noisy.at(place).isPresent());
      assertThat(empty.differences(noisy)).allMatch(place -> noisy.at(place).isPresent());
    }
  }
}
