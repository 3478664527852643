package syzdiff.describe.netlink;

import static syzdiff.describe.netlink.Bursts.TAP;
import static syzdiff.describe.netlink.Bursts.TESTED_DEVICE;
import static syzdiff.describe.netlink.message.MessageTypes.AF_INET;
import static syzdiff.describe.netlink.message.MessageTypes.AF_INET6;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import syzdiff.describe.netlink.Registration.OpsTable;
import syzdiff.describe.netlink.Registration.Tag;
import syzdiff.describe.netlink.message.HandlerReading;
import syzdiff.describe.netlink.message.HandlerReading.Passing;

/** Describes kinds of links, with their ports, and the settings that address families add. */
final class Links {
  /** Creates device 301. */
  static final PlannedCall PLAIN = PlannedCall.send("link_plain");

  private static final int MAX_KINDS = 4;

  /** Long enough for most objects that RCU frees. */
  private static final int RCU_MILLIS = 20;

  /** They take ports, but have no attributes for them. */
  private static final List<String> OTHER_MASTERS = List.of("team", "batadv");

  private record LinkKind(PlannedCall create, boolean master, Optional<PlannedCall> port) {}

  private final NetlinkFile file;
  private final List<LinkKind> kinds = new ArrayList<>();
  private final List<SeedPlan> plans = new ArrayList<>();

  Links(NetlinkFile file, RelevantRegistrations relevant) {
    this.file = file;
    relevant.tables(Tag.LINK).stream()
        // Such devices are made through their own interface.
        .filter(table -> !table.text("kind").matches("tun|ppp|dsa|wwan|can|"))
        .limit(MAX_KINDS)
        .forEach(this::addKind);
    relevant.tables(Tag.LINK_FAMILY).stream()
        .filter(table -> table.function("set_link_af").isPresent())
        .forEach(this::addFamily);
  }

  /** Adds the calls that work on any link. */
  static void include(NetlinkFile file) {
    if (file.include("link.txt")) {
      // A dummy is cheaper, but has hardly any settings for ethtool.
      boolean dummy = file.hasSymbol("dummy_link_ops") && !file.isChangeIn("net/ethtool/");
      String kind = !dummy && file.hasSymbol("veth_link_ops") ? "veth" : "dummy";
      file.declare("type inl_link_plain inl_link_of_kind[\"%s\"]".formatted(kind));
    }
  }

  /**
   * The calls run in a namespace that ends with the program, where a plain device is number 200.
   */
  static SeedPlan inNewNamespace(List<PlannedCall> inside) {
    return new SeedPlan(
        1,
        (calls, v) -> {
          calls.addAll(List.of(PlannedCall.of("unshare$inl_network"), PLAIN.with("ifindex", TAP)));
          calls.addAll(inside);
        });
  }

  List<SeedPlan> seeds() {
    return plans;
  }

  boolean isEmpty() {
    return kinds.isEmpty();
  }

  /** Creates device 302, with the tap device as its port if it takes any. */
  List<PlannedCall> setUp(int variant) {
    return kinds.isEmpty() ? List.of() : setUp(kinds.getFirst(), variant);
  }

  private static List<PlannedCall> setUp(LinkKind kind, int variant) {
    PlannedCall create = kind.create().variant(variant);
    return kind.master() ? List.of(create, PlannedCall.send("link_enslave")) : List.of(create);
  }

