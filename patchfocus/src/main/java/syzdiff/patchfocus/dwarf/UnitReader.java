package syzdiff.patchfocus.dwarf;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** Reads the entries of one unit in .debug_info, and resolves their indirect values. */
final class UnitReader {
  private static final int UNIT_SKELETON = 4;

  private final Sections sections;
  private final Cursor in;
  private final int start;
  private final int rootPosition;
  private final int end;
  private final int version;
  private final Abbreviations abbreviations;
  private final Entry root = new Entry();
  private final Deque<Entry> spareEntries = new ArrayDeque<>();

  UnitReader(Sections sections, int offset) {
    this.sections = sections;
    in = new Cursor(sections.info(), offset);
    end = in.unitEnd();
    version = (int) in.fixed(2);
    int type = version >= 5 ? in.u8() : 0;
    in.skip(version >= 5 ? 1 : 0); // The address size, which moved in version 5.
    abbreviations = new Abbreviations(new Cursor(sections.abbreviations(), in.fixed(4)));
    in.skip(version < 5 ? 1 : type == UNIT_SKELETON ? 8 : 0);
    start = offset;
    rootPosition = in.position();
    root.read(in, abbreviations.layout(in.uleb()));
  }

  int end() {
    return end;
  }

  Entry root() {
    return root;
  }

  /** The entry of this unit that starts at a place in .debug_info. */
  Entry entryAt(long position) {
    Cursor at = new Cursor(sections.info(), position);
    Entry entry = new Entry();
    entry.read(at, abbreviations.layout(at.uleb()));
    return entry;
  }

  int rootPosition() {
    return rootPosition;
  }

  int tagAt(int position) {
    return abbreviations.layout(new Cursor(sections.info(), position).uleb()).tag();
  }

  /** Receives an entry, whose object is reused for the next. */
  interface Visitor {
    void visit(int position, int tag, Entry entry);
  }

  /** Visits the direct children of the entry at a position, and jumps over theirs. */
  void children(int position, Visitor visitor) {
    Cursor at = new Cursor(sections.info(), position);
    Abbreviations.Layout parent = abbreviations.layout(at.uleb());
    Entry.skip(at, parent);
    Entry entry = spareEntries.isEmpty() ? new Entry() : spareEntries.pop();
    for (int depth = parent.hasChildren() ? 1 : 0; depth > 0 && at.position() < end; ) {
      int own = at.position();
      long code = at.uleb();
      if (code == 0) {
        depth--;
        continue;
      }
      Abbreviations.Layout layout = abbreviations.layout(code);
      entry.read(at, layout);
      if (depth == 1) {
        visitor.visit(own, layout.tag(), entry);
      }
      if (entry.has(Entry.SIBLING)) {
        at.seek(start + entry.value(Entry.SIBLING));
      } else if (layout.hasChildren()) {
        depth++;
      }
    }
    spareEntries.push(entry);
  }

  /** Visits the entries with this tag, at any depth. May be called once. */
  void forEach(int tag, Consumer<Entry> action) {
    Entry entry = new Entry();
    while (in.position() < end) {
      long code = in.uleb();
      if (code != 0) {
        Abbreviations.Layout layout = abbreviations.layout(code);
        if (layout.tag() == tag) {
          entry.read(in, layout);
          action.accept(entry);
        } else {
          Entry.skip(in, layout);
        }
      }
    }
  }

  /** Reads all entries into a tree, and returns the root's children. May be called once. */
  List<Node> tree(Function<Entry, Node.Facts> facts) {
    List<Node> top = new ArrayList<>();
    Deque<List<Node>> open = new ArrayDeque<>(List.of(top));
    Entry entry = new Entry();
    while (in.position() < end && !open.isEmpty()) {
      int offset = in.position();
      long code = in.uleb();
      if (code == 0) {
        open.pop();
        continue;
      }
      Abbreviations.Layout layout = abbreviations.layout(code);
      List<Node> children = layout.hasChildren() ? new ArrayList<>() : List.of();
      if (Node.concernsTypes(layout.tag())) {
        entry.read(in, layout);
        open.element().add(new Node(layout.tag(), offset, facts.apply(entry), children));
      } else {
        Entry.skip(in, layout);
      }
      if (layout.hasChildren()) {
        open.push(children);
      }
    }
    return top;
  }

