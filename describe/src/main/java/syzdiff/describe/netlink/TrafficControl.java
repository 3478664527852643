package syzdiff.describe.netlink;

import static syzdiff.describe.netlink.Bursts.TAP;
import static syzdiff.describe.netlink.SeedPlan.cycle;
import static syzdiff.describe.netlink.message.MessageTypes.AF_INET;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import syzdiff.describe.kernel.StaticValue;
import syzdiff.describe.netlink.Registration.OpsTable;
import syzdiff.describe.netlink.Registration.Tag;
import syzdiff.describe.netlink.message.HandlerReading;
import syzdiff.describe.netlink.message.HandlerReading.Passing;

/** Describes qdiscs, classes, filters and actions: those that concern the change, and the rest. */
final class TrafficControl {
  private static final String FILES = "net/sched/.*";
  private static final List<String> CATCH_ALLS = List.of("matchall", "basic", "flower", "u32");
  private static final List<String> DEPTHS = List.of("root", "child", "grandchild");
  private static final List<String> PLACES =
      List.of(
          "0x10000, 0xffffffff, 0x10001", "0x20000, 0x10001, 0x20001", "0x30000, 0x20001, 0x30001");
  private static final List<String> LATER_ACTIONS =
      List.of("second_action", "third_action", "fourth_action");
  private static final Pattern ACTION_LIST = Pattern.compile("\\bTCA_\\w+_ACT\\b");
  private static final long ROOT_HANDLE = 0x10000;
  private static final long INGRESS_HANDLE = 0xfffffff2L;
  private static final long EGRESS_HANDLE = 0xfffffff3L;
  private static final long EGRESS_BLOCK = 2;
  private static final long REPLACE = 0x501;
  private static final List<Long> ODD_MTUS = List.of(68L, 0x40000000L, 0x7fffffffL);

  /** {@code classes} is the type of a class's options, if it has classes that can be changed. */
  private record Qdisc(OpsTable table, String kind, String options, Optional<String> classes) {
    StaticValue classOperations() {
      return table.value().field("cl_ops").target();
    }

    boolean has(String classOperation) {
      return classOperations().field(classOperation).number() != 0;
    }

    boolean isIngress() {
      return table.function("ingress_block_set").isPresent();
    }

    boolean needsQueues() {
      return (table.function("attach").isPresent() && !kind.equals("htb")) || kind.equals("multiq");
    }

    boolean takesChild() {
      return has("graft") && !isIngress() && !needsQueues();
    }

    String level(int device, String place) {
      return "inl_level_%s[%d, %s]".formatted(kind, device, place);
    }
  }

  private final NetlinkFile file;
  private final RelevantRegistrations relevant;
  private final List<Qdisc> qdiscs = new ArrayList<>();
  private final List<SeedPlan> plans = new ArrayList<>();
  private String catchAll = "";

