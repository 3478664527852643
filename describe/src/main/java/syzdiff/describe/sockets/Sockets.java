package syzdiff.describe.sockets;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import syzdiff.describe.handlers.Handler;
import syzdiff.describe.handlers.HandlerTrace;
import syzdiff.describe.kernel.Description;
import syzdiff.describe.kernel.Family;
import syzdiff.describe.kernel.Leads;
import syzdiff.describe.kernel.PatchedKernel;
import syzdiff.describe.kernel.StaticValue;
import syzdiff.describe.kernel.Tables.Table;
import syzdiff.describe.shapes.Commands;
import syzdiff.describe.shapes.Operation;
import syzdiff.describe.shapes.Scenarios;
import syzdiff.describe.shapes.SeedText;
import syzdiff.describe.shapes.SyzlangFile;
import syzdiff.patchfocus.binary.Symbol;
import syzdiff.prog.api.Internal;

/** Finds the protocols and the option handlers that lead to the change. */
@Internal
public final class Sockets implements Family {
  private static final int MAX_PROTOCOLS = 3;
  private static final int MAX_TABLES = 5;
  private static final int MAX_OTHER_HANDLERS = 3;
  private static final int AF_NETLINK = 16;
  private static final List<String> CALLS = List.of("setsockopt", "getsockopt");

  /** Nearly all networking lies behind some socket's send, but this near it is the way in. */
  private static final int MAX_DISTANCE = 100;

  @Override
  public String name() {
    return "sockets";
  }

  @Override
  public Description describe(PatchedKernel kernel) {
    SyzlangFile file = new SyzlangFile("socket");
    List<Protocol> protocols = protocols(kernel);
    List<Symbol> handlers = optionHandlers(kernel);
    if (protocols.isEmpty() && !handlers.isEmpty()) {
      protocols = Protocol.named(kernel, "tcp_prot");
    }
    List<List<String>> seeds = new ArrayList<>();
    Set<Long> described = new HashSet<>();
    for (Protocol protocol : protocols) {
      seeds.add(
          describe(kernel, file, protocol, seeds.isEmpty() ? handlers : List.of(), described));
    }
    return new Description(file.text(), Description.inTurn(seeds), List.of());
  }

  /** Those of the changed files, or else the nearest. IPv4 comes before IPv6. */
  private static List<Protocol> protocols(PatchedKernel kernel) {
    Map<String, Protocol> found = new LinkedHashMap<>();
    Predicate<Table> inChangedFile =
        table ->
            kernel.unitOf(table.variable()).stream()
                .anyMatch(unit -> kernel.leads().changedFiles().contains(unit.unit().path()));
    List<Table> tables =
        kernel.tables().leading().stream().filter(table -> table.is("proto", "proto_ops")).toList();
    boolean ownFile = tables.stream().anyMatch(inChangedFile);
    tables.stream()
        .filter(ownFile ? inChangedFile : table -> table.distance() <= MAX_DISTANCE)
        .sorted(
            Comparator.comparingInt(Table::distance)
                .thenComparing(table -> table.variable().name().contains("6")))
        .limit(MAX_TABLES)
        .flatMap(table -> Protocol.using(kernel, table).stream())
        .filter(protocol ->
            protocol.family() != AF_NETLINK
                || kernel.leads().changedFiles().contains("net/netlink/af_netlink.c"))
        .forEach(protocol -> found.putIfAbsent(protocol.key(), protocol));
    // Two types of one protocol share their code, so another protocol adds more.
    Set<String> names = new HashSet<>();
    Map<Boolean, List<Protocol>> byNovelty =
        found.values().stream().collect(Collectors.partitioningBy(each -> !names.add(each.name())));
    return byNovelty.values().stream().flatMap(List::stream).limit(MAX_PROTOCOLS).toList();
  }

  /** Handlers that no protocol's table names, such as those of SOL_SOCKET and of TLS. */
  private static List<Symbol> optionHandlers(PatchedKernel kernel) {
    return kernel.leads().functions().keySet().stream()
        .filter(function -> function.name().matches("(?!__|do_sock)\\w+_[gs]etsockopt"))
        .filter(function -> kernel.leads().distance(function.name()) <= MAX_DISTANCE / 2)
        .filter(function ->
            kernel.units().function(function).filter(f -> f.parameters().size() == 5).isPresent())
        .limit(MAX_OTHER_HANDLERS)
        .toList();
  }

  /** Of a handler in {@code described}, only the options that lead to the change are repeated. */
  private static List<String> describe(
      PatchedKernel kernel,
      SyzlangFile file,
      Protocol protocol,
      List<Symbol> otherHandlers,
      Set<Long> described) {
    Traffic traffic = new Traffic(kernel, file, protocol);
    Commands commands = new Commands(file, traffic.name(), protocol.family(), operations -> "fd");
    SocketOptions options = new SocketOptions(kernel, file, commands.layouts(), traffic.resource());
    List<Operation> operations = new ArrayList<>();
    StaticValue own =
        protocol.transport().isPresent() ? protocol.transport() : protocol.operations();
    Predicate<HandlerTrace> leads = trace -> trace.distance() < Leads.GUESSED;
    for (String call : CALLS) {
      boolean all = call.equals("setsockopt") && described.add(own.field(call).number());
      Predicate<HandlerTrace> wanted = all ? trace -> true : leads;
      own.field(call)
          .symbol()
          .ifPresent(function ->
              operations.addAll(
                  options.declare(call, function, protocol.numbers().getFirst(), wanted)));
    }
    for (Symbol function : otherHandlers) {
      String call = function.name().substring(function.name().lastIndexOf('_') + 1);
      operations.addAll(options.declare(call, function, SocketOptions.SOL_SOCKET, leads));
    }
    for (StaticValue table : List.of(protocol.transport(), protocol.operations())) {
      if (kernel.leads().distance(table.field("ioctl")) < Leads.FAR) {
        Handler.of(kernel, table.field("ioctl"), "", "command", "argument")
            .ifPresent(
                handler -> operations.addAll(commands.ioctls(handler, traffic.resource(), leads)));
      }
    }
    Scenarios before = new Scenarios(kernel.leads(), operations, traffic::open, traffic::exchange);
    Consumer<SeedText> connected = ((Consumer<SeedText>) traffic::open).andThen(traffic::exchange);
    Scenarios after = new Scenarios(kernel.leads(), operations, connected, seed -> {});
    return Description.inTurn(
        List.of(
            before.aimed(),
            List.of(before.plain()),
            before.enabled(),
            after.aimed().stream().limit(2).toList()));
  }
}
