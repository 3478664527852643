package syzdiff.describe.netlink;

import static syzdiff.describe.netlink.SeedPlan.cycle;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import syzdiff.describe.netlink.NetlinkCommand.Protocol;
import syzdiff.describe.netlink.NetlinkCommand.Verb;
import syzdiff.describe.netlink.message.MessageTypes;
import syzdiff.prog.random.Dice;

/** Plans seeds for commands, by their verbs: create an object, use it, dump it and delete it. */
final class CommandSeeds {
  private static final List<String> PROTECTIONS =
      List.of(
          "esp4_transport",
          "esp4_tunnel",
          "esp6_transport",
          "ah4_transport",
          "esp6_tunnel",
          "ah4_tunnel");
  private static final long DUMP = 0x301;
  private static final long REPLACE = 0x501;
  private static final int MIXED_CALLS = 8;

  private static final Pattern ROUTING = Pattern.compile(".*(ROUTE|NEXTHOP|RULE|NEIGH|ADDR).*");

  private final List<NetlinkCommand> commands;
  private final boolean routing;

  CommandSeeds(NetlinkFile file, RelevantRegistrations relevant, NfTables nfTables) {
    commands = new CommandReader(file, relevant, nfTables).read();
    if (!commands.isEmpty()) {
      Links.include(file);
    }
    routing =
        commands.stream().anyMatch(CommandSeeds::concernsRouting)
            && file.hasSymbol("rtm_new_nexthop");
    if (routing) {
      file.include("routing.txt");
    }
  }

  /** Creates the objects of the nfnetlink subsystems other than nf_tables. */
  IntFunction<List<PlannedCall>> netfilterSetUp() {
    return variant ->
        commands.stream()
            .filter(each ->
                each.protocol() == Protocol.NETFILTER && !each.group().equals(NfTables.SUBSYSTEM))
            .filter(each -> each.verb() == Verb.CREATE)
            .limit(1)
            .map(each -> each.call().variant(variant))
            .toList();
  }

  List<SeedPlan> seeds(Links links, NfTables nfTables) {
    List<NetlinkCommand> aimed = commands.stream().filter(NetlinkCommand::aimed).toList();
    List<NetlinkCommand> subjects =
        aimed.isEmpty()
            ? commands.stream().filter(each -> each.verb() != Verb.GET).toList()
            : aimed;
    List<SeedPlan> plans = new ArrayList<>();
    for (NetlinkCommand subject : subjects) {
      plans.add(
          new SeedPlan(
              aimed.isEmpty() ? SeedPlan.FEW : SeedPlan.MANY,
              (calls, v) -> {
                setUp(calls, subject, links, nfTables, v);
                plan(calls, subject, links, v);
              }));
      if (routing && concernsRouting(subject) && subject.verb() != Verb.GET) {
        plans.add(
            new SeedPlan(
                aimed.isEmpty() ? SeedPlan.FEW : SeedPlan.MANY,
                (calls, v) -> amongRoutes(calls, subject, v)));
      }
    }
    if (commands.size() > 2) {
      plans.add(new SeedPlan(SeedPlan.MANY, (calls, v) -> mix(calls, links, nfTables, v)));
    }
    if (commands.stream().anyMatch(each -> each.protocol() == Protocol.XFRM)) {
      plans.add(new SeedPlan(2 * PROTECTIONS.size(), this::protect));
    }
    subjects.stream()
        .filter(each -> each.verb() == Verb.CREATE)
        .findFirst()
        .ifPresent(create -> plans.add(Links.inNewNamespace(List.of(create.call()))));
    return plans;
  }

  private static void setUp(
      List<PlannedCall> calls, NetlinkCommand subject, Links links, NfTables nfTables, int v) {
    // The settings of the link or rule stay plain at first, so that it is surely there.
    int variant = v < NetlinkFile.MANY_FORMS ? 0 : v;
    calls.addAll(links.setUp(variant));
    if (subject.group().equals(NfTables.SUBSYSTEM)) {
      calls.addAll(nfTables.setUp(variant));
    } else if (subject.group().equals("ethtool")
        || (subject.noun().contains("LINK") && links.isEmpty())) {
      calls.add(Links.PLAIN);
    }
  }