  TrafficControl(NetlinkFile file, Registrations registrations, RelevantRegistrations relevant) {
    this.file = file;
    this.relevant = relevant;
    boolean aimed =
        Stream.of(Tag.QDISC, Tag.FILTER, Tag.ACTION)
            .anyMatch(tag -> !relevant.tables(tag).isEmpty());
    if ((!aimed && !relevant.touches(FILES)) || !file.hasSymbol("tc_modify_qdisc")) {
      return;
    }
    file.include("tc.txt");
    Links.include(file);
    List<OpsTable> filters = registrations.tables(Tag.FILTER, FILES);
    List<OpsTable> actions = registrations.tables(Tag.ACTION, FILES);
    catchAll =
        CATCH_ALLS.stream()
            .filter(kind -> filters.stream().anyMatch(filter -> filter.text("kind").equals(kind)))
            .findFirst()
            .orElse("");
    registrations.tables(Tag.QDISC, FILES).stream()
        .filter(table -> !table.text("id").matches("noop|noqueue|blackhole"))
        .forEach(this::addQdisc);
    declareLevels();

    // Shared code concerns every kind of its sort.
    boolean allFilters = relevant.touches("net/sched/(cls_api|em\\w+)\\.c|include/net/pkt_cls\\.h");
    boolean allActions = relevant.touches("(net/sched|include/net)/act_api\\..");
    boolean allQdiscs =
        relevant.touches("net/sched/sch_(api|generic)\\.c") || !(aimed || allFilters || allActions);
    Map<String, String> anyAction = new LinkedHashMap<>();
    for (OpsTable action : actions) {
      if (allActions || isAimedAt(action) || isAimedAtAny(Tag.FILTER) || allFilters) {
        anyAction.put(NetlinkFile.word(action.text("kind")), addAction(action, allActions));
      }
    }
    anyAction.putIfAbsent(
        anyAction.isEmpty() ? "none" : anyAction.keySet().iterator().next(), "void");
    file.declare(
        "type inl_nested_tc_actions inl_bound_actions[%s]"
            .formatted(file.union("inl_tc_any_action", anyAction)));
    filters.stream().filter(filter -> allFilters || isAimedAt(filter)).forEach(this::addFilter);
    qdiscs.stream().filter(qdisc -> allQdiscs || isAimedAt(qdisc.table())).forEach(this::aimAt);
  }

  List<SeedPlan> seeds() {
    return plans;
  }

  private boolean isAimedAt(OpsTable table) {
    return relevant.tables(table.tag()).contains(table);
  }

  private boolean isAimedAtAny(Tag tag) {
    return !relevant.tables(tag).isEmpty();
  }

  private int variants(OpsTable table) {
    return isAimedAt(table) ? SeedPlan.MANY : SeedPlan.FEW;
  }

  private void addQdisc(OpsTable table) {
    String kind = NetlinkFile.word(table.text("id"));
    HandlerReading reading = file.reading().handler(table.function("init"), 1, Passing.WHOLE);
    if (isAimedAt(table)) {
      reading.skim(table.function("change"), 1, Passing.WHOLE);
    }
    Optional<String> classes =
        table
            .value()
            .field("cl_ops")
            .target()
            .field("change")
            .symbol()
            .map(change -> file.reading().handler(Optional.of(change), 3, Passing.TC_OPTIONS))
            .map(found -> file.type(kind + "_class", found, AF_INET, isAimedAt(table)));
    Qdisc qdisc =
        new Qdisc(table, kind, file.type(kind, reading, AF_INET, isAimedAt(table)), classes);
    qdiscs.add(qdisc);
    boolean needsClass = classes.isPresent() && qdisc.has("delete");
    boolean needsFilter = qdisc.takesChild() && qdisc.has("tcf_block") && !catchAll.isEmpty();
    file.declare(
        "type inl_level_%s[DEVICE, HANDLE, PARENT, CLASS] inl_triple[%s, %s, %s]"
            .formatted(
                kind,
                "inl_qdisc[\"%s\", %s, DEVICE, HANDLE, PARENT, %s]"
                    .formatted(
                        kind,
                        qdisc.options(),
                        qdisc.isIngress() ? "inl_shared_blocks" : "inl_tc_extras"),
                needsClass
                    ? "inl_class[\"%s\", %s, DEVICE, CLASS, HANDLE]".formatted(kind, classes.get())
                    : "void",
                needsFilter
                    ? "inl_catch_all_%s[DEVICE, const[HANDLE, int32], 0x90300, CLASS, void]"
                        .formatted(catchAll)
                    : "void"));
  }

  private void declareLevels() {
    Map<String, String> levels = new LinkedHashMap<>();
    for (int depth = 0; depth < DEPTHS.size(); depth++) {
      Map<String, String> kinds = new LinkedHashMap<>();
      for (Qdisc qdisc : qdiscs) {
        if (!qdisc.isIngress() && !qdisc.needsQueues()) {
          kinds.put(qdisc.kind(), qdisc.level(TAP, PLACES.get(depth)));
        }
      }
      levels.put(DEPTHS.get(depth), file.union("inl_tc_" + DEPTHS.get(depth), kinds));
    }
    qdiscs.stream()
        .filter(Qdisc::isIngress)
        .forEach(qdisc -> levels.put(qdisc.kind(), alone(qdisc)));
    file.union("inl_tc_any_level", levels);
  }

