package syzdiff.describe.netlink;

import static syzdiff.describe.netlink.message.MessageTypes.AF_INET;
import static syzdiff.describe.netlink.message.MessageTypes.AF_INET6;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import syzdiff.describe.c.CExpression;
import syzdiff.describe.c.CUnit;
import syzdiff.describe.kernel.StaticValue;
import syzdiff.describe.netlink.NetlinkCommand.Protocol;
import syzdiff.describe.netlink.NetlinkCommand.Verb;
import syzdiff.describe.netlink.Registration.OpsTable;
import syzdiff.describe.netlink.Registration.RouteHandler;
import syzdiff.describe.netlink.Registration.Tag;
import syzdiff.describe.netlink.message.HandlerReading;
import syzdiff.describe.netlink.message.HandlerReading.Passing;
import syzdiff.patchfocus.binary.Symbol;
import syzdiff.patchfocus.dwarf.UnitTypes;

/** Describes the commands of rtnetlink, nfnetlink, xfrm and generic families, one call each. */
final class CommandReader {
  private static final Pattern TRAFFIC_CONTROL =
      Pattern.compile("RTM_...(QDISC|TCLASS|TFILTER|ACTION|CHAIN)");
  private static final Pattern GENERIC_COMMAND = Pattern.compile("\\.cmd\\s*=\\s*(\\w+)");
  private static final Pattern ENCAPSULATION_TYPE =
      Pattern.compile("&(\\w+),\\s*(LWTUNNEL_ENCAP_\\w+)");

  /** For objects of any family, as their handlers are registered for none. */
  private static final Pattern ANY_FAMILY = Pattern.compile("RTM_(NEW|DEL)(NEIGH|RULE|NEXTHOP)");

  /** A family may have over a hundred. */
  private static final int MAX_COMMANDS = 20;

  private static final int MAX_AIMED = 8;
  private static final int AF_BRIDGE = 7;
  private static final int XFRM_MSG_BASE = 16;
  private static final int NFNL_CB_BATCH = 3;

  /** A command that is not yet described. {@code messages} takes whether it is aimed at. */
  private record Listed(
      String constant, int family, List<Symbol> handlers, Function<Boolean, String> messages) {}

  private final NetlinkFile file;
  private final RelevantRegistrations relevant;
  private final NfTables nfTables;
  private final List<NetlinkCommand> commands = new ArrayList<>();

  CommandReader(NetlinkFile file, RelevantRegistrations relevant, NfTables nfTables) {
    this.nfTables = nfTables;
    this.file = file;
    this.relevant = relevant;
  }

  List<NetlinkCommand> read() {
    List<Listed> routes = new ArrayList<>();
    relevant.routeHandlers().stream()
        .filter(handler -> !TRAFFIC_CONTROL.matcher(handler.type()).matches())
        .forEach(handler -> listRoute(handler, routes));
    relevant.tables(Tag.DEVICE).forEach(device -> listBridgeSettings(device, routes));
    relevant.tables(Tag.ENCAPSULATION).forEach(table -> listEncapsulation(table, routes));
    describe(Protocol.ROUTE, "route", routes);
    relevant
        .tables(Tag.SUBSYSTEM)
        .forEach(table -> describe(Protocol.NETFILTER, table.text("name"), subsystem(table)));
    relevant
        .tables(Tag.GENERIC)
        .forEach(table -> describe(Protocol.GENERIC, table.text("name"), generic(table)));
    relevant.tables(Tag.XFRM).forEach(table -> describe(Protocol.XFRM, "xfrm", xfrm(table)));
    return commands;
  }

  private void describe(Protocol protocol, String group, List<Listed> listed) {
    Change change = relevant.change();
    List<Listed> aimed =
        listed.stream()
            .filter(each -> change.isReachedFrom(each.handlers()))
            .sorted(Comparator.comparingInt(each -> change.rank(each.handlers())))
            .limit(MAX_AIMED)
            .toList();
    List<String> nouns = aimed.stream().map(each -> noun(each.constant())).toList();
    Stream<Listed> others =
        listed.stream()
            .sorted(
                Comparator.comparing((Listed each) -> !nouns.contains(noun(each.constant())))
                    .thenComparing(each -> Verb.of(each.constant()) != Verb.CREATE));
    for (Listed each :
        Stream.concat(aimed.stream(), others).distinct().limit(MAX_COMMANDS).toList()) {
      String messages = each.messages().apply(aimed.isEmpty() || aimed.contains(each));
      String name = each.constant() + (each.family() == AF_INET6 ? "_6" : "");
      PlannedCall call = addCall(protocol, group, name, each, messages);
      commands.add(
          new NetlinkCommand(
              call,
              protocol,
              group,
              Verb.of(each.constant()),
              noun(each.constant()),
              aimed.contains(each),
              each.family()));
    }
  }

