package syzdiff.selftests.tc;

import com.google.common.primitives.Bytes;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import syzdiff.selftests.record.CapturedMemory;
import syzdiff.selftests.record.RecordedCall;

/**
 * Turns what tc and ip sent into one sequence of calls for each case. The requests go through
 * {@code syz_netlink_send}, so the agent takes down what they create, and packets follow the last
 * change.
 */
final class TcRequests {
  /** No case touches the loopback device's qdisc, so this request marks the end of one. */
  static final TcCommand END_OF_CASE = new TcCommand("tc", "qdisc del dev lo root");

  private static final int HEADER_SIZE = 16;
  private static final int TYPE_OFFSET = 4;
  private static final int DEVICE_OFFSET = 20;
  private static final int IOVECS_OFFSET = 16;
  private static final int MAX_IOVECS = 4;
  private static final int MAX_REQUEST = 8192;
  private static final int RTM_GETLINK = 18;
  private static final int RTM_DELQDISC = 37;
  private static final int LOOPBACK = 1;
  private static final int TAP = 200;

  private static final long SOCKET = 3;
  private static final long ADDRESS = 0x10000;
  private static final RecordedCall ROUTE_SOCKET =
      RecordedCall.of("socket", SOCKET, new CapturedMemory(), 16, 3, 0);

  private static final int LEAVING = 0;
  private static final int ARRIVING = 2;

  private TcRequests() {}

  static List<List<RecordedCall>> byCase(List<RecordedCall> recorded) {
    List<List<RecordedCall>> cases = new ArrayList<>();
    List<byte[]> requests = new ArrayList<>();
    for (RecordedCall call : recorded) {
      byte[] request = sent(call);
      if (request.length < HEADER_SIZE || type(request) == RTM_GETLINK) {
        continue;
      }
      if (!endsCase(request)) {
        requests.add(request);
      } else if (!requests.isEmpty()) {
        cases.add(calls(requests));
        requests.clear();
      }
    }
    return cases;
  }

  private static byte[] sent(RecordedCall call) {
    CapturedMemory memory = call.before();
    byte[] bytes = new byte[0];
    if (call.name().equals("sendmsg")) {
      long iovecs = memory.number(call.arg(1) + IOVECS_OFFSET, Long.BYTES);
      long count = memory.number(call.arg(1) + IOVECS_OFFSET + Long.BYTES, Long.BYTES);
      for (long i = 0; i < Math.min(count, MAX_IOVECS); i++) {
        long iovec = iovecs + i * 2 * Long.BYTES;
        bytes =
            Bytes.concat(
                bytes,
                read(
                    memory,
                    memory.number(iovec, Long.BYTES),
                    memory.number(iovec + Long.BYTES, Long.BYTES)));
      }
    } else {
      bytes = read(memory, call.arg(1), call.arg(2));
    }
    // A dump is sent with room to spare, and the header has the true size.
    return bytes.length < HEADER_SIZE
        ? bytes
        : Arrays.copyOf(bytes, Math.clamp(wrap(bytes).getInt(), 0, bytes.length));
  }

  private static byte[] read(CapturedMemory memory, long address, long size) {
    return memory.read(address, Math.clamp(size, 0, MAX_REQUEST));
  }

  private static List<RecordedCall> calls(List<byte[]> requests) {
    List<RecordedCall> calls = new ArrayList<>(List.of(ROUTE_SOCKET));
    int afterChanges = calls.size();
    for (byte[] request : requests) {
      calls.add(
          RecordedCall.of("syz_netlink_send", 0, at(request), SOCKET, ADDRESS, request.length));
      // The types of rtnetlink come in fours: new, delete, get and set.
      afterChanges = type(request) % 4 == 0 ? calls.size() : afterChanges;
    }
    calls.addAll(afterChanges, List.of(traffic(LEAVING), traffic(ARRIVING)));
    return calls;
  }

  /** Ten large UDP packets over IPv4, as {@code struct burst} in the agent's traffic.c. */
  private static RecordedCall traffic(int way) {
    ByteBuffer burst = ByteBuffer.allocate(40).order(ByteOrder.LITTLE_ENDIAN).putInt(TAP);
    burst.put(new byte[] {(byte) way, 4, 17, 0, 10, 1, 64, 0});
    burst
        .putShort((short) 1000)
        .putShort((short) 0)
        .putShort((short) 20000)
        .putShort((short) 20000);
    return RecordedCall.of("syz_net_traffic", 0, at(burst.array()), SOCKET, ADDRESS);
  }

  private static boolean endsCase(byte[] request) {
    return type(request) == RTM_DELQDISC
        && request.length >= DEVICE_OFFSET + Integer.BYTES
        && wrap(request).getInt(DEVICE_OFFSET) == LOOPBACK;
  }

  private static int type(byte[] request) {
    return wrap(request).getChar(TYPE_OFFSET);
  }

  private static CapturedMemory at(byte[] bytes) {
    return new CapturedMemory().add(ADDRESS, bytes);
  }

  private static ByteBuffer wrap(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }
}