  private static String alone(Qdisc qdisc) {
    return qdisc.isIngress()
        ? qdisc.level(TAP, "0xffff0000, 0xfffffff1, 0")
        : qdisc.level(Bursts.PLAIN_DEVICE, PLACES.getFirst());
  }

  private static PlannedCall level(int depth, Qdisc qdisc) {
    return PlannedCall.send("tc_levels")
        .taking(qdisc.isIngress() ? qdisc.kind() : DEPTHS.get(depth))
        .taking(qdisc.kind());
  }

  private void aimAt(Qdisc qdisc) {
    String kind = qdisc.kind();
    if (qdisc.isIngress() || qdisc.needsQueues()) {
      PlannedCall create = file.use("qdisc_" + kind, "route", alone(qdisc));
      int device = qdisc.isIngress() ? TAP : Bursts.PLAIN_DEVICE;
      plans.add(
          new SeedPlan(
              variants(qdisc.table()),
              (calls, v) -> {
                calls.addAll(
                    List.of(
                        Links.PLAIN,
                        create.variant(v),
                        Bursts.leaving(device, v),
                        Bursts.arriving(v)));
                calls.addAll(
                    List.of(PlannedCall.send("tc_dump").taking("qdiscs"), create.variant(v + 1)));
              }));
      return;
    }
    List<String> levels = PLACES.stream().map(place -> qdisc.level(TAP, place)).toList();
    PlannedCall create =
        file.use(
            "qdisc_" + kind, "route", "inl_tc_depths[%s]".formatted(String.join(", ", levels)));
    PlannedCall change =
        file.use(
            "qdisc_" + kind + "_change",
            "route",
            "inl_qdisc_change[\"%s\", %s]".formatted(kind, qdisc.options()));
    Optional<PlannedCall> changeClass =
        qdisc
            .classes()
            .map(options -> "inl_class_change[\"%s\", %s]".formatted(kind, options))
            .map(message -> file.use("class_" + kind, "route", message));
    plans.add(
        new SeedPlan(
            variants(qdisc.table()),
            (calls, v) -> {
              calls.addAll(
                  List.of(
                      create.variant(v),
                      Bursts.leaving(TAP, v),
                      Bursts.malformed(TAP, v),
                      PlannedCall.send("tc_dump")));
              changeClass.ifPresent(
                  call -> calls.add(call.variant(v + 1).with("handle", 0x10001 + v % 2)));
              calls.addAll(List.of(change.variant(v + 1), Bursts.leaving(TAP, v + 1)));
              calls.add(
                  PlannedCall.send("tc_delete")
                      .taking(changeClass.isPresent() && v % 2 == 0 ? "class" : "root"));
            }));
    if (isAimedAt(qdisc.table())) {
      planStacks(qdisc, create, change);
      planOddDevices(qdisc);
    }
    plans.add(Links.inNewNamespace(List.of(create, Bursts.backlog(TAP))));
  }

  /** A qdisc takes its defaults from the MTU, which a virtual device hardly limits. */
  private void planOddDevices(Qdisc qdisc) {
    PlannedCall create = file.use("qdisc_" + qdisc.kind() + "_alone", "route", alone(qdisc));
    plans.add(
        new SeedPlan(
            ODD_MTUS.size(),
            (calls, v) ->
                calls.addAll(
                    List.of(
                        Links.PLAIN,
                        PlannedCall.send("link_set")
                            .with("settings", 1)
                            .with("value", ODD_MTUS.get(v)),
                        create,
                        Bursts.backlog(Bursts.PLAIN_DEVICE)))));
  }