  private void plan(List<PlannedCall> calls, NetlinkCommand subject, Links links, int v) {
    if (subject.verb() != Verb.CREATE) {
      List<NetlinkCommand> creators = akin(subject, Verb.CREATE).toList();
      (creators.isEmpty() ? inGroup(subject, Verb.CREATE).limit(2) : creators.stream())
          .forEach(creator -> calls.add(creator.call()));
    }
    calls.add(subject.call().variant(v));
    addTraffic(calls, subject, links, v);
    akin(subject, Verb.GET)
        .forEach(get -> calls.add(get.call().with("nlmsg_flags", v % 2 == 0 ? DUMP : 1)));
    PlannedCall again = subject.call().variant(v + 1);
    boolean replaces = subject.verb() == Verb.CREATE && !subject.group().equals(NfTables.SUBSYSTEM);
    calls.add(replaces ? again.with("nlmsg_flags", REPLACE) : again);
    akin(subject, Verb.DELETE).limit(1).forEach(delete -> calls.add(delete.call()));
    if (v % 2 == 1) {
      calls.add(subject.call().variant(v));
    }
  }

  private static void addTraffic(
      List<PlannedCall> calls, NetlinkCommand subject, Links links, int v) {
    if (!links.isEmpty()) {
      calls.addAll(List.of(Bursts.echoed(Bursts.TESTED_DEVICE, v), Bursts.arriving(v)));
    } else if (subject.protocol() == Protocol.ROUTE) {
      boolean ipv6 = subject.family() == MessageTypes.AF_INET6;
      calls.add(Bursts.routed(v, ipv6));
      if (v % 2 == 1) {
        // TCP alone reads a route's metrics, and keeps what it learns for the next connection.
        calls.addAll(Collections.nCopies(2, Bursts.routedStream(ipv6)));
      }
    } else if (subject.protocol() != Protocol.GENERIC) {
      calls.addAll(List.of(Bursts.arriving(v), Bursts.echoed(Bursts.TAP, v)));
    }
  }

  private static boolean concernsRouting(NetlinkCommand command) {
    return command.protocol() == Protocol.ROUTE && ROUTING.matcher(command.noun()).matches();
  }

  /** The command changes objects that others refer to, and that have cached routes. */
  private void amongRoutes(List<PlannedCall> calls, NetlinkCommand subject, int v) {
    boolean ipv6 = v % 2 == 1;
    calls.add(
        PlannedCall.send("next_hop_routes")
            .taking(ipv6 ? "ipv6" : "ipv4")
            .with("through", v % 3 == 2 ? 1 : 3)
            .with("resilient", v / 4 % 2));
    calls.add(Bursts.routed(v, ipv6));
    PlannedCall command = subject.call().variant(v / 2);
    calls.add(subject.verb() == Verb.CREATE ? command.with("nlmsg_flags", REPLACE) : command);
    // Several flows, so that each member of the group gets some.
    calls.add(Bursts.routed(v, ipv6).with("count", 6).with("flows", 6));
    akin(subject, Verb.GET).forEach(get -> calls.add(get.call().with("nlmsg_flags", DUMP)));
  }

  /** Some faults need one command after another, on whatever objects. */
  private void mix(List<PlannedCall> calls, Links links, NfTables nfTables, int v) {
    Dice dice = Dice.seeded(v);
    NetlinkCommand first = dice.pick(commands);
    setUp(calls, first, links, nfTables, v % 2 * v);
    for (int i = 0; i < MIXED_CALLS; i++) {
      NetlinkCommand next =
          dice.pickWeighted(
              commands,
              each ->
                  (each.aimed() ? 3 : 1)
                      * (each.verb() == Verb.CREATE ? 3 : each.verb() == Verb.GET ? 0.3 : 1));
      calls.add(next.call().variant(dice.below(SeedPlan.MANY)));
    }
    addTraffic(calls, first, links, v);
  }

  private void protect(List<PlannedCall> calls, int v) {
    String protection = cycle(PROTECTIONS, v);
    calls.add(PlannedCall.send("xfrm_protect").taking(protection));
    calls.add(
        Bursts.echoed(Bursts.TAP, v / PROTECTIONS.size())
            .with("version", protection.contains("6") ? 6 : 4));
    commands.stream()
        .filter(each -> each.protocol() == Protocol.XFRM && each.noun().matches(".*_(SA|POLICY)"))
        .filter(each -> each.verb() == Verb.GET || each.verb() == Verb.DELETE)
        .sorted((a, b) -> b.verb().compareTo(a.verb()))
        .limit(4)
        .forEach(each -> calls.add(each.call()));
  }

  private Stream<NetlinkCommand> inGroup(NetlinkCommand subject, Verb verb) {
    return commands.stream()
        .filter(each ->
            each.group().equals(subject.group()) && each.verb() == verb && !each.equals(subject));
  }

  private Stream<NetlinkCommand> akin(NetlinkCommand subject, Verb verb) {
    return inGroup(subject, verb)
        .filter(each -> each.noun().equals(subject.noun()))
        .filter(each -> each.family() == subject.family() || each.family() == 0);
  }
}
