package syzdiff.describe.netlink.message;

import java.util.List;

/**
 * What is known by hand about an attribute, or about a member of a struct.
 *
 * @param type a hand-written type that stands in for what was inferred, or empty
 * @param values the values to try first
 * @param exclusive whether no others make sense, as for the index of a device
 */
record Role(Presence presence, String type, List<Long> values, boolean exclusive) {
  enum Presence {
    FREE,
    /** Checked in a way that cannot be followed. */
    ALWAYS,
    /** Needed for the object to do anything, though a message without it may be accepted. */
    USUALLY,
    NEVER
  }

  static final Role NONE = ofType("");

  static Role ofType(String type) {
    return new Role(Presence.FREE, type, List.of(), false);
  }
}
