package syzdiff.describe.sockets;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import syzdiff.describe.handlers.Handler;
import syzdiff.describe.handlers.UserInput;
import syzdiff.describe.kernel.PatchedKernel;
import syzdiff.describe.shapes.InferredCall;
import syzdiff.describe.shapes.InternetAddresses;
import syzdiff.describe.shapes.Layouts;
import syzdiff.describe.shapes.SeedText;
import syzdiff.describe.shapes.SyzlangFile;
import syzdiff.describe.shapes.TypeShape;
import syzdiff.describe.shapes.TypeShape.Part;
import syzdiff.patchfocus.binary.Symbol;
import syzdiff.prog.api.Internal;
import syzdiff.prog.types.Target;

/** Declares the calls that make a protocol's sockets and send data between them. */
@Internal
public final class Traffic {
  private static final long MSG_DONTWAIT = 0x40;

  /** MSG_DONTWAIT alone; then MSG_OOB, MSG_PEEK, MSG_TRUNC, MSG_EOR, MSG_ERRQUEUE and MSG_MORE. */
  private static final List<Long> FLAGS =
      List.of(MSG_DONTWAIT, 1L, 2L, 0x20L, 0x80L, 0x2000L, 0x8000L);

  /** Several segments, so that a stream gets acknowledgements while it still has data. */
  private static final long STREAM_BYTES = 0x20000;

  private final Protocol protocol;
  private final SyzlangFile file;
  private final String name;
  private final String resource;
  private final Part socket;
  private final InferredCall create;
  private final List<InferredCall> binding = new ArrayList<>();
  private final List<InferredCall> connection = new ArrayList<>();
  private final InferredCall send;
  private final InferredCall receive;

  public Traffic(PatchedKernel kernel, SyzlangFile file, Protocol protocol) {
    this.protocol = protocol;
    this.file = file;
    name =
        protocol.name()
            + (protocol.type() == Protocol.SEQPACKET && Protocol.isInternet(protocol.family())
                ? "_seqpacket"
                : "");
    file.heading("Sockets of " + name);
    resource =
        commonResource(kernel.given().alone())
            .orElseGet(() -> file.resource("sock_" + name, parent()));
    socket = new Part("fd", new TypeShape.Handle(resource, false));
    List<Long> numbers = protocol.numbers();
    create =
        file.call(
            "socket",
            name,
            resource,
            new Part("family", TypeShape.constant(protocol.family())),
            new Part("type", TypeShape.constant(protocol.type())),
            new Part(
                "protocol",
                numbers.size() == 1
                    ? TypeShape.constant(numbers.getFirst())
                    : TypeShape.Scalar.oneOf(name + "_protocol", Integer.BYTES, numbers)));
    Part address = new Part("address", new TypeShape.Reference("in", address(kernel)));
    Part size = new Part("address_size", new TypeShape.Length("address", true, Integer.BYTES));
    Part flags = new Part("flags", TypeShape.Scalar.oneOf("message_flags", Integer.BYTES, FLAGS));
    Part count = new Part("size", new TypeShape.Length("data", true, Long.BYTES));
    Part noAddress = new Part("peer", TypeShape.constant(0));
    Part noSize = new Part("peer_size", TypeShape.constant(0));
    declare(binding, "bind", "", socket, address, size);
    declare(binding, "listen", "", socket, new Part("backlog", TypeShape.Scalar.any(4, 4)));
    declare(connection, "connect", "", socket, address, size);
    if (protocol.type() == Protocol.STREAM || !Protocol.isInternet(protocol.family())) {
      declare(connection, "accept", resource, socket, noAddress, noSize);
    }
    TypeShape data =
        new TypeShape.Blob(0, 0, protocol.type() == Protocol.STREAM ? STREAM_BYTES : 64);
    Part payload = new Part("data", new TypeShape.Reference("in", data));
    send =
        connection.isEmpty()
            ? file.call("sendto", name, "", socket, payload, count, flags, address, size)
            : file.call("sendto", name, "", socket, payload, count, flags, noAddress, noSize);
    Part room = new Part("data", new TypeShape.Reference("out", data));
    receive = file.call("recvfrom", name, "", socket, room, count, flags, noAddress, noSize);
  }

  public String name() {
    return name;
  }

  public String resource() {
    return resource;
  }

  public void open(SeedText seed) {
    seed.add(create);
  }

  /** Gives the newest socket a peer, and sends data both ways. */
  public void exchange(SeedText seed) {
    String client = seed.variable(resource);
    open(seed);
    binding.forEach(seed::add);
    String server = seed.variable(resource);
    for (InferredCall call : connection) {
      boolean accepts = !call.result().isEmpty();
      seed.use(resource, accepts ? server : client).add(call);
      server = accepts ? seed.variable(resource) : server;
    }
    seed.use(resource, client).add(send).use(resource, server).add(receive).add(send);
    seed.use(resource, client).add(receive).add(send);
  }

  private void declare(
      List<InferredCall> calls, String operation, String result, Part... arguments) {
    Optional<Symbol> handler = protocol.operations().field(operation).symbol();
    if (handler.isPresent() && !handler.get().name().startsWith("sock_no_")) {
      calls.add(file.call(operation, name, result, arguments));
    }
  }

  private TypeShape address(PatchedKernel kernel) {
    Part family = new Part("family", new TypeShape.Constant(2, protocol.family()));
    if (Protocol.isInternet(protocol.family())) {
      return InternetAddresses.socket(protocol.family());
    }
    if (protocol.family() == Protocol.AF_UNIX) {
      TypeShape abstractName =
          new TypeShape.Strings("unix_names", List.of("\0syz0", "\0syz1"), 0, false);
      return new TypeShape.Structure(
          "sockaddr_un", List.of(family, new Part("name", abstractName)));
    }
    UserInput address =
        Handler.of(kernel, protocol.operations().field("bind"), "", "address")
            .map(handler -> handler.walk().argument("address"))
            .orElseGet(UserInput::untouched);
    Layouts layouts = new Layouts((member, bytes, input) -> Optional.empty(), protocol.family());
    List<Part> parts = new ArrayList<>(List.of(family, new Part("data", TypeShape.Blob.of(14))));
    if (address.type().size() > 2
        && layouts.of("sockaddr", address.type(), address) instanceof TypeShape.Structure whole) {
      parts = new ArrayList<>(whole.parts());
      parts.set(0, new Part(parts.getFirst().name(), family.shape()));
    }
    return new TypeShape.Structure("sockaddr_" + name, parts);
  }

  /** With the kind that the given descriptions use, their calls and these work together. */
  private Optional<String> commonResource(Target given) {
    String call =
        switch (name) {
          case "tcp" -> "sock_tcp";
          case "udp" -> "sock_udp";
          case "packet" -> "sock_packet";
          default -> "";
        };
    return given.syscalls().stream()
        .flatMap(each -> file.common(each.result()).stream())
        .filter(call::equals)
        .findFirst();
  }

  private String parent() {
    return switch (protocol.family()) {
      case InternetAddresses.AF_INET -> "[sock_in]";
      case InternetAddresses.AF_INET6 -> "[sock_in6]";
      case Protocol.AF_UNIX -> "[sock_unix]";
      default -> "[sock]";
    };
  }
}
