package syzdiff.repro.output;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import syzdiff.repro.output.DataField.Meaning;

/**
 * The fields of netlink messages. An attribute is named by its path of types and not by its offset,
 * so one that a patch adds shifts no other.
 */
final class NetlinkFields {
  /** Between the name of a message's kind and the name of its field. */
  static final String SEPARATOR = " ";

  private static final int NETLINK_ROUTE = 0;
  private static final int NETLINK_GENERIC = 16;
  private static final int NLMSG_ERROR = 2;
  private static final int NLMSG_MIN_TYPE = 16;
  private static final int GENL_ID_CTRL = 16;
  private static final int HEADER = 16;
  private static final int TYPE_MASK = 0x3fff;
  private static final int NLA_F_NESTED = 0x8000;
  private static final int MAX_DEPTH = 8;

  /** Longer replies may have been cut where a buffer ended. */
  private static final int MAX_WHOLE_REPLY = 2048;

  private record Tlv(int type, boolean nested, Slice value, Slice padding) {}

  private NetlinkFields() {}

  static void add(Slice bytes, long protocol, List<DataField> fields) {
    int at = 0;
    int messages = 0;
    for (long size; (size = bytes.part(at, 4).number()) >= HEADER && size <= bytes.size() - at; ) {
      addMessage(bytes.part(at, size), protocol, fields);
      at += aligned((int) size);
      messages++;
    }
    if (at < MAX_WHOLE_REPLY && bytes.from(at).number() == 0) {
      fields.add(DataField.number("messages", Meaning.EXACT, 0, messages));
    }
  }

  private static void addMessage(Slice message, long protocol, List<DataField> fields) {
    int type = (int) message.part(4, 2).number();
    Slice body = message.from(HEADER);
    if (type < NLMSG_MIN_TYPE) {
      // The rest is the request again, and words for people.
      int error = (int) body.part(0, 4).number();
      String name = type == NLMSG_ERROR ? "NLMSG_ERROR" : "NLMSG_DONE";
      fields.add(DataField.number(name + SEPARATOR + "error", Meaning.NETLINK_ERROR, 0, error));
      return;
    }
    Optional<Structures.RouteMessage> known =
        protocol == NETLINK_ROUTE ? Structures.routeMessage(type) : Optional.empty();
    if (known.isPresent()) {
      String prefix = known.get().name() + SEPARATOR;
      Slice rest = body.from(Member.addAll(known.get().header(), body, prefix, fields));
      addAttributes(attributes(rest), prefix, known.get().attributes(), Meaning.UNKNOWN, 0, fields);
      return;
    }
    // Generic families are numbered in the order in which they register, which the controller
    // tells.
    boolean generic = protocol == NETLINK_GENERIC;
    Meaning meaning = generic && type == GENL_ID_CTRL ? Meaning.VOLATILE : Meaning.UNKNOWN;
    String prefix = (generic ? "command-" + body.part(0, 1).number() : "type-" + type) + SEPARATOR;
    int header = Slice.WORD;
    while (header < body.size() && !startsAttributes(body.from(header))) {
      header += Slice.WORD;
    }
    body.part(0, header).addWords(fields, prefix + "header", meaning, 0);
    addAttributes(attributes(body.from(header)), prefix, List.of(), meaning, 0, fields);
  }

  private static void addAttributes(
      List<Tlv> attributes,
      String prefix,
      List<Member> names,
      Meaning outer,
      int depth,
      List<DataField> fields) {
    for (Tlv attribute : attributes) {
      Member member =
          attribute.type() >= 1 && attribute.type() <= names.size()
              ? names.get(attribute.type() - 1)
              : new Member((depth == 0 ? "attribute-" : "") + attribute.type(), outer, 0);
      String name = prefix + member.name();
      Slice value = attribute.value();
      // Older families do not flag their nests.
      if (depth < MAX_DEPTH
          && (attribute.nested() || (value.size() >= 2 * Slice.WORD && startsAttributes(value)))) {
        Meaning inner = member.meaning() == Meaning.VOLATILE ? Meaning.VOLATILE : Meaning.UNKNOWN;
        addAttributes(attributes(value), name + "/", List.of(), inner, depth + 1, fields);
      } else if (value.size() == 0) {
        // The kernel aligns 64-bit values with empty attributes, so that one is there by chance.
        fields.add(DataField.number(name, Meaning.VOLATILE, 0, 1));
      } else {
        value.addTo(fields, name, member.meaning());
      }
      attribute.padding().addTo(fields, name + " padding", Meaning.VOLATILE);
    }
  }

  /** A small number looks like an attribute of type 0. */
  private static boolean startsAttributes(Slice bytes) {
    List<Tlv> attributes = attributes(bytes);
    return !attributes.isEmpty() && attributes.getFirst().type() != 0;
  }

  /** Empty unless attributes fill all the bytes. */
  private static List<Tlv> attributes(Slice bytes) {
    List<Tlv> attributes = new ArrayList<>();
    for (int at = 0; at < bytes.size(); ) {
      int size = (int) bytes.part(at, 2).number();
      int type = (int) bytes.part(at + 2, 2).number();
      if (size < Slice.WORD || size > bytes.size() - at) {
        return List.of();
      }
      attributes.add(
          new Tlv(
              type & TYPE_MASK,
              (type & NLA_F_NESTED) != 0,
              bytes.part(at + Slice.WORD, size - Slice.WORD),
              bytes.part(at + size, aligned(size) - size)));
      at += aligned(size);
    }
    return attributes;
  }

  private static int aligned(int size) {
    return Math.ceilDiv(size, Slice.WORD) * Slice.WORD;
  }
}
