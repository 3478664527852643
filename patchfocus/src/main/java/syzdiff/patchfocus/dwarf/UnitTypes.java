package syzdiff.patchfocus.dwarf;

import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import syzdiff.prog.api.Internal;

/** The types, variables and functions that one compilation unit knows. Not thread-safe. */
@Internal
public final class UnitTypes {
  private static final int ENCODING_SIGNED = 5;
  private static final int ENCODING_SIGNED_CHAR = 6;

  /** A global or static variable that the unit defines, perhaps inside a function. */
  public record Variable(String name, long address, CType type) {}

  /**
   * A function that the unit defines, also one that is always inlined.
   *
   * @param parameters by name, in order
   * @param locals by name, from all its blocks; the first of a name counts
   */
  public record Definition(
      String name, CType result, Map<String, CType> parameters, Map<String, CType> locals) {}

  private final Unit unit;
  private final Int2ObjectMap<Node> nodes = new Int2ObjectOpenHashMap<>();
  private final Int2ObjectMap<CType> types = new Int2ObjectOpenHashMap<>();
  private final Map<String, Node> tagged = new HashMap<>();
  private final Map<String, Node> typedefs = new HashMap<>();
  private final Map<String, Node> functions = new HashMap<>();
  private final Map<String, Node> enumerations = new HashMap<>();
  private final Map<String, Long> constants = new HashMap<>();
  private final List<Node> variables = new ArrayList<>();

  UnitTypes(Unit unit, UnitReader reader) {
    this.unit = unit;
    reader.tree(entry -> Node.Facts.of(entry, reader, unit.infoOffset())).forEach(this::index);
  }

  public Unit unit() {
    return unit;
  }

  /** A struct or union by its tag, if the unit has its members. */
  public Optional<CType.Struct> struct(String tag) {
    return tagged(tag).filter(CType.Struct.class::isInstance).map(CType.Struct.class::cast);
  }

  /** A struct, union or enum by its tag. */
  public Optional<CType> tagged(String tag) {
    return Optional.ofNullable(tagged.get(tag)).map(node -> type(node.offset()));
  }

  /** A typedef, or a base type as the compiler spells it. */
  public Optional<CType> typedef(String name) {
    return Optional.ofNullable(typedefs.get(name)).map(node -> type(node.offset()));
  }

  /** The constants of all enums that the unit uses, anonymous ones too. */
  public Map<String, Long> constants() {
    return Collections.unmodifiableMap(constants);
  }

  /** The enum that has this constant. */
  public Optional<CType.Enumeration> enumerationOf(String constant) {
    return Optional.ofNullable(enumerations.get(constant))
        .map(node -> (CType.Enumeration) type(node.offset()));
  }

  public List<Variable> variables() {
    return variables.stream().map(this::variable).toList();
  }

  public Optional<Variable> variable(String name) {
    return variables.stream()
        .filter(node -> origin(node).name().equals(name))
        .findFirst()
        .map(this::variable);
  }

  public Optional<Variable> variableAt(long address) {
    return variables.stream()
        .filter(node -> node.facts().value() == address)
        .findFirst()
        .map(this::variable);
  }

  public Optional<Definition> function(String name) {
    Node node = functions.get(name);
    if (node == null) {
      return Optional.empty();
    }
    Map<String, CType> parameters = new LinkedHashMap<>();
    Map<String, CType> locals = new LinkedHashMap<>();
    collect(node, Node.PARAMETER, parameters);
    collect(node, Node.VARIABLE, locals);
    return Optional.of(new Definition(name, type(node.facts().type()), parameters, locals));
  }

  private void collect(Node scope, int tag, Map<String, CType> found) {
    for (Node child : scope.children()) {
      if (child.tag() == tag) {
        found.putIfAbsent(child.name(), type(child.facts().type()));
      }
    }
    scope.children().stream()
        .filter(child -> child.tag() == Node.BLOCK)
        .forEach(block -> collect(block, tag, found));
  }

