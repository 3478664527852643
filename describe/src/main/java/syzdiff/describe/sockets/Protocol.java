package syzdiff.describe.sockets;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import syzdiff.describe.handlers.Handler;
import syzdiff.describe.handlers.HandlerTrace;
import syzdiff.describe.handlers.UserInput;
import syzdiff.describe.kernel.PatchedKernel;
import syzdiff.describe.kernel.StaticValue;
import syzdiff.describe.kernel.Tables.Table;
import syzdiff.describe.shapes.Integers;
import syzdiff.describe.shapes.InternetAddresses;
import syzdiff.describe.shapes.TypeShape;
import syzdiff.patchfocus.dwarf.CType;
import syzdiff.prog.api.Internal;

/**
 * One kind of socket.
 *
 * @param operations its proto_ops
 * @param transport its struct proto, which is absent where the family has no table for it
 * @param numbers the protocol numbers that make one; a seed has the first
 */
@Internal
public record Protocol(
    String name,
    int family,
    long type,
    List<Long> numbers,
    StaticValue operations,
    StaticValue transport) {
  static final long STREAM = 1;
  static final long DATAGRAM = 2;
  static final long RAW = 3;
  static final long SEQPACKET = 5;
  static final int AF_UNIX = 1;

  /** IPPROTO_RAW, ICMP, IGMP, IPIP, TCP, UDP, GRE and ICMPv6. */
  private static final List<Long> RAW_NUMBERS = List.of(255L, 1L, 2L, 4L, 6L, 17L, 47L, 58L);

  private static final Map<String, Long> TYPES =
      Map.of("stream", STREAM, "dgram", DATAGRAM, "raw", RAW, "seqpacket", SEQPACKET, "spkt", 10L);

  /** The kinds of socket that have a proto or a proto_ops. */
  public static List<Protocol> using(PatchedKernel kernel, Table table) {
    List<Protocol> found = new ArrayList<>();
    // An entry of the family's switch, such as inet_protosw, ties the two tables together.
    for (Table entry : kernel.tables().holders(table.value().address(), 0)) {
      StaticValue operations = entry.field("ops").target();
      if (entry.field("type").isPresent() && operations.structName().equals("proto_ops")) {
        StaticValue transport = entry.field("prot").target();
        long type = entry.field("type").number();
        long number = entry.field("protocol").number();
        int family = (int) operations.field("family").number();
        String name = transport.field("name").string().toLowerCase(Locale.ROOT);
        List<Long> numbers =
            type == RAW && number == 0 && isInternet(family) ? RAW_NUMBERS : List.of(number);
        found.add(new Protocol(name, family, type, numbers, operations, transport));
      }
    }
    if (found.isEmpty() && table.is("proto_ops")) {
      unlisted(kernel, table).ifPresent(found::add);
    }
    return found;
  }

  /** Finds a protocol by the name of its table, such as tcp_prot. */
  public static List<Protocol> named(PatchedKernel kernel, String variable) {
    return kernel.binary().symbols().named(variable).stream()
        .flatMap(symbol -> kernel.value(symbol).map(value -> new Table(value, symbol, 0)).stream())
        .flatMap(table -> using(kernel, table).stream())
        .toList();
  }

  static boolean isInternet(int family) {
    return family == InternetAddresses.AF_INET || family == InternetAddresses.AF_INET6;
  }

  /** Tells one kind from another. */
  String key() {
    return family + " " + type + " " + numbers;
  }

  /** Other families choose in their create function, whose checks tell what they accept. */
  private static Optional<Protocol> unlisted(PatchedKernel kernel, Table table) {
    int family = (int) table.field("family").number();
    String name = table.variable().sourceName().replaceAll("_(proto_|sock_)?ops", "");
    if (family == 0 || isInternet(family)) {
      return Optional.empty();
    }
    Optional<HandlerTrace> creation =
        kernel.unitOf(table.variable()).stream()
            .flatMap(unit -> kernel.tables().definedIn(unit, 0).stream())
            .filter(each -> each.is("net_proto_family"))
            .flatMap(
                each -> Handler.of(kernel, each.field("create"), "", "socket", "number").stream())
            .map(Handler::walk)
            .findFirst();
    CType integer = new CType.Int("int", Integer.BYTES, true, false);
    UserInput kind =
        creation
            .map(trace -> trace.argument("socket").member("type"))
            .orElseGet(UserInput::untouched);
    long type =
        TYPES.entrySet().stream()
            .filter(each -> List.of(name.split("_")).contains(each.getKey()))
            .map(Map.Entry::getValue)
            .min(Long::compare)
            .orElseGet(() ->
                Stream.of(RAW, DATAGRAM, STREAM, SEQPACKET)
                    .min(Comparator.comparingLong(kind::refusalsOf))
                    .orElseThrow());
    TypeShape.Scalar number =
        Integers.of(
            "protocol",
            integer,
            creation.map(t -> t.argument("number")).orElseGet(UserInput::untouched));
    List<Long> numbers =
        Stream.concat(Stream.of(number.usual()), number.values().stream()).distinct().toList();
    return Optional.of(new Protocol(name, family, type, numbers, table.value(), table.field("")));
  }
}
