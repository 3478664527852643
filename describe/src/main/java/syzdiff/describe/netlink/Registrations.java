package syzdiff.describe.netlink;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import syzdiff.describe.kernel.PatchedKernel;
import syzdiff.describe.kernel.StaticValue;
import syzdiff.describe.netlink.Registration.OpsTable;
import syzdiff.describe.netlink.Registration.RouteHandler;
import syzdiff.describe.netlink.Registration.Tag;
import syzdiff.patchfocus.binary.Symbol;
import syzdiff.patchfocus.dwarf.CType;
import syzdiff.patchfocus.dwarf.Unit;
import syzdiff.patchfocus.dwarf.UnitTypes;

/** Finds what the kernel's files register. A file's text tells if its types are worth decoding. */
final class Registrations {
  /** The arguments of rtnl_register, or an element of a table for rtnl_register_many. */
  private static final Pattern BY_POSITION =
      Pattern.compile("\\b((?:[AP]F|RTNL_FAMILY)_\\w+),\\s*(RTM_\\w+),\\s*(\\w+),\\s*(\\w+)");

  private static final Pattern BY_NAME = Pattern.compile("\\{[^{}]*\\.msgtype\\s*=[^{}]*}");

  private final PatchedKernel kernel;
  private final Map<String, String> texts = new HashMap<>();
  private final List<String> paths;
  private final Map<String, List<Registration>> byPath = new HashMap<>();

  Registrations(PatchedKernel kernel) {
    this.kernel = kernel;
    paths = kernel.binary().debugInfo().units().stream().map(Unit::path).sorted().toList();
  }

  /** The compiled files whose paths match. */
  List<String> paths(String pattern) {
    return paths.stream().filter(Pattern.compile(pattern).asMatchPredicate()).toList();
  }

  Optional<String> pathOf(Symbol function) {
    return kernel.binary().debugInfo().unitAt(function.address()).map(Unit::path);
  }

  List<OpsTable> tables(Tag tag, String pathPattern) {
    return paths(pathPattern).stream()
        .filter(path -> mayDefine(path, tag))
        .flatMap(path -> tables(in(path), tag).stream())
        .toList();
  }

  static List<OpsTable> tables(List<Registration> all, Tag tag) {
    return all.stream()
        .flatMap(each ->
            each instanceof OpsTable table && table.tag() == tag
                ? Stream.of(table)
                : Stream.empty())
        .toList();
  }

  List<Registration> in(String path) {
    return byPath.computeIfAbsent(path, this::find);
  }

  private String text(String path) {
    return texts.computeIfAbsent(path, kernel.source()::text);
  }

  private boolean mayDefine(String path, Tag tag) {
    String text = text(path);
    String type = "struct " + tag.struct;
    for (int at = text.indexOf(type); at >= 0; at = text.indexOf(type, at + 1)) {
      int end = at;
      while (end < text.length() && "=;*({".indexOf(text.charAt(end)) < 0) {
        end++;
      }
      if (text.startsWith("=", end) || text.startsWith("{", end)) {
        return true;
      }
    }
    return false;
  }

  private List<Registration> find(String path) {
    boolean routes = text(path).contains("rtnl_register");
    List<Tag> tags = Stream.of(Tag.values()).filter(tag -> mayDefine(path, tag)).toList();
    UnitTypes unit = tags.isEmpty() && !routes ? null : kernel.types().ofFile(path).orElse(null);
    if (unit == null) {
      return List.of();
    }
    List<Registration> found = new ArrayList<>();
    for (UnitTypes.Variable variable : unit.variables()) {
      StaticValue value = kernel.value(variable);
      String struct = (value.type() instanceof CType.Array ? value.at(0) : value).structName();
      for (Tag tag : tags) {
        if (tag.struct.equals(struct)) {
          found.add(new OpsTable(tag, variable.name(), value, unit, handlers(value, 2).toList()));
        }
      }
    }
    if (routes) {
      addRouteHandlers(unit, text(path), found);
    }
    return found;
  }

  private void addRouteHandlers(UnitTypes unit, String text, List<Registration> found) {
    for (Matcher m = BY_POSITION.matcher(text); m.find(); ) {
      found.add(
          new RouteHandler(
              m.group(1), m.group(2), function(m.group(3)), function(m.group(4)), unit));
    }
    for (Matcher m = BY_NAME.matcher(text); text.contains(".msgtype") && m.find(); ) {
      String entry = m.group();
      found.add(
          new RouteHandler(
              member(entry, "protocol"),
              member(entry, "msgtype"),
              function(member(entry, "doit")),
              function(member(entry, "dumpit")),
              unit));
    }
    found.removeIf(each -> each instanceof RouteHandler && each.handlers().isEmpty());
  }

  private static String member(String initialiser, String name) {
    Matcher value = Pattern.compile("\\." + name + "\\s*=\\s*(\\w+)").matcher(initialiser);
    return value.find() ? value.group(1) : "0";
  }

  private Optional<Symbol> function(String name) {
    return kernel.binary().symbols().named(name).filter(Symbol::function);
  }

  /** The functions in a table, and in the constant tables that it leads to. */
  static Stream<Symbol> handlers(StaticValue value, int depth) {
    if (value.type() instanceof CType.Array(CType.Struct element, long count)) {
      return value.elements().stream().flatMap(each -> handlers(each, depth));
    } else if (value.type() instanceof CType.Struct struct) {
      return struct.namedMembers().stream().flatMap(member -> handlers(value.field(member), depth));
    }
    Optional<Symbol> target = value.symbol();
    if (target.isEmpty() || target.get().function()) {
      return target.stream();
    }
    boolean operations = depth > 1 && value.target().structName().matches(".*(_ops|_callback)");
    return operations
        ? value.elements().stream().flatMap(each -> handlers(each, depth - 1))
        : Stream.empty();
  }
}
