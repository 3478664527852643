package syzdiff.prog.types;

import java.util.List;

/** Look-ups by name. */
public final class Fields {
  private Fields() {}

  /** The index of the named field, or -1. */
  public static int indexOf(List<Field> fields, String name) {
    for (int i = 0; i < fields.size(); i++) {
      if (fields.get(i).name().equals(name)) {
        return i;
      }
    }
    return -1;
  }

  /** Whether the type has this name, or is an instance of the template that has. */
  public static boolean isNamed(Type type, String name) {
    String full = type.name();
    return full.startsWith(name)
        && (full.length() == name.length() || full.charAt(name.length()) == '[');
  }
}
