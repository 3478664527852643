package syzdiff.describe.netlink.message;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import syzdiff.describe.netlink.message.Attribute.Shape;
import syzdiff.describe.netlink.message.StructLayout.Slot;
import syzdiff.patchfocus.dwarf.CType;
import syzdiff.prog.api.Internal;
import syzdiff.prog.types.FlagsType;
import syzdiff.prog.types.IntFormat;

/** Writes the accepted forms of messages as syzlang types. Equal types are declared once. */
@Internal
public final class MessageTypes {
  public static final int AF_INET = 2;
  public static final int AF_INET6 = 10;

  /** Starts the name of every inferred type. */
  public static final String INFERRED = "inl_auto_";

  /** Starts the name of a set of values that refer to objects, of which the first exists. */
  public static final String REFERENCES = "inl_refs_";

  /** Starts the name of each option in the union of a message's forms. */
  public static final String FORM = "form";

  private static final int MAC_BYTES = 6;
  private static final int MAX_OPTIONAL = 4;

  private final Roles roles;
  private final Map<String, String> namesByBody = new HashMap<>();
  private final Set<String> names = new HashSet<>();
  private final StringBuilder text = new StringBuilder();

  /** Takes the text of the table of roles. */
  public MessageTypes(String roleTable) {
    roles = new Roles(roleTable);
  }

  /** All declarations so far. */
  public String text() {
    return text.toString();
  }

  /**
   * Declares the header and attributes that a reading has found, and returns their type. A reading
   * serves once.
   *
   * @param family the address family for its addresses and headers
   */
  public String declare(String name, HandlerReading reading, int family, int mostForms) {
    Attribute root = reading.root();
    MessageSpace space = new MessageSpace(root, reading.trail().refusals, roles, family);
    List<String> forms =
        new FormFinder(root, space, reading.trail())
            .find(mostForms).stream().map(form -> payload(name, form, space)).distinct().toList();
    if (forms.size() == 1) {
      return forms.getFirst();
    }
    Map<String, String> options = new LinkedHashMap<>();
    forms.forEach(form -> options.put(FORM + options.size(), form));
    return union(name + "_forms", options);
  }

  private String payload(String name, MessageForm form, MessageSpace space) {
    Attribute attribute = form.attribute();
    if (!attribute.role.type().isEmpty()) {
      return attribute.role.type();
    }
    Map<String, String> fields = new LinkedHashMap<>();
    space.layout(attribute).ifPresent(layout -> addMembers(fields, name, layout, form));
    for (MessageForm child : form.required()) {
      fields.put(unique(fields, fieldName(child)), attribute(name, child, space));
    }
    Map<String, String> options = new LinkedHashMap<>();
    for (MessageForm child : form.optional()) {
      options.put(unique(options, fieldName(child)), attribute(name, child, space));
    }
    if (!options.isEmpty()) {
      // Most handlers check the lack of their only attribute, so that case must be common.
      String any = union(name + "_option", options);
      fields.put(
          "more",
          options.size() == 1 && !form.optional().getFirst().attribute().repeated
              ? "optional[" + any + "]"
              : "array[%s, 0:%d]".formatted(any, MAX_OPTIONAL));
    }
    if (!fields.isEmpty()) {
      return declaration(INFERRED + name, members("{", fields, "} [packed]"));
    }
    return switch (attribute.shape) {
      case NUMBER -> number(name, attribute.number(0, Integer.BYTES), form);
      case TEXT -> "string[inl_words]";
      case BYTES -> bytes(name, form);
      case FLAG, NEST, REJECTED, UNKNOWN -> "void";
    };
  }

  private String attribute(String parentName, MessageForm form, MessageSpace space) {
    Attribute attribute = form.attribute();
    String name = attribute.name.isEmpty() ? parentName + "_item" : fieldName(form);
    String type = payload(name, form, space);
    boolean nest =
        type.startsWith("inl_nested_")
            || (attribute.shape == Shape.NEST && attribute.struct == null);
    if (attribute.repeated && attribute.name.isEmpty() && !nest) {
      return "inl_item[%s]".formatted(type);
    }
    return "%s[%d, %s]".formatted(nest ? "inl_nest" : "inl_attr", attribute.number, type);
  }

  private static String fieldName(MessageForm form) {
    Attribute attribute = form.attribute();
    return attribute.name.isEmpty()
        ? "item" + attribute.number
        : attribute.name.toLowerCase(Locale.ROOT);
  }

  private static String unique(Map<String, String> fields, String name) {
    return fields.containsKey(name) || name.equals("parent") ? unique(fields, name + "_") : name;
  }

  private void addMembers(
      Map<String, String> fields, String name, StructLayout layout, MessageForm form) {
    long end = 0;
    for (Slot slot : layout.slots()) {
      pad(fields, end, slot.offset());
      fields.put(unique(fields, slot.name()), member(name + "_" + slot.name(), slot, form));
      end = slot.offset() + slot.size();
    }
    boolean header = form.attribute().shape == Shape.NEST;
    pad(fields, end, header ? Math.ceilDiv(layout.size(), 4) * 4 : layout.size());
  }