  /** Parents and children peek, requeue and count their backlogs in ways of their own. */
  private void planStacks(Qdisc qdisc, PlannedCall create, PlannedCall change) {
    List<Qdisc> parents = qdiscs.stream().filter(Qdisc::takesChild).toList();
    List<Qdisc> children =
        qdiscs.stream()
            .filter(each -> qdisc.takesChild() && !each.isIngress() && !each.needsQueues())
            .toList();
    List<String> deletions = List.of("grandchild", "class", "child");
    // Those that limit the rate keep a backlog below them, so they come first.
    List<Qdisc> ordered =
        Stream.concat(parents.stream().filter(each -> each.kind().equals("tbf")), parents.stream())
            .distinct()
            .toList();
    int width = Math.max(1, children.size());
    plans.add(
        new SeedPlan(
            ordered.size() * (children.isEmpty() ? 3 : width),
            (calls, v) -> {
              calls.add(level(0, cycle(ordered, v / width)));
              calls.add(
                  create.taking("child").variant(children.isEmpty() ? v / ordered.size() : 0));
              if (!children.isEmpty()) {
                calls.add(level(2, cycle(children, v)));
              }
              calls.add(Bursts.backlog(TAP).with("wait_millis", 2));
              calls.add(change.variant(v + 1).with("handle", 2 * ROOT_HANDLE));
              calls.add(
                  PlannedCall.send("tc_delete")
                      .taking(cycle(deletions, children.isEmpty() ? 1 + v % 2 : v)));
              calls.add(Bursts.leaving(TAP, v).with("count", 2));
            }));
  }

  /** Adds a qdisc that takes filters, and returns the handle for them. */
  private long addFilterParent(List<PlannedCall> calls, int variant) {
    List<Qdisc> ingress = qdiscs.stream().filter(Qdisc::isIngress).toList();
    List<Qdisc> egress = qdiscs.stream().filter(q -> q.takesChild() && q.has("tcf_block")).toList();
    boolean arriving = egress.isEmpty() || (!ingress.isEmpty() && variant % 2 == 0);
    List<Qdisc> choices = arriving ? ingress : egress;
    if (!choices.isEmpty()) {
      calls.add(level(0, cycle(choices, variant / 2)));
    }
    return arriving ? INGRESS_HANDLE : ROOT_HANDLE;
  }

  private static PlannedCall through(long parent, int variant) {
    return parent == INGRESS_HANDLE
        ? Bursts.arriving(variant)
        : Bursts.leaving(TAP, variant).with("count", 3);
  }

  private void addFilter(OpsTable table) {
    String kind = table.text("kind");
    HandlerReading reading =
        file.reading().handler(table.function("change"), 5, Passing.TC_OPTIONS);
    for (Matcher list = ACTION_LIST.matcher(file.source(table.path())); list.find(); ) {
      reading.mention(table.unit(), list.group());
    }
    String options = file.type(kind + "_filter", reading, AF_INET, isAimedAt(table));
    PlannedCall create =
        file.use("filter_" + kind, "route", "inl_filter[\"%s\", %s]".formatted(kind, options));
    plans.add(
        new SeedPlan(
            variants(table),
            (calls, v) -> {
              long parent = addFilterParent(calls, v);
              if (kind.equals("u32")) {
                calls.add(PlannedCall.send("u32_table").with("parent_handle", parent));
              }
              PlannedCall filter = create.with("parent_handle", parent);
              calls.addAll(List.of(filter.variant(v), through(parent, v / 2)));
              calls.add(PlannedCall.send("tc_dump").with("parent_handle", parent));
              calls.add(
                  filter
                      .variant(v + 1)
                      .with("nlmsg_flags", REPLACE)
                      .with("handle", v % 3 == 2 ? 2 : 1));
              calls.add(
                  PlannedCall.send("tc_delete")
                      .taking(cycle(List.of("filter", "class", "filters"), v))
                      .with("parent_handle", parent));
              calls.add(through(parent, v));
            }));
    egressQdisc()
        .ifPresent(qdisc ->
            plans.add(
                new SeedPlan(variants(table), (calls, v) -> planEgress(calls, qdisc, create, v))));
  }

