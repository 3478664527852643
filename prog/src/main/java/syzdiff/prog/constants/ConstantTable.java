package syzdiff.prog.constants;

import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;

/**
 * The constants of a folder of descriptions.
 *
 * @param undefined the names to which no file's headers give a value
 * @param reasons for those of them that did not compile, the compiler's error
 */
public record ConstantTable(
    SortedMap<String, Long> values,
    SortedSet<String> undefined,
    SortedMap<String, String> reasons) {
  public ConstantTable(SortedMap<String, Long> values, SortedSet<String> undefined) {
    this(values, undefined, new TreeMap<>());
  }

  /** The table as the contents of a .const file. */
  public String text() {
    SortedMap<String, String> entries = new TreeMap<>();
    undefined.forEach(name -> entries.put(name, "???"));
    values.forEach((name, value) -> entries.put(name, Long.toUnsignedString(value)));
    StringBuilder text = new StringBuilder("# Written by syz-diff extract-constants.\n");
    text.append("arches = amd64\n");
    entries.forEach((name, value) -> text.append(name).append(" = ").append(value).append('\n'));
    return text.toString();
  }
}