  private static void pad(Map<String, String> fields, long from, long to) {
    if (from < to) {
      fields.put("zeros_at_" + from, "array[const[0, int8], %d]".formatted(to - from));
    }
  }

  private String member(String name, Slot slot, MessageForm form) {
    if (!slot.role().type().isEmpty()) {
      return slot.role().type();
    }
    Leaf leaf = form.attribute().number(slot.offset(), 1);
    if (slot.type() instanceof CType.Array(CType.Int element, long count)) {
      return element.name().equals("char") && slot.size() >= Integer.BYTES
          ? "string[inl_words, %d]".formatted(slot.size())
          : numbers(name, leaf, slot.size(), form);
    }
    return leaf.bytes == slot.size()
        ? number(name, leaf, form)
        : numbers(name, leaf, slot.size(), form);
  }

  private String bytes(String name, MessageForm form) {
    List<Long> sizes = form.valuesOf(form.attribute().size);
    long size = sizes.getFirst();
    Leaf first = form.attribute().numbers.get(0L);
    if (size == 0) {
      return "void";
    } else if (first != null && size % first.bytes == 0) {
      return numbers(name, first, size, form);
    } else if (size == MAC_BYTES) {
      return "inl_mac";
    }
    boolean free = sizes.size() == form.attribute().size.candidates.size() && size <= Integer.BYTES;
    return free && sizes.contains(16L) ? "array[int8, 1:16]" : "array[int8, %d]".formatted(size);
  }

  /** What the handler asks of an array's first element, it mostly asks of all. */
  private String numbers(String name, Leaf first, long size, MessageForm form) {
    if (size % first.bytes != 0) {
      return "array[int8, %d]".formatted(size);
    }
    return first.bytes == 1 && size == MAC_BYTES
        ? "inl_mac"
        : "array[%s, %d]".formatted(number(name, first, form), size / first.bytes);
  }

  private String number(String name, Leaf leaf, MessageForm form) {
    String base = "int" + Byte.SIZE * leaf.bytes + (leaf.bigEndian && leaf.bytes > 1 ? "be" : "");
    List<Long> values = form.valuesOf(leaf);
    long low = values.stream().min(Long::compare).orElseThrow();
    long high = values.stream().max(Long::compare).orElseThrow();
    boolean free =
        values.size() == leaf.candidates.size() && leaf.named.isEmpty() && leaf.mask == -1;
    if (free && leaf.role.values().isEmpty()) {
      boolean bounded = leaf.min > 0 || leaf.max < Long.MAX_VALUE;
      return bounded ? "%s[%d:%d]".formatted(base, low, high) : base;
    } else if (values.size() == 1) {
      return leaf.role.exclusive() && leaf.candidates.size() == 1
          ? "const[%d, %s]".formatted(low, base)
          : "%s[%d:%d]".formatted(base, low, high);
    }
    String prefix = leaf.role.exclusive() ? REFERENCES : INFERRED;
    List<FlagsType.Flag> flags =
        values.stream().map(value -> new FlagsType.Flag("", value)).toList();
    if (leaf.hasBits || !new FlagsType(name, IntFormat.INT64, flags).isBitmask()) {
      String list = values.stream().map(String::valueOf).collect(Collectors.joining(", "));
      return "flags[%s, %s]"
          .formatted(declaration(prefix + name, n -> n + " = " + list + "\n"), base);
    }
    // As flags, these would be taken for bits and combined.
    Map<String, String> options = new LinkedHashMap<>();
    values.forEach(v -> options.put("value" + options.size(), "%s[%d:%d]".formatted(base, v, v)));
    return declaration(prefix + name, members("[", options, "]"));
  }

  private String union(String name, Map<String, String> options) {
    return declaration(INFERRED + name, members("[", options, "] [varlen]"));
  }

  /** The text of a struct or union, given its name. */
  public static UnaryOperator<String> members(
      String open, Map<String, String> members, String close) {
    int width = members.keySet().stream().mapToInt(String::length).max().orElse(0);
    List<String> lines = new ArrayList<>();
    members.forEach((name, type) ->
        lines.add("\t" + name + " ".repeat(width + 2 - name.length()) + type + "\n"));
    return name -> name + " " + open + "\n" + String.join("", lines) + close + "\n";
  }

  private String declaration(String wanted, UnaryOperator<String> body) {
    return namesByBody.computeIfAbsent(
        body.apply(wanted.startsWith(REFERENCES) ? REFERENCES : ""),
        key -> {
          String name = wanted;
          for (int i = 2; !names.add(name); i++) {
            name = wanted + "_" + i;
          }
          text.append('\n').append(body.apply(name));
          return name;
        });
  }
}