  private void index(Node node) {
    nodes.put(node.offset(), node);
    boolean defined = !node.name().isEmpty() && !node.facts().declaration();
    switch (node.tag()) {
      case Node.STRUCT, Node.UNION -> {
        if (defined) {
          tagged.putIfAbsent(node.name(), node);
        }
        node.children().stream().filter(child -> child.tag() != Node.MEMBER).forEach(this::index);
        return;
      }
      case Node.ENUMERATION -> {
        if (defined) {
          tagged.putIfAbsent(node.name(), node);
        }
        for (Node constant : node.children()) {
          constants.put(constant.name(), constant.facts().value());
          enumerations.put(constant.name(), node);
        }
        return;
      }
      case Node.TYPEDEF, Node.BASE -> typedefs.putIfAbsent(node.name(), node);
      case Node.SUBPROGRAM -> {
        if (defined) {
          functions.putIfAbsent(node.name(), node);
        }
      }
      case Node.VARIABLE -> {
        // The value of a constant that was optimised away is no address: those are far from zero.
        if (Math.abs(node.facts().value()) >= 1 << 20) {
          variables.add(node);
        }
      }
      default -> {}
    }
    node.children().forEach(this::index);
  }

  private Node origin(Node node) {
    return nodes.getOrDefault(node.facts().origin(), node);
  }

  private Variable variable(Node node) {
    // A definition repeats the type only where it completes that of its declaration.
    int type = node.facts().type() != 0 ? node.facts().type() : origin(node).facts().type();
    return new Variable(origin(node).name(), node.facts().value(), type(type));
  }

  private CType type(int offset) {
    CType type = types.get(offset);
    if (type == null) {
      Node node = nodes.get(offset);
      type = node == null ? new CType.Opaque() : decode(node);
      types.put(offset, type);
    }
    return type;
  }

  private CType decode(Node node) {
    Node.Facts facts = node.facts();
    return switch (node.tag()) {
      case Node.BASE ->
          new CType.Int(
              node.name(),
              facts.size(),
              facts.value() == ENCODING_SIGNED || facts.value() == ENCODING_SIGNED_CHAR,
              false);
      case Node.POINTER -> new CType.Pointer(type(facts.type()));
      case Node.TYPEDEF -> renamed(node.name(), type(facts.type()));
      case Node.STRUCT, Node.UNION ->
          new CType.Struct(
              node.name(), facts.size(), node.tag() == Node.UNION, () -> members(node));
      case Node.ENUMERATION -> {
        Map<String, Long> values = new LinkedHashMap<>();
        node.children().forEach(child -> values.put(child.name(), child.facts().value()));
        yield new CType.Enumeration(node.name(), facts.size(), Collections.unmodifiableMap(values));
      }
      case Node.ARRAY -> {
        CType type = type(facts.type());
        for (Node dimension : node.children().reversed()) {
          if (dimension.tag() == Node.SUBRANGE) {
            type = new CType.Array(type, dimension.facts().value());
          }
        }
        yield type;
      }
      case Node.SUBROUTINE_TYPE ->
          new CType.Signature(
              type(facts.type()),
              node.children().stream()
                  .filter(child -> child.tag() == Node.PARAMETER)
                  .map(child -> type(child.facts().type()))
                  .toList());
      default -> type(facts.type()); // A qualifier.
    };
  }

  private static CType renamed(String name, CType type) {
    return switch (type) {
      case CType.Int number ->
          new CType.Int(
              name, number.size(), number.signed(), number.bigEndian() || name.startsWith("__be"));
      case CType.Struct struct when struct.name().isEmpty() ->
          new CType.Struct(name, struct.size(), struct.isUnion(), struct::members);
      default -> type;
    };
  }

  private List<CType.Member> members(Node struct) {
    return struct.children().stream()
        .filter(child -> child.tag() == Node.MEMBER)
        .map(Node::facts)
        .map(facts ->
            new CType.Member(facts.name(), type(facts.type()), facts.value(), facts.bits()))
        .toList();
  }
}