  /** What packets may meet is followed by some, and by a rule that consults it. */
  private PlannedCall addCall(
      Protocol protocol, String group, String name, Listed command, String messages) {
    String socket = protocol.name().toLowerCase(Locale.ROOT);
    if (protocol == Protocol.GENERIC || Verb.of(command.constant()) != Verb.CREATE) {
      return file.send(name, socket, messages);
    }
    boolean consulted = protocol == Protocol.NETFILTER && !group.equals(NfTables.SUBSYSTEM);
    return file.use(name, socket, consulted ? nfTables.followedByRule(messages) : messages);
  }

  private static String noun(String constant) {
    return Verb.of(constant).nounOf(constant).replace("_DUMP", "");
  }

  private static String envelope(String constant) {
    return switch (Verb.of(constant)) {
      case CREATE -> "inl_create";
      case GET -> "inl_get";
      case DELETE, OTHER -> "inl_request";
    };
  }

  private void listRoute(RouteHandler handler, List<Listed> listed) {
    long type = file.unit(handler.unit()).constant(handler.type()).orElse(-1);
    int own = (int) file.unit(handler.unit()).constant(handler.family()).orElse(0);
    if (type < 0) {
      return;
    }
    boolean any = own == 0 && ANY_FAMILY.matcher(handler.type()).matches();
    for (int family : any ? List.of(AF_INET, AF_INET6) : List.of(own)) {
      String envelope = Verb.of(handler.type()) == Verb.CREATE ? "inl_create" : "inl_request";
      handler
          .request()
          .ifPresent(request ->
              listed.add(route(handler.type(), envelope, type, family, request, Passing.WHOLE)));
      handler
          .dump()
          .ifPresent(dump ->
              listed.add(
                  route(handler.type() + "_DUMP", "inl_dump", type, family, dump, Passing.INFO)));
    }
  }

  private Listed route(
      String constant, String envelope, long type, int family, Symbol handler, Passing passing) {
    return new Listed(
        constant,
        family,
        List.of(handler),
        aimed -> {
          HandlerReading reading =
              file.reading().ofType(type).handler(Optional.of(handler), 1, passing);
          // A dump takes filters only from a socket that has asked for strict checks.
          String body =
              reading.foundHeader()
                  ? file.type(constant, reading, family, aimed && passing != Passing.INFO)
                  : "inl_pair[const[%d, int32], %s]"
                      .formatted(
                          family,
                          passing == Passing.INFO
                              ? "void"
                              : file.type(constant, reading, family, aimed));
          return "%s[%d, %s]".formatted(envelope, type, body);
        });
  }

  /** With AF_BRIDGE, rtnetlink hands the whole message to the device or its master. */
  private void listBridgeSettings(OpsTable device, List<Listed> listed) {
    Map<String, Integer> types = Map.of("set", 19, "del", 17);
    for (String verb : List.of("set", "del")) {
      String constant = "RTM_" + verb.toUpperCase(Locale.ROOT) + "LINK_BRIDGE";
      device
          .function("ndo_bridge_" + verb + "link")
          .map(handler ->
              new Listed(
                  constant,
                  AF_BRIDGE,
                  List.of(handler),
                  aimed -> {
                    HandlerReading reading =
                        file.reading().handler(Optional.of(handler), 1, Passing.WHOLE);
                    String header = "inl_triple[const[7, int32], inl_port, const[0, int64]]";
                    return "inl_request[%d, inl_pair[%s, %s]]"
                        .formatted(
                            types.get(verb),
                            header,
                            file.type(constant, reading, AF_BRIDGE, aimed));
                  }))
          .ifPresent(listed::add);
    }
  }

  private void listEncapsulation(OpsTable table, List<Listed> listed) {
    Matcher registered = ENCAPSULATION_TYPE.matcher(file.source(table.path()));
    Optional<String> constant =
        registered
            .results()
            .filter(found -> found.group(1).equals(table.variable()))
            .map(found -> found.group(2))
            .findFirst();
    long type = constant.map(name -> file.unit(table.unit()).constant(name).orElse(0)).orElse(0L);
    int family =
        table.path().contains("ipv6") || constant.orElse("").endsWith("6") ? AF_INET6 : AF_INET;
    if (type > 0) {
      listed.add(
          new Listed(
              "RTM_NEWROUTE_" + table.variable(),
              family,
              table.handlers(),
              aimed -> {
                HandlerReading reading =
                    file.reading().handler(table.function("build_state"), 1, Passing.WHOLE);
                String address = family == AF_INET6 ? "inl_network6" : "inl_network4";
                return "inl_encapsulating_route[%d, %s, %d, %s]"
                    .formatted(
                        family, address, type, file.type(table.variable(), reading, family, aimed));
              }));
    }
  }

  /** The constants that an array's initialiser gives its elements, by their indices. */
  private Map<Long, String> names(UnitTypes unit, String array) {
    Map<Long, String> names = new HashMap<>();
    CUnit source = file.unit(unit);
    for (CExpression.Initialiser.Item item : source.initialiser(array)) {
      CExpression index = item.index();
      CExpression named =
          index instanceof CExpression.Binary difference ? difference.left() : index;
      if (index != null && named instanceof CExpression.Name(String name)) {
        source.constant(index).ifPresent(number -> names.put(number, name));
      }
    }
    return names;
  }