  private void addKind(OpsTable table) {
    include(file);
    String name = table.text("kind");
    int family = name.contains("6") ? AF_INET6 : AF_INET;
    HandlerReading reading =
        file.reading()
            .policy(table.value().field("policy"))
            .handler(table.function("validate"), 1, Passing.PARSED)
            .handler(table.function("newlink"), 3, Passing.PARSED)
            .skim(table.function("changelink"), 2, Passing.PARSED);
    String message =
        "inl_link[\"%s\", %s]".formatted(name, file.type(name + "_link", reading, family, true));
    Optional<PlannedCall> port =
        table.function("slave_changelink").map(change -> addPort(table, name));
    boolean master =
        table.value().field("slave_maxtype").number() > 0
            || table.function("fill_slave_info").isPresent();
    LinkKind kind =
        new LinkKind(
            file.use("link_kind_" + name, "route", message),
            master || OTHER_MASTERS.contains(name),
            port);
    kinds.add(kind);
    plans.add(new SeedPlan(SeedPlan.MANY, (calls, v) -> plan(calls, kind, v)));
    port.ifPresent(call ->
        plans.add(new SeedPlan(SeedPlan.MANY, (calls, v) -> planRelease(calls, kind, call, v))));
    plans.add(inNewNamespace(List.of(kind.create(), Bursts.leaving(TESTED_DEVICE, 0))));
  }

  private PlannedCall addPort(OpsTable table, String name) {
    HandlerReading reading =
        file.reading()
            .policy(table.value().field("slave_policy"))
            .handler(table.function("slave_changelink"), 3, Passing.PARSED);
    String message =
        "inl_link_port[\"%s\", %s]"
            .formatted(name, file.type(name + "_port", reading, AF_INET, true));
    return file.use("link_port_" + name, "route", message);
  }

  private static void plan(List<PlannedCall> calls, LinkKind kind, int v) {
    calls.addAll(setUp(kind, v));
    if (kind.master() && v % 3 == 2) {
      calls.addAll(List.of(PLAIN, PlannedCall.send("link_enslave").taking("plain")));
    }
    kind.port().ifPresent(port -> calls.add(port.variant(v)));
    calls.addAll(List.of(Bursts.echoed(TESTED_DEVICE, v), Bursts.arriving(v)));
    calls.add(PlannedCall.send("link_get").with("ifindex", TESTED_DEVICE));
    calls.add(
        switch (v % 4) {
          case 1 -> PlannedCall.send("link_set").with("ifindex", TESTED_DEVICE).with("settings", 1);
          case 3 -> PlannedCall.send("link_fdb");
          default -> kind.create().variant(v + NetlinkFile.MANY_FORMS);
        });
    calls.add(
        v % 2 == 0
            ? Bursts.leaving(TESTED_DEVICE, v + 1).with("count", 2)
            : Bursts.malformed(TESTED_DEVICE, v / 2));
    calls.add(PlannedCall.send("link_delete").with("ifindex", TESTED_DEVICE));
  }

  /** A master must forget all that it knew of a port that has left. */
  private static void planRelease(List<PlannedCall> calls, LinkKind kind, PlannedCall port, int v) {
    calls.addAll(setUp(kind, v));
    int varied = v + NetlinkFile.MANY_FORMS;
    calls.addAll(List.of(port.variant(varied), port.variant(varied + 1)));
    calls.add(PlannedCall.send("link_enslave").with("value", 0));
    calls.add(Bursts.toGroup(TESTED_DEVICE).with("wait_millis", RCU_MILLIS));
    calls.addAll(List.of(PlannedCall.send("link_enslave"), port.variant(varied)));
    calls.add(Bursts.toGroup(TESTED_DEVICE));
  }

  private void addFamily(OpsTable table) {
    include(file);
    int family = (int) table.value().field("family").number();
    HandlerReading reading =
        file.reading()
            .handler(table.function("validate_link_af"), 1, Passing.WHOLE)
            .handler(table.function("set_link_af"), 1, Passing.WHOLE);
    String options = file.type(table.variable(), reading, family, true);
    PlannedCall set =
        file.send(
            "link_" + table.variable(),
            "route",
            "inl_link_family[%d, %s]".formatted(family, options));
    plans.add(
        new SeedPlan(
            SeedPlan.FEW,
            (calls, v) ->
                calls.addAll(
                    List.of(
                        PLAIN,
                        set.variant(v),
                        Bursts.leaving(Bursts.PLAIN_DEVICE, v),
                        PlannedCall.send("link_get")))));
  }
}
