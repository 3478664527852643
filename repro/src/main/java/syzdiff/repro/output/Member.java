package syzdiff.repro.output;

import java.util.List;
import syzdiff.repro.output.DataField.Meaning;

/** A member of one of the kernel's structures, or a netlink attribute, which has no fixed size. */
record Member(String name, Meaning meaning, int size) {
  /**
   * From {@code name:size}, after a {@code ~} if it is volatile, or a {@code ?} if it is inexact.
   */
  static Member parse(String word) {
    Meaning meaning =
        switch (word.charAt(0)) {
          case '~' -> Meaning.VOLATILE;
          case '?' -> Meaning.UNKNOWN;
          default -> Meaning.EXACT;
        };
    String[] parts = word.substring(meaning == Meaning.EXACT ? 0 : 1).split(":");
    return new Member(parts[0], meaning, parts.length > 1 ? Integer.parseInt(parts[1]) : 0);
  }

  /** Adds a field for each member, and returns the size of them all. */
  static int addAll(List<Member> members, Slice bytes, String prefix, List<DataField> fields) {
    int offset = 0;
    for (Member member : members) {
      bytes.part(offset, member.size()).addTo(fields, prefix + member.name(), member.meaning());
      offset += member.size();
    }
    return offset;
  }
}
