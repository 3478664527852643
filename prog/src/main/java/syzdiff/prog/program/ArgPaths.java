package syzdiff.prog.program;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import syzdiff.prog.types.Fields;

/** Follows the paths of lengths, checksums and conditions. */
public final class ArgPaths {
  private ArgPaths() {}

  /**
   * Finds the argument that {@code path} names, seen from {@code from}. Pointers on the way are
   * followed, but not one at the end. The search stops early at a special or squashed pointer and
   * at an absent conditional field, and returns that.
   */
  public static Optional<Site> resolve(Site from, List<String> path) {
    String first = path.getFirst();
    boolean fromCall = first.equals("syscall") && path.size() > 1;
    Site site = fromCall ? parameter(from.call(), path.get(1)) : start(from, first);
    for (int i = fromCall ? 2 : 1; site != null && i < path.size(); i++) {
      if (path.get(i).equals("parent")) {
        site = container(site);
        continue;
      }
      site = content(site);
      if (site.arg() instanceof PointerArg || site.arg() instanceof DataArg) {
        break;
      }
      site = member(site, path.get(i));
    }
    return Optional.ofNullable(site);
  }

  /** Looks through pointers, unless special or squashed, and through conditional fields. */
  public static Site content(Site site) {
    boolean wrapper =
        site.arg() instanceof PointerArg pointer
            ? !pointer.isSpecial() && !pointer.isSquashed()
            : isConditionalField(site);
    return wrapper ? content(site.child(0)) : site;
  }

  private static @Nullable Site start(Site from, String name) {
    // The conditions of a real union belong to its options, so the union is their parent.
    Site container = container(from);
    if (name.equals("parent")) {
      return container;
    }
    Site sibling = container == null ? parameter(from.call(), name) : member(container, name);
    if (sibling != null) {
      return sibling;
    }
    for (Site outer = container; outer != null; outer = container(outer)) {
      if (Fields.isNamed(outer.arg().type(), name)) {
        return outer;
      }
    }
    return null;
  }

  private static @Nullable Site container(Site site) {
    for (Site outer = site.parent(); outer != null; outer = outer.parent()) {
      if (outer.arg() instanceof StructArg
          || (outer.arg() instanceof UnionArg && !isConditionalField(outer))) {
        return outer;
      }
    }
    return null;
  }

  private static @Nullable Site member(Site site, String name) {
    if (site.arg() instanceof StructArg struct) {
      int index = struct.type().indexOf(name);
      return index < 0 ? null : site.child(index);
    }
    return site.arg() instanceof UnionArg union && union.field().name().equals(name)
        ? site.child(0)
        : null;
  }

  private static @Nullable Site parameter(Call call, String name) {
    int index = Fields.indexOf(call.syscall().args(), name);
    return index < 0 ? null : new Site(call, null, index, call.args().get(index));
  }

  private static boolean isConditionalField(Site site) {
    return site.arg() instanceof UnionArg union && union.type().isConditionalField();
  }
}
