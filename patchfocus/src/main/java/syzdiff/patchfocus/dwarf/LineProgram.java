package syzdiff.patchfocus.dwarf;

import java.util.ArrayList;
import java.util.List;

/**
 * The header and the byte code of one unit's line table: DWARF 5, section 6.2, and DWARF 2 to 4.
 */
final class LineProgram {
  /** Receives the rows in order. {@code end} equals {@code start} for a row with no code. */
  interface Rows {
    void row(long start, long end, int file, int line, boolean statement);
  }

  /** A file or folder of the header, whose name is read only on demand. */
  private record Name(int form, long value, int folder) {}

  private static final int CONTENT_PATH = 1;
  private static final int CONTENT_FOLDER = 2;

  private final Sections sections;
  private final int start;
  private final int end;
  private final boolean statementByDefault;
  private final int lineBase;
  private final int lineRange;
  private final int[] operandCounts;
  private final List<Name> folders = new ArrayList<>();
  private final List<Name> files = new ArrayList<>();

  LineProgram(Sections sections, int offset) {
    this.sections = sections;
    Cursor in = new Cursor(sections.lines(), offset);
    end = in.unitEnd();
    int version = (int) in.fixed(2);
    in.skip(version >= 5 ? 2 : 0); // The sizes of an address and a segment.
    start = Math.toIntExact(in.fixed(4) + in.position());
    in.skip(version >= 4 ? 2 : 1); // Instruction sizes, which are 1 on x86.
    statementByDefault = in.u8() != 0;
    lineBase = (byte) in.u8();
    lineRange = in.u8();
    operandCounts = new int[in.u8()];
    for (int i = 1; i < operandCounts.length; i++) {
      operandCounts[i] = in.u8();
    }
    if (version >= 5) {
      readNames(in, folders);
      readNames(in, files);
    } else {
      readOldNames(in, folders, false);
      readOldNames(in, files, true);
    }
  }

  int fileCount() {
    return files.size();
  }

  /** The name of a file as the header has it, which may lack its folder. */
  String fileName(int file) {
    return text(files.get(file));
  }

  /** Absolute, or relative to where the compiler ran. */
  String filePath(int file) {
    String name = fileName(file);
    String folder = text(folders.get(files.get(file).folder()));
    return name.startsWith("/") || folder.isEmpty() ? name : folder + "/" + name;
  }

  void run(Rows rows) {
    Cursor in = new Cursor(sections.lines(), start);
    while (in.position() < end) {
      runSequence(in, rows);
    }
  }

  private void runSequence(Cursor in, Rows rows) {
    long address = 0;
    int file = 1;
    int line = 1;
    boolean statement = statementByDefault;
    // A row ends where the next one starts, so each is held back until then.
    long heldAddress = 0;
    int heldFile = -1;
    int heldLine = 0;
    boolean heldStatement = false;
    for (boolean last = false; !last && in.position() < end; ) {
      int opcode = in.u8();
      boolean emit = opcode == 1 || opcode >= operandCounts.length;
      if (opcode >= operandCounts.length) {
        address += (opcode - operandCounts.length) / lineRange;
        line += lineBase + (opcode - operandCounts.length) % lineRange;
      } else {
        switch (opcode) {
          case 0 -> { // An extended opcode: 1 ends the sequence, 2 sets the address.
            long next = in.uleb() + in.position();
            int extended = in.u8();
            last = extended == 1;
            address = extended == 2 ? in.fixed(8) : address;
            in.seek(next);
          }
          case 2 -> address += in.uleb();
          case 3 -> line += (int) in.sleb();
          case 4 -> file = (int) in.uleb();
          case 6 -> statement = !statement;
          case 8 -> address += (255 - operandCounts.length) / lineRange;
          case 9 -> address += in.fixed(2);
          default -> {
            for (int i = 0; i < operandCounts[opcode]; i++) {
              in.uleb();
            }
          }
        }
      }
      if (emit || last) {
        if (heldFile >= 0) {
          rows.row(heldAddress, address, heldFile, heldLine, heldStatement);
        }
        heldAddress = address;
        heldFile = file;
        heldLine = line;
        heldStatement = statement;
      }
    }
  }

  private static void readNames(Cursor in, List<Name> names) {
    int[] layout = new int[2 * in.u8()];
    for (int i = 0; i < layout.length; i++) {
      layout[i] = (int) in.uleb();
    }
    for (long left = in.uleb(); left > 0; left--) {
      int form = 0;
      long path = 0;
      int folder = 0;
      for (int i = 0; i < layout.length; i += 2) {
        long value = Form.read(in, layout[i + 1]);
        if (layout[i] == CONTENT_PATH) {
          form = layout[i + 1];
          path = value;
        } else if (layout[i] == CONTENT_FOLDER) {
          folder = (int) value;
        }
      }
      names.add(new Name(form, path, folder));
    }
  }

  /** Before version 5 the lists count from 1. */
  private static void readOldNames(Cursor in, List<Name> names, boolean ofFiles) {
    names.add(new Name(0, 0, 0));
    for (int at = in.position(); !in.string().isEmpty(); at = in.position()) {
      names.add(new Name(Form.STRING, at, ofFiles ? (int) in.uleb() : 0));
      if (ofFiles) {
        in.uleb(); // Its time,
        in.uleb(); // and its size.
      }
    }
  }

  private String text(Name name) {
    return switch (name.form()) {
      case Form.STRING -> new Cursor(sections.lines(), name.value()).string();
      case Form.STRP -> new Cursor(sections.strings(), name.value()).string();
      case Form.LINE_STRP -> new Cursor(sections.lineStrings(), name.value()).string();
      default -> "";
    };
  }
}
