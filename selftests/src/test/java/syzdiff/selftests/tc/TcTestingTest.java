package syzdiff.selftests.tc;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import syzdiff.patchfocus.source.SourceTree;
import syzdiff.prog.syzlang.Descriptions;
import syzdiff.prog.types.Syscall;
import syzdiff.selftests.choice.PatchClues;
import syzdiff.selftests.record.CapturedMemory;
import syzdiff.selftests.record.RecordedCall;
import syzdiff.selftests.seeds.RecordedPrograms;

class TcTestingTest {
  private static final Set<Syscall> ALL = Set.copyOf(Descriptions.bundled().syscalls());
  private static final String FOLDER = PatchClues.SELFTESTS + "tc-testing/tc-tests/qdiscs/";

  @TempDir Path tree;
  private final List<String> notices = new ArrayList<>();

  @BeforeEach
  void writeCases() throws IOException {
    Path folder = Files.createDirectories(tree.resolve(FOLDER));
    Files.writeString(
        folder.resolve("lamp.json"),
        """
        [{"id": "a", "expExitCode": "0", "cmdUnderTest": "$TC qdisc add dev $DUMMY root lamp",
          "setup": ["$IP link add dev $DUMMY type dummy || /bin/true", ["$TC qdisc del dev $DEV1 root", 0, 2]],
          "verifyCmd": "$TC -j qdisc show dev $DUMMY", "teardown": ["echo 1 > /sys/x"]},
         {"id": "shell", "expExitCode": "0", "cmdUnderTest": "$TC qdisc add dev $DUMMY root lamp; reboot"},
         {"id": "usage", "expExitCode": "1", "cmdUnderTest": "$TC qdisc add dev $DUMMY root lamp what"}]
        """);
    Files.writeString(
        folder.resolve("other.json"),
        """
        [{"id": "far", "expExitCode": "0", "cmdUnderTest": "$TC qdisc add dev $DUMMY root other"},
         {"id": "new", "expExitCode": "0", "cmdUnderTest": "$TC qdisc add dev $DUMMY root other"},
         {"id": "child", "expExitCode": "0", "cmdUnderTest": "$TC qdisc add dev $DUMMY parent 1:1 lamp"}]
        """);
  }

  private PatchClues clues(Map<String, String> added) {
    return new PatchClues(new SourceTree(tree), added, Set.of(), Set.of(), Set.of());
  }

  @Test
  void addedCasesComeFirstAndThenThoseOfTheKindThatNeedNoShell() throws IOException {
    Files.writeString(tree.resolve(FOLDER + "broken.json"), "[{");
    var added = Map.of("net/sched/sch_lamp.c", "", FOLDER + "other.json", "\"id\": \"new\",");

    List<TcCase> cases = CaseChoice.of(clues(added), notices::add);

    assertThat(cases).map(TcCase::id).containsExactly("new", "a", "child");
    assertThat(cases.get(1).commands())
        .map(TcCommand::arguments)
        .containsExactly(
            "qdisc del dev syz_tun root",
            "qdisc add dev syz_tun root lamp",
            "qdisc show dev syz_tun");
    assertThat(notices).singleElement().asString().contains("broken.json");
  }

  @Test
  void aHostWithoutTcGetsANoticeOnlyForAPatchThatNeedsIt() throws Exception {
    for (String path : List.of("fs/pipe.c", "net/sched/sch_lamp.c")) {
      assertThat(
              TcTesting.prepare(
                  clues(Map.of(path, "")), ALL, notices::add, name -> Optional.empty()))
          .isEmpty();
    }

    assertThat(notices).singleElement().asString().contains("tc is not installed", "iproute2");
  }

  @Test
  void eachCaseBecomesAProgramWithTrafficAfterItsLastChange() {
    List<RecordedCall> recorded =
        List.of(
            sent(18, 0),
            sent(36, 200),
            sent(38, 200),
            sent(37, 200),
            sent(37, 1),
            sent(37, 1),
            sent(36, 200));

    List<List<RecordedCall>> cases = TcRequests.byCase(recorded);

    assertThat(cases).hasSize(1);
    assertThat(RecordedPrograms.whole(cases.getFirst(), ALL).syscalls())
        .map(Syscall::name)
        .containsExactly(
            "socket$nl_route",
            "syz_netlink_send$route",
            "syz_net_traffic",
            "syz_net_traffic",
            "syz_netlink_send$route",
            "syz_netlink_send$route");
  }

  @Test
  void aRequestInSeveralPiecesIsJoined() {
    ByteBuffer message = ByteBuffer.allocate(64).order(ByteOrder.LITTLE_ENDIAN);
    message.asLongBuffer().put(new long[] {0, 0, 0x20020, 2, 0x10000, 16, 0x10010, 20});
    CapturedMemory memory = sent(42, 200).before().add(0x20000, message.array());

    var calls =
        TcRequests.byCase(List.of(RecordedCall.of("sendmsg", 36, memory, 3, 0x20000), sent(37, 1)));

    assertThat(calls.getFirst().getLast().arg(2)).isEqualTo(36);
  }

  private static RecordedCall sent(int type, int device) {
    ByteBuffer request = ByteBuffer.allocate(64).order(ByteOrder.LITTLE_ENDIAN);
    request.putInt(36).putShort((short) type).putShort((short) 1).putInt(20, device);
    return RecordedCall.of(
        "sendto", 64, new CapturedMemory().add(0x10000, request.array()), 3, 0x10000, 64);
  }
}
