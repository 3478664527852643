package syzdiff.prog.linux;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import syzdiff.prog.program.Arg;
import syzdiff.prog.program.ArgPaths;
import syzdiff.prog.program.ArrayArg;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.NumberArg;
import syzdiff.prog.program.PointerArg;
import syzdiff.prog.program.Site;
import syzdiff.prog.program.StructArg;
import syzdiff.prog.program.UnionArg;
import syzdiff.prog.types.Field;
import syzdiff.prog.types.Fields;
import syzdiff.prog.types.StructType;

/**
 * The replace requests of the iptables family. Their headers say where in the rule blob each hook's
 * chain starts, and the kernel refuses the table unless those are exactly rule boundaries.
 */
public final class Netfilter {
  private static final List<String> TABLES =
      List.of("ipt_replace_t", "ip6t_replace_t", "arpt_replace");
  private static final String BRIDGE_TABLE = "ebt_replace_t";
  private static final int OPTION_VALUE = 3;
  private static final int OPTION_LENGTH = 4;

  private Netfilter() {}

  /** Points the hooks at the rules, if the call replaces a table. Pointees must be placed. */
  public static Call linkHooks(Call call) {
    Site site = table(call);
    if (site == null || !(site.arg() instanceof StructArg table)) {
      return call;
    }
    if (Fields.isNamed(table.type(), BRIDGE_TABLE)) {
      return site.replace(linkBridgeHooks(table));
    }
    return TABLES.stream().anyMatch(name -> Fields.isNamed(table.type(), name))
        ? site.replace(linkRuleHooks(table))
        : call;
  }

  /**
   * The kernel wants the size of {@code struct ebt_replace} plus that of the rules it points to.
   */
  static Call withBridgeTableLength(Call call) {
    Site site = table(call);
    return site != null
            && site.arg() instanceof StructArg table
            && call.args().get(OPTION_LENGTH) instanceof NumberArg length
        ? call.withArg(
            OPTION_LENGTH, length.withValue(table.size() + number(table, "entries_size")))
        : call;
  }

  private static @Nullable Site table(Call call) {
    if (!call.syscall().callName().equals("setsockopt") || call.args().size() <= OPTION_LENGTH) {
      return null;
    }
    Site value =
        ArgPaths.content(new Site(call, null, OPTION_VALUE, call.args().get(OPTION_VALUE)));
    return value.arg() instanceof UnionArg ? value.child(0) : value;
  }

  /** Each hook starts at a rule of its own, and all fall through to the closing policy rule. */
  private static StructArg linkRuleHooks(StructArg table) {
    if (!(field(table, "entries") instanceof StructArg blob)
        || !(blob.fields().getFirst() instanceof ArrayArg rules)) {
      return table;
    }
    long validHooks = number(table, "valid_hooks");
    int[] hooks = fieldsStartingWith(table, "hook_");
    int[] underflows = fieldsStartingWith(table, "underflow_");
    StructArg linked = table;
    long offset = 0;
    int rule = 0;
    for (int hook = 0; hook < Math.min(hooks.length, underflows.length); hook++) {
      if ((validHooks >>> hook & 1) != 0 && rule < rules.elements().size()) {
        linked = with(with(linked, hooks[hook], offset), underflows[hook], rules.size());
        offset += rules.elements().get(rule++).size();
      }
    }
    return linked;
  }

  /** Here hooks are addresses, and each chain also records how many rules precede it. */
  private static StructArg linkBridgeHooks(StructArg table) {
    if (!(field(table, "entries") instanceof PointerArg pointer)
        || !(pointer.pointee() instanceof ArrayArg blob)
        || !(field(table, "hook_entry") instanceof ArrayArg hookArray)) {
      return table;
    }
    List<Arg> chains = new ArrayList<>(blob.elements());
    List<Arg> hooks = new ArrayList<>(hookArray.elements());
    long hooksLeft = number(table, "valid_hooks");
    long address = pointer.guestAddress();
    long rules = 0;
    for (int i = 0; i < chains.size() && chains.get(i) instanceof StructArg chain; i++) {
      int hook = Long.numberOfTrailingZeros(hooksLeft);
      if (hook < hooks.size() && hooks.get(hook) instanceof NumberArg start) {
        hooks.set(hook, start.withValue(address));
        hooksLeft &= hooksLeft - 1;
      }
      chains.set(i, with(chain, chain.type().indexOf("counter_offset"), rules));
      rules += number(chain, "nentries");
      address += chain.size();
    }
    StructType type = table.type();
    return with(table, type.indexOf("nentries"), rules)
        .withField(type.indexOf("hook_entry"), hookArray.withChildren(hooks))
        .withField(type.indexOf("entries"), pointer.withPointee(blob.withChildren(chains)));
  }

  private static int[] fieldsStartingWith(StructArg struct, String prefix) {
    List<Field> fields = struct.type().fields();
    return IntStream.range(0, fields.size())
        .filter(i -> fields.get(i).name().startsWith(prefix))
        .toArray();
  }

  private static @Nullable Arg field(StructArg struct, String name) {
    int index = struct.type().indexOf(name);
    return index < 0 ? null : struct.fields().get(index);
  }

  private static long number(StructArg struct, String name) {
    return field(struct, name) instanceof NumberArg number ? number.value() : 0;
  }

  private static StructArg with(StructArg struct, int index, long value) {
    return index >= 0 && struct.fields().get(index) instanceof NumberArg number
        ? struct.withField(index, number.withValue(value))
        : struct;
  }
}
