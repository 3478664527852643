package syzdiff.prog.program;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import syzdiff.prog.api.Internal;

/**
 * An argument together with its place in a call.
 *
 * @param parent null for an argument of the call itself
 * @param index among the parent's children or the call's arguments
 */
public record Site(Call call, @Nullable Site parent, int index, Arg arg) {
  /** Every argument of the call at any depth, each before its children. */
  public static List<Site> all(Call call) {
    List<Site> sites = new ArrayList<>();
    collect(call, null, call.args(), sites);
    return sites;
  }

  /**
   * Offers every argument to {@code change}, each before its children. Where that returns another
   * object than {@code site.arg()}, it takes the argument's place and is not entered. Sites show
   * the call as it was. Returns the same call if nothing changed.
   */
  public static Call rewrite(Call call, Function<Site, Arg> change) {
    List<Arg> args = rewriteAll(call, null, call.args(), change);
    return args == null ? call : call.withArgs(args);
  }

  public Site child(int child) {
    return new Site(call, this, child, arg.children().get(child));
  }

  /** The call with another argument in this place. */
  public Call replace(Arg replacement) {
    if (parent == null) {
      return call.withArg(index, replacement);
    }
    List<Arg> siblings = new ArrayList<>(parent.arg.children());
    siblings.set(index, replacement);
    return parent.replace(parent.arg.withChildren(siblings));
  }

  /** The name of the nearest field, option or parameter that holds the argument. */
  public String fieldName() {
    if (parent == null) {
      return call.syscall().args().get(index).name();
    }
    return switch (parent.arg) {
      case StructArg struct -> struct.type().fields().get(index).name();
      case UnionArg union -> union.field().name();
      default -> parent.fieldName();
    };
  }

  /** The name of the call and those of the fields around the argument, from the inside out. */
  @Internal
  public List<String> fieldPath() {
    List<String> names = new ArrayList<>(List.of(call.syscall().name()));
    for (Site around = this; around != null; around = around.parent) {
      names.add(around.fieldName());
    }
    return names;
  }

  /** The indices that lead to the argument, from the inside out. */
  @Internal
  public List<Integer> place() {
    List<Integer> indices = new ArrayList<>();
    for (Site around = this; around != null; around = around.parent) {
      indices.add(around.index);
    }
    return indices;
  }

  /** The call with other values for the numbers in these {@linkplain #place places}. */
  @Internal
  public static Call withNumbers(Call call, Map<List<Integer>, Long> values) {
    return rewrite(
        call,
        site ->
            site.arg instanceof NumberArg number && values.containsKey(site.place())
                ? number.withValue(values.get(site.place()))
                : site.arg);
  }

  private static void collect(Call call, @Nullable Site parent, List<Arg> args, List<Site> sites) {
    for (int i = 0; i < args.size(); i++) {
      Site site = new Site(call, parent, i, args.get(i));
      sites.add(site);
      collect(call, site, site.arg.children(), sites);
    }
  }

  /** Null if nothing changed. Identity is what tells, since deep comparison would be quadratic. */
  @SuppressWarnings("ReferenceEquality")
  private static @Nullable List<Arg> rewriteAll(
      Call call, @Nullable Site parent, List<Arg> args, Function<Site, Arg> change) {
    List<Arg> changed = null;
    for (int i = 0; i < args.size(); i++) {
      Arg old = args.get(i);
      Site site = new Site(call, parent, i, old);
      Arg arg = change.apply(site);
      if (arg == old) {
        List<Arg> children = rewriteAll(call, site, old.children(), change);
        if (children == null) {
          continue;
        }
        arg = old.withChildren(children);
      }
      if (changed == null) {
        changed = new ArrayList<>(args);
      }
      changed.set(i, arg);
    }
    return changed;
  }
}
