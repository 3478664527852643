package syzdiff.describe.netlink;

import static syzdiff.describe.netlink.SeedPlan.cycle;
import static syzdiff.describe.netlink.message.MessageTypes.AF_INET;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import syzdiff.describe.netlink.Registration.OpsTable;
import syzdiff.describe.netlink.Registration.Tag;
import syzdiff.describe.netlink.message.HandlerReading;
import syzdiff.describe.netlink.message.HandlerReading.Passing;

/** Describes the expressions and objects of nf_tables, in rules that traffic passes. */
final class NfTables {
  static final String SUBSYSTEM = "nf_tables";
  private static final String FILES = "net/(\\w+/)?netfilter/nft_.*";
  private static final String SHARED_CODE =
      "net/netfilter/(nf_tables\\w+|nft_set_\\w+|nft_chain_\\w+|nfnetlink|core)\\.c|include/net/netfilter/nf_tables.*";

  /**
   * Those that work with sets, give verdicts or test registers, which other expressions lead to.
   */
  private static final List<String> BASIC = List.of("immediate", "cmp", "lookup", "dynset");

  private static final List<String> TRANSLATING = List.of("nat", "masq", "redir");
  private static final List<String> HOOKS =
      List.of("prerouting", "output", "input", "prerouting", "postrouting");
  private static final List<String> SETS =
      List.of("rhash", "hash", "rbtree", "pipapo", "bitmap", "map", "verdicts", "catchall");
  private static final List<String> DELETIONS =
      List.of("rules", "table", "all_elements", "some_elements", "dormant");
  private static final int NFPROTO_INET = 1;
  private static final int NFPROTO_NETDEV = 5;
  private static final int NFPROTO_BRIDGE = 7;
  private static final int MAX_AIMED = 4;

  /** {@code variant} gives the calls that set it up. */
  private record Subject(int variants, IntFunction<List<PlannedCall>> variant, String dump) {}

  private final NetlinkFile file;
  private final RelevantRegistrations relevant;
  private final List<Subject> subjects = new ArrayList<>();
  private long family;
  private String firstRule = "";

  NfTables(NetlinkFile file, Registrations registrations, RelevantRegistrations relevant) {
    this.file = file;
    this.relevant = relevant;
    boolean shared =
        relevant.touches(SHARED_CODE)
            || relevant.tables(Tag.SUBSYSTEM).stream().anyMatch(NfTables::isNfTables);
    List<OpsTable> aimed = relevant.tables(Tag.EXPRESSION).stream().limit(MAX_AIMED).toList();
    if ((!shared && aimed.isEmpty() && relevant.tables(Tag.OBJECT).isEmpty())
        || !file.hasSymbol("nf_tables_subsys")) {
      return;
    }
    file.include("netfilter.txt");
    file.include("nftables.txt");
    Links.include(file);
    family =
        registrations.tables(Tag.CHAIN, "net/netfilter/nft_chain_filter.c").stream()
            .mapToLong(chain -> chain.value().field("family").number())
            .min()
            .orElse(NFPROTO_INET);
    file.declare("define INL_NFT_FAMILY " + family);

    Map<String, String> any = new LinkedHashMap<>();
    Map<String, PlannedCall> rules = new LinkedHashMap<>();
    List<OpsTable> others =
        registrations.tables(
            Tag.EXPRESSION,
            shared ? FILES : "net/netfilter/nft_(%s).c".formatted(String.join("|", BASIC)));
    for (OpsTable table : aimed) {
      String expression = expression(table, true);
      PlannedCall rule =
          rule(table.text("name"), table.value().field("family").number(), expression);
      boolean needsSet = table.text("name").matches("lookup|dynset|objref");
      subjects.add(
          new Subject(SeedPlan.MANY, v -> withSet(needsSet, v, rule.variant(v)), "dump_rules"));
      addIfForAllFamilies(any, table, expression);
    }
    for (OpsTable table : others) {
      if (!aimed.contains(table)
          && addIfForAllFamilies(any, table, expression(table, false))
          && shared) {
        String name = table.text("name");
        rules.put(name, rule(name, 0, any.getOrDefault(name, "")));
      }
    }
    file.union("inl_nft_any_expression", any);
    relevant.tables(Tag.OBJECT).forEach(this::addObject);
    if (shared) {
      planShared(rules);
    }
  }

  static boolean isNfTables(OpsTable subsystem) {
    return subsystem.text("name").equals(SUBSYSTEM);
  }

  private static boolean addIfForAllFamilies(
      Map<String, String> any, OpsTable table, String expression) {
    return table.value().field("family").number() == 0
        && any.putIfAbsent(NetlinkFile.word(table.text("name")), expression) == null;
  }

  private HandlerReading read(OpsTable table, int initArgument) {
    return file.reading()
        .policy(table.value().field("policy"))
        .selector(table.function("select_ops"), 1, initArgument)
        .handler(
            table
                .value()
                .field("ops")
                .target()
                .field("init")
                .symbol()
                .filter(init -> table.function("select_ops").isEmpty()),
            initArgument,
            Passing.PARSED);
  }

