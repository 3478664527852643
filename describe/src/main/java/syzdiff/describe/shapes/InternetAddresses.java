package syzdiff.describe.shapes;

import java.util.List;
import java.util.Optional;
import syzdiff.describe.shapes.TypeShape.Part;
import syzdiff.describe.shapes.TypeShape.Scalar;
import syzdiff.patchfocus.dwarf.CType;
import syzdiff.prog.api.Internal;

/** Internet addresses that exist in any guest. A seed's is the loopback address. */
@Internal
public final class InternetAddresses {
  public static final int AF_INET = 2;
  public static final int AF_INET6 = 10;

  private InternetAddresses() {}

  /** With {@code family} first, as a union where the type allows both. */
  static Optional<TypeShape> ofStruct(String name, CType.Struct struct, int family) {
    return Optional.ofNullable(
        switch (struct.name()) {
          case "in_addr" ->
              ofInteger(name + "_addr", new CType.Int("", 4, false, true))
                  .orElseGet(InternetAddresses::ipv4);
          case "in6_addr" -> ipv6();
          case "sockaddr_in" -> socket(AF_INET);
          case "sockaddr_in6" -> socket(AF_INET6);
          case "__kernel_sockaddr_storage" -> either(family, struct.size());
          default -> null;
        });
  }

  /** For an integer in network order whose name says that it is an address. */
  static Optional<TypeShape> ofInteger(String name, CType type) {
    if (!(type instanceof CType.Int integer && integer.bigEndian())) {
      return Optional.empty();
    } else if (type.size() == 4 && name.matches(".*(multiaddr|group|grp).*")) {
      return Optional.of(
          Scalar.oneOf("in_group", 4, List.of(0xe0000001L, 0xe0000002L, 0xe8000001L))
              .inNetworkOrder());
    }
    return Optional.of(ipv4())
        .filter(any -> type.size() == 4 && name.matches(".*(addr|interface|src|dst).*"));
  }

  /** {@code size} is 0 for that of the address. */
  static TypeShape either(int family, long size) {
    List<Part> options =
        List.of(new Part("inet", socket(AF_INET)), new Part("inet6", socket(AF_INET6)));
    return new TypeShape.Alternatives(
        "sockaddr", family == AF_INET6 ? options.reversed() : options, size);
  }

  public static TypeShape socket(int family) {
    Part tag = new Part("family", new TypeShape.Constant(2, family));
    Part port =
        new Part(
            "port", Scalar.oneOf("port", 2, List.of(20000L, 20001L, 20003L, 0L)).inNetworkOrder());
    TypeShape zero = new TypeShape.Padding(family == AF_INET ? 8 : 4);
    return family == AF_INET
        ? new TypeShape.Structure(
            "sockaddr_in", List.of(tag, port, new Part("address", ipv4()), new Part("zero", zero)))
        : new TypeShape.Structure(
            "sockaddr_in6",
            List.of(
                tag,
                port,
                new Part("flow", zero),
                new Part("address", ipv6()),
                new Part("scope", zero)));
  }

  private static TypeShape ipv4() {
    return Scalar.oneOf(
            "in_addr", 4, List.of(0x7f000001L, 0L, 0x7f000002L, 0xe0000001L, 0xffffffffL))
        .inNetworkOrder();
  }

  private static TypeShape ipv6() {
    Scalar prefix = Scalar.oneOf("in6_prefix", 8, List.of(0L, 0xff02L << 48, 0xfe80L << 48));
    Scalar host = Scalar.oneOf("in6_host", 8, List.of(1L, 0L, 0xffff7f000001L));
    return new TypeShape.Structure(
        "in6_addr",
        List.of(
            new Part("prefix", prefix.inNetworkOrder()), new Part("host", host.inNetworkOrder())));
  }
}
