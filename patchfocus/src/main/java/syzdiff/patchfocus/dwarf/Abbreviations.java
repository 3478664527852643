package syzdiff.patchfocus.dwarf;

import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongArrayList;

/** A unit's table of entry layouts, read only as far as it is needed. */
final class Abbreviations {
  /** {@code attributes} holds a name, a form and an implicit value for each attribute. */
  record Layout(int tag, boolean hasChildren, long[] attributes) {}

  private final Cursor in;
  private final Long2ObjectMap<Layout> layouts = new Long2ObjectOpenHashMap<>();

  Abbreviations(Cursor in) {
    this.in = in;
  }

  Layout layout(long code) {
    Layout layout = layouts.get(code);
    while (layout == null) {
      long next = in.uleb();
      if (next == 0) {
        throw new IllegalArgumentException("unknown abbreviation " + code);
      }
      layouts.put(next, readLayout());
      layout = layouts.get(code);
    }
    return layout;
  }

  private Layout readLayout() {
    int tag = (int) in.uleb();
    boolean hasChildren = in.u8() != 0;
    LongArrayList attributes = new LongArrayList();
    for (long name = in.uleb(), form = in.uleb(); name != 0; name = in.uleb(), form = in.uleb()) {
      attributes.add(name);
      attributes.add(form);
      attributes.add(form == Form.IMPLICIT_CONST ? in.sleb() : 0);
    }
    return new Layout(tag, hasChildren, attributes.toLongArray());
  }
}