  private String expression(OpsTable table, boolean aimed) {
    String name = table.text("name");
    return "inl_nft_expression[\"%s\", %s]"
        .formatted(name, file.type("nft_" + name, read(table, 2), AF_INET, aimed));
  }

  /** {@code ownFamily} is 0 for an expression that works in all. */
  private PlannedCall rule(String name, long ownFamily, String expression) {
    String chains =
        ownFamily == NFPROTO_NETDEV ? "netdev" : TRANSLATING.contains(name) ? "nat" : "ip";
    boolean foreign = ownFamily != 0 && (ownFamily == NFPROTO_BRIDGE || ownFamily != family);
    String message =
        "inl_nft_%s_rule[%s, %s]"
            .formatted(chains, foreign ? ownFamily : "INL_NFT_FAMILY", expression);
    if (firstRule.isEmpty()) {
      firstRule = message;
    }
    return file.use("nft_rule_" + name, "netfilter", message);
  }

  private static List<PlannedCall> withSet(boolean needsSet, int variant, PlannedCall rule) {
    PlannedCall hooked = rule.taking(cycle(HOOKS, variant));
    return needsSet ? List.of(set(cycle(SETS, variant / 2)), hooked) : List.of(hooked);
  }

  private static PlannedCall set(String implementation) {
    return PlannedCall.send("nft_set").taking("set_" + implementation);
  }

  private void addObject(OpsTable table) {
    long type = table.value().field("type").number();
    String name = table.variable().replaceAll("^nft_|_type$", "");
    String options = file.type("nft_" + name, read(table, 1), AF_INET, true);
    PlannedCall create =
        file.send("nft_" + name, "netfilter", "inl_nft_object[%d, %s]".formatted(type, options));
    PlannedCall rule = rule(name, 0, "inl_nft_object_reference[%d]".formatted(type));
    subjects.add(
        new Subject(
            relevant.leadsToChange(table) ? SeedPlan.MANY : SeedPlan.FEW,
            v -> List.of(create.variant(v), rule.taking(cycle(HOOKS, v))),
            "dump_objects"));
  }

  private void planShared(Map<String, PlannedCall> rules) {
    List<String> changedSets =
        SETS.stream()
            .filter(name -> relevant.touches(".*/nft_set_" + name.replace("rhash", "hash") + ".*"))
            .toList();
    List<String> sets = changedSets.isEmpty() ? SETS : changedSets;
    List<PlannedCall> users =
        List.of("lookup", "dynset", "lookup").stream()
            .filter(rules::containsKey)
            .map(rules::get)
            .toList();
    if (!users.isEmpty()) {
      subjects.add(
          new Subject(
              SeedPlan.MANY,
              v ->
                  List.of(
                      set(cycle(sets, v)),
                      cycle(users, v / sets.size()).taking(cycle(HOOKS, v / 2))),
              "dump_elements"));
    }
    List<PlannedCall> all = List.copyOf(rules.values());
    if (changedSets.isEmpty() && !all.isEmpty()) {
      subjects.add(
          new Subject(
              2 * all.size(),
              v -> withSet(false, v, cycle(all, v).variant(v / all.size())),
              "dump_rules"));
    }
  }

  /** Adds to a message the rule with the first expression that concerns the change, if any. */
  String followedByRule(String message) {
    return firstRule.isEmpty() ? message : "inl_pair[%s, %s]".formatted(message, firstRule);
  }

  /** Sets up a rule with the first expression that concerns the change, or nothing. */
  List<PlannedCall> setUp(int variant) {
    return subjects.isEmpty() ? List.of() : subjects.getFirst().variant().apply(variant);
  }

  /** {@code before} sets up what the expressions consult in other subsystems. */
  List<SeedPlan> seeds(IntFunction<List<PlannedCall>> before) {
    List<SeedPlan> plans = new ArrayList<>();
    for (Subject subject : subjects) {
      plans.add(
          new SeedPlan(
              subject.variants(),
              (calls, v) -> {
                calls.addAll(before.apply(v));
                calls.addAll(subject.variant().apply(v));
                calls.addAll(
                    List.of(Bursts.arriving(v), Bursts.leaving(Bursts.TAP, v).with("count", 2)));
                calls.add(PlannedCall.send("nft_dump").taking(subject.dump()));
                if (v % 3 == 2) {
                  subject
                      .variant()
                      .apply(v + 1)
                      .forEach(call -> calls.add(call.taking(v % 2 == 0 ? "abort" : "commit")));
                }
                calls.add(
                    PlannedCall.send("nft_change")
                        .taking(
                            cycle(DELETIONS, subject.dump().equals("dump_elements") ? v : v % 2)));
              }));
    }
    if (!subjects.isEmpty()) {
      plans.add(
          new SeedPlan(
              1,
              (calls, v) -> {
                calls.add(PlannedCall.of("unshare$inl_network"));
                calls.addAll(setUp(0));
              }));
    }
    return plans;
  }
}
