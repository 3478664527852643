package syzdiff.prog.syzlang;

/** Takes attributes apart. Those of calls, fields, structs and unions all look alike. */
final class Attributes {
  private Attributes() {}

  static String name(Term attribute) {
    if (attribute instanceof Term.Name name) {
      return name.name();
    }
    throw new Mistake(attribute.at(), "expected an attribute but found " + attribute.spelling());
  }

  static Term value(Term attribute) {
    if (attribute instanceof Term.Name name && name.options().size() == 1) {
      return name.options().getFirst();
    }
    throw new Mistake(attribute.at(), name(attribute) + " takes one value in square brackets");
  }

  /** Syzlang gains attributes often, and a newer checkout should still be of use. */
  static void warnUnknown(Term attribute, String owner, Diagnostics diagnostics) {
    diagnostics.warn(
        attribute.at(), "unknown " + owner + " attribute " + name(attribute) + " is ignored");
  }
}