  private List<Listed> subsystem(OpsTable table) {
    file.include("netfilter.txt");
    StaticValue callbacks = table.value().field("cb");
    Map<Long, String> names =
        names(table.unit(), callbacks.symbol().map(Symbol::sourceName).orElse(""));
    List<Listed> listed = new ArrayList<>();
    for (long index = 0; index < table.value().field("cb_count").number(); index++) {
      StaticValue callback = callbacks.at(index);
      Optional<Symbol> handler = callback.field("call").symbol();
      long type = table.value().field("subsys_id").number() << Byte.SIZE | index;
      String constant = names.getOrDefault(index, table.text("name") + "_" + index);
      Function<Boolean, String> messages =
          aimed -> {
            HandlerReading reading =
                file.reading().policy(callback.field("policy")).handler(handler, 2, Passing.PARSED);
            if (Verb.of(constant) != Verb.CREATE) {
              reading.keepOnlyUsed();
            }
            String family = NfTables.isNfTables(table) ? "INL_NFT_FAMILY" : String.valueOf(AF_INET);
            String message =
                "%s[%d, inl_pair[inl_nfgen[%s], %s]]"
                    .formatted(
                        envelope(constant),
                        type,
                        family,
                        file.type(constant, reading, AF_INET, aimed));
            return callback.field("type").number() == NFNL_CB_BATCH
                ? "inl_nft_batch[%s, %s]".formatted(family, message)
                : message;
          };
      handler.ifPresent(
          function -> listed.add(new Listed(constant, AF_INET, List.of(function), messages)));
    }
    return listed;
  }

  private List<Listed> xfrm(OpsTable table) {
    file.include("xfrm.txt");
    Map<Long, String> names = names(table.unit(), table.variable());
    List<Listed> listed = new ArrayList<>();
    for (long index : names.keySet().stream().sorted().toList()) {
      StaticValue entry = table.value().at(index);
      String constant = names.getOrDefault(index, "");
      listed.add(
          new Listed(
              constant,
              AF_INET,
              Registrations.handlers(entry, 1).toList(),
              aimed -> {
                HandlerReading reading =
                    file.reading()
                        .policy(table.unit(), "xfrma_policy")
                        .handler(entry.field("doit").symbol(), 1, Passing.WHOLE_THEN_PARSED);
                reading.keepOnlyUsed();
                String body =
                    reading.foundHeader()
                        ? file.type(constant, reading, AF_INET, aimed)
                        : "const[0, int32]";
                return "%s[%d, %s]".formatted(envelope(constant), XFRM_MSG_BASE + index, body);
              }));
    }
    return listed;
  }

  private List<Listed> generic(OpsTable table) {
    file.include("generic.txt");
    String resource = "inl_family_" + NetlinkFile.word(table.variable());
    file.declare("resource %s[int16]".formatted(resource));
    file.call(
        "syz_genetlink_get_family_id$%s(name ptr[in, string[\"%s\"]], fd const[-1]) %s"
            .formatted(resource, table.text("name"), resource));
    Map<Long, String> names = new HashMap<>();
    for (Matcher command = GENERIC_COMMAND.matcher(file.source(table.path())); command.find(); ) {
      String name = command.group(1);
      file.unit(table.unit()).constant(name).ifPresent(number -> names.putIfAbsent(number, name));
    }
    List<Listed> listed = new ArrayList<>();
    for (String array : List.of("ops", "small_ops", "split_ops")) {
      for (long i = 0; i < table.value().field("n_" + array).number(); i++) {
        StaticValue operation = table.value().field(array).at(i);
        long number = operation.field("cmd").number();
        String constant = names.getOrDefault(number, table.text("name") + "_" + number);
        listed.add(
            new Listed(
                constant,
                AF_INET,
                Registrations.handlers(operation, 1).toList(),
                aimed -> genericMessage(table, operation, resource, constant, aimed)));
      }
    }
    return listed;
  }

  private String genericMessage(
      OpsTable table, StaticValue operation, String resource, String constant, boolean aimed) {
    StaticValue family = table.value();
    boolean ownPolicy = operation.field("policy").number() != 0;
    Optional<Symbol> handler = operation.field("doit").symbol();
    HandlerReading reading =
        file.reading()
            .policy((ownPolicy ? operation : family).field("policy"))
            .skim(
                table.function("pre_doit").or(() -> operation.field("pre_doit").symbol()),
                2,
                Passing.INFO)
            .handler(handler, 1, Passing.INFO);
    if (!ownPolicy) {
      reading.keepOnlyUsed();
    }
    String body = file.type(constant, reading, AF_INET, aimed);
    long header = family.field("hdrsize").number();
    boolean dumps = operation.field("dumpit").number() != 0;
    String flags =
        handler.isEmpty()
            ? "const[0x301, int16]"
            : dumps ? "flags[inl_get_flags, int16]" : "const[1, int16]";
    return "inl_message[%s, %s, inl_genl[%d, %d, %s]]"
        .formatted(
            resource,
            flags,
            operation.field("cmd").number(),
            family.field("version").number(),
            header == 0 ? body : "inl_pair[inl_zeros[%d], %s]".formatted(header, body));
  }
}