  /** The qdisc that takes filters for all that leaves a device. */
  private Optional<Qdisc> egressQdisc() {
    return qdiscs.stream()
        .filter(each -> each.table().function("egress_block_set").isPresent())
        .findFirst();
  }

  /** By turns in a shared block, which belongs to no qdisc, and with no options at all. */
  private static void planEgress(List<PlannedCall> calls, Qdisc qdisc, PlannedCall create, int v) {
    boolean shared = v % 2 == 1;
    PlannedCall filter =
        v / 2 % 3 == 1 ? create.taking("bare").with("handle", 0) : create.variant(v / 2);
    calls.add(level(0, qdisc).with("tca_egress_block", shared ? 1 : 0));
    calls.add(
        shared
            ? filter.taking("block").with("parent_handle", EGRESS_BLOCK)
            : filter.with("parent_handle", EGRESS_HANDLE));
    calls.addAll(List.of(Bursts.leaving(TAP, v).with("mark", 1), Bursts.malformed(TAP, v)));
    calls.add(PlannedCall.send("tc_delete").taking("ingress"));
  }

  /** Returns the type of such an action. */
  private String addAction(OpsTable table, boolean all) {
    String kind = table.text("kind");
    HandlerReading reading = file.reading().handler(table.function("init"), 1, Passing.WHOLE);
    String action =
        "inl_action[\"%s\", %s]"
            .formatted(kind, file.type(kind + "_action", reading, AF_INET, isAimedAt(table)));
    if (!all && !isAimedAt(table)) {
      return action;
    }
    PlannedCall create =
        file.send(
            "action_" + kind, "route", "inl_create[48, inl_action_table[%s]]".formatted(action));
    PlannedCall request =
        file.send(
            "action_" + kind + "_request", "route", "inl_action_requests[\"%s\"]".formatted(kind));
    plans.add(
        new SeedPlan(
            variants(table),
            (calls, v) -> {
              // A batch may name one action several times.
              PlannedCall batch = request;
              for (String more : LATER_ACTIONS.subList(0, v % (LATER_ACTIONS.size() + 1))) {
                batch = batch.with(more, 1);
              }
              calls.addAll(
                  List.of(
                      create.variant(v / 2),
                      batch.taking(cycle(List.of("get", "dump", "get"), v))));
              calls.add(
                  create
                      .variant(v + 1)
                      .with("nlmsg_flags", REPLACE)
                      .with("second_action", v / 2 % 2));
              calls.add(batch.taking(cycle(List.of("delete", "delete", "flush"), v)));
            }));
    if (!catchAll.isEmpty()) {
      String filter =
          "inl_catch_all_%s[200, flags[inl_filter_parents, int32], 0x10300, 0x10001, inl_bound_actions[%s]]";
      PlannedCall bind =
          file.use("action_" + kind + "_filter", "route", filter.formatted(catchAll, action));
      plans.add(
          new SeedPlan(
              variants(table),
              (calls, v) -> {
                long parent = addFilterParent(calls, v);
                calls.addAll(
                    List.of(
                        bind.variant(v).with("parent_handle", parent),
                        through(parent, v / 2),
                        parent == INGRESS_HANDLE
                            ? Bursts.arrivingCut(v / 2)
                            : Bursts.malformed(TAP, v / 2)));
                calls.add(PlannedCall.send("tc_dump").with("parent_handle", parent));
                calls.addAll(
                    List.of(
                        create.variant(v + 1).with("nlmsg_flags", REPLACE), through(parent, v)));
                calls.add(
                    PlannedCall.send("tc_delete").taking("filters").with("parent_handle", parent));
              }));
    }
    return action;
  }
}
