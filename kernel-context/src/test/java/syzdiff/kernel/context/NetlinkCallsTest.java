package syzdiff.kernel.context;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import syzdiff.executor.request.CallResult;
import syzdiff.executor.request.Collect;
import syzdiff.executor.request.RunOptions;

/** syz_netlink_send and syz_net_traffic in a real guest. */
@Tag("kernel")
class NetlinkCallsTest extends OneGuest {
  private static final int EEXIST = 17;
  private static final int ENODEV = 19;
  private static final String SOCKET = "r0 = socket$nl_route(0x10, 0x3, 0x0)\n";

  /** RTM_NEWADDR with NLM_F_CREATE and NLM_F_EXCL, and RTM_NEWROUTE likewise. */
  private static final String NEW_ADDRESS = "14000106" + "0000000000000000";

  private static final String NEW_ROUTE = "18000106" + "0000000000000000";
  private static final String LOCAL_10_9_8_7 = "080002000a090807";

  @Test
  void aRefusalIsTheCallsErrno() throws Exception {
    String noSuchDevice = send(NEW_ADDRESS + "0220000063000000" + LOCAL_10_9_8_7);

    assertThat(run(SOCKET + noSuchDevice).getLast().errno()).isEqualTo(ENODEV);
  }

  @Test
  void theAttributeThatTheAckPointsAtIsDropped() throws Exception {
    String shortFlags = "0500080000000000";
    String request = send(NEW_ADDRESS + "0220000001000000" + shortFlags + LOCAL_10_9_8_7);

    List<CallResult> calls = run(SOCKET + request + request);

    assertThat(calls).extracting(CallResult::errno).containsExactly(0, 0, EEXIST);
    assertThat(calls.get(1).value()).isEqualTo(1);
  }

  @Test
  void theNextProgramFindsNoRouteOfThisOne() throws Exception {
    String route =
        send(NEW_ROUTE + "02180000fe00000100000000" + "08000100c6336400" + "0800040001000000");

    for (int i = 0; i < 2; i++) {
      assertThat(run(SOCKET + route + route))
          .extracting(CallResult::errno)
          .containsExactly(0, 0, EEXIST);
    }
  }

  @Test
  void aBurstThatArrivesReachesASocket() throws Exception {
    List<CallResult> calls =
        run(
            SOCKET
                + """
                r1 = socket(0x2, 0x2, 0x0)
                bind(r1, &(0x7f0000000000)=ANY=[@ANYBLOB="02004e21000000000000000000000000"], 0x10)
                syz_net_traffic(r0, &(0x7f0000000100)={0xc8,0x2, 0x4, 0x11, 0x0, 0x1, 0x1, 0x40, 0x0, 0x64, 0x0, [0x4e20, 0x4e21]})
                read(r1, &(0x7f0000000200)=""/256, 0x100)
                """);

    assertThat(calls.getLast().value()).isEqualTo(100 - 20 - 8);
  }

  @Test
  void aFrameFromAPacketSocketEndsWhereItIsCut() throws Exception {
    String burst =
        "0x3, 0x4, 0x11, 0x0, 0x1, 0x1, 0x40, 0x0, 0x64, 0x0, [0x4e20, 0x4e21], 0, 0, 0, 0, 0, 0x16";

    assertThat(frameSizes(burst)).contains(14L + 0x16);
  }

  @Test
  void anEchoedConnectionIsEstablishedAndSendsItsData() throws Exception {
    String burst =
        "0x0, 0x4, 0x6, 0x0, 0x1, 0x1, 0x40, 0x0, 0x200, 0x0, [0x4e20, 0x4e21], 0, 0, 0, 0x2";

    assertThat(frameSizes(burst)).anyMatch(size -> size > 0x200);
  }

  @Test
  void theWorkThatACallQueuesHasCoverage() throws Exception {
    String burst =
        "0x2, 0x4, 0x11, 0x0, 0x0, 0x1, 0x40, 0x0, 0x64, 0x0, [0x4e20, 0x4e21], 0, 0, 0, 0, 0x14";
    // A worker checks the lifetime of each new address.
    String program =
        SOCKET + send(NEW_ADDRESS + "0220000001000000" + LOCAL_10_9_8_7) + traffic(burst);

    assertThat(run(program, RunOptions.PLAIN.withCollect(Collect.COVERAGE)).background().coverage())
        .isNotEmpty();
  }

  /** What a packet socket sees of a burst. */
  private List<Long> frameSizes(String burst) throws InterruptedException {
    String read = "read(r1, &(0x7f0000000200)=\"\"/2048, 0x800)\n";
    return run(SOCKET + "r1 = socket(0x11, 0x803, 0x300)\n" + traffic(burst) + read.repeat(16))
        .stream()
        .skip(3)
        .map(CallResult::value)
        .toList();
  }

  private static String traffic(String burst) {
    return "syz_net_traffic(r0, &(0x7f0000000100)={0xc8, %s})\n".formatted(burst);
  }

  private static String send(String afterLength) {
    int size = Integer.BYTES + afterLength.length() / 2;
    return "syz_netlink_send$route(r0, &(0x7f0000000000)=ANY=[@ANYBLOB=\"%02x000000%s\"], %#x)\n"
        .formatted(size, afterLength, size);
  }

  private List<CallResult> run(String text) throws InterruptedException {
    return run(text, RunOptions.PLAIN).calls();
  }
}