  /** Where a variable is linked, or 0 if its place is not a plain address. */
  long location(Entry entry) {
    if (entry.form(Node.LOCATION) != Form.EXPRLOC || (int) entry.value(Node.LOCATION) == 0) {
      return 0;
    }
    long block = entry.value(Node.LOCATION);
    Cursor expression = new Cursor(sections.info(), block >>> 32);
    long address =
        switch (expression.u8()) {
          case 0x03 -> expression.fixed(8); // DW_OP_addr
          case 0xa1 -> indexed(expression.uleb()); // DW_OP_addrx
          default -> 0;
        };
    return expression.position() == (block >>> 32) + (int) block ? address : 0;
  }

  String string(Entry entry, int name) {
    long value = entry.value(name);
    return switch (entry.form(name)) {
      case 0 -> "";
      case Form.STRING -> new Cursor(sections.info(), value).string();
      case Form.STRP -> new Cursor(sections.strings(), value).string();
      case Form.LINE_STRP -> new Cursor(sections.lineStrings(), value).string();
      default -> {
        long slot = root.value(Entry.STR_OFFSETS_BASE) + 4 * value;
        long offset = new Cursor(sections.stringOffsets(), slot).fixed(4);
        yield new Cursor(sections.strings(), offset).string();
      }
    };
  }

  List<Range> ranges(Entry entry) {
    if (entry.has(Entry.RANGES)) {
      long offset = entry.value(Entry.RANGES);
      if (entry.form(Entry.RANGES) == Form.RNGLISTX) {
        long base = root.value(Entry.RNGLISTS_BASE);
        offset = base + new Cursor(sections.rangeLists(), base + 4 * offset).fixed(4);
      }
      return version >= 5 ? rangeList(offset) : pairs(offset);
    }
    if (!entry.has(Entry.HIGH_PC)) {
      return List.of();
    }
    long low = address(entry, Entry.LOW_PC);
    int form = entry.form(Entry.HIGH_PC);
    boolean absolute = form == Form.ADDR || Form.isAddressIndex(form);
    return List.of(new Range(low, (absolute ? 0 : low) + address(entry, Entry.HIGH_PC)));
  }

  private long address(Entry entry, int name) {
    return Form.isAddressIndex(entry.form(name)) ? indexed(entry.value(name)) : entry.value(name);
  }

  private long indexed(long index) {
    return new Cursor(sections.addresses(), root.value(Entry.ADDR_BASE) + 8 * index).fixed(8);
  }

  private List<Range> pairs(long offset) {
    List<Range> ranges = new ArrayList<>();
    Cursor list = new Cursor(sections.ranges(), offset);
    long base = address(root, Entry.LOW_PC);
    while (true) {
      long from = list.fixed(8);
      long to = list.fixed(8);
      if (from == 0 && to == 0) {
        return ranges;
      } else if (from == -1) {
        base = to;
      } else {
        ranges.add(new Range(base + from, base + to));
      }
    }
  }

  /** DWARF 5, section 7.25. */
  private List<Range> rangeList(long offset) {
    List<Range> ranges = new ArrayList<>();
    Cursor list = new Cursor(sections.rangeLists(), offset);
    long base = address(root, Entry.LOW_PC);
    for (int kind = list.u8(); kind != 0; kind = list.u8()) {
      switch (kind) {
        case 1 -> base = indexed(list.uleb());
        case 2 -> ranges.add(new Range(indexed(list.uleb()), indexed(list.uleb())));
        case 3 -> ranges.add(sized(indexed(list.uleb()), list.uleb()));
        case 4 -> ranges.add(new Range(base + list.uleb(), base + list.uleb()));
        case 5 -> base = list.fixed(8);
        case 6 -> ranges.add(new Range(list.fixed(8), list.fixed(8)));
        case 7 -> ranges.add(sized(list.fixed(8), list.uleb()));
        default -> throw new IllegalArgumentException("unknown range entry " + kind);
      }
    }
    return ranges;
  }

  private static Range sized(long start, long length) {
    return new Range(start, start + length);
  }
}
