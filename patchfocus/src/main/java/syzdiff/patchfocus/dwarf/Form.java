package syzdiff.patchfocus.dwarf;

/** The encodings of attribute values: DWARF 5, section 7.5.6, for 64-bit addresses. */
final class Form {
  static final int ADDR = 0x01;
  static final int STRING = 0x08;
  static final int STRP = 0x0e;
  static final int REF_ADDR = 0x10;
  static final int EXPRLOC = 0x18;
  static final int LINE_STRP = 0x1f;
  static final int IMPLICIT_CONST = 0x21;
  static final int RNGLISTX = 0x23;

  private Form() {}

  static boolean isAddressIndex(int form) {
    return form == 0x1b || (form >= 0x29 && form <= 0x2c);
  }

  /**
   * Reads a value as a number. For a string in place, that is its position. For a block, it is its
   * position in the upper half and its length in the lower.
   */
  static long read(Cursor in, int form) {
    return switch (form) {
      case 0x19, IMPLICIT_CONST -> 0; // flag_present
      case 0x0b, 0x0c, 0x11, 0x25, 0x29 -> in.u8(); // data1, flag, ref1, strx1, addrx1
      case 0x05, 0x12, 0x26, 0x2a -> in.fixed(2); // data2, ref2, strx2, addrx2
      case 0x27, 0x2b -> in.fixed(3); // strx3, addrx3
      // data4, ref_addr, ref4, sec_offset, ref_sup4, strp_sup, strx4, addrx4
      case 0x06, STRP, REF_ADDR, 0x13, 0x17, 0x1c, 0x1d, LINE_STRP, 0x28, 0x2c -> in.fixed(4);
      case ADDR, 0x07, 0x14, 0x20, 0x24 -> in.fixed(8); // data8, ref8, ref_sig8, ref_sup8
      case 0x0d -> in.sleb(); // sdata
      // udata, ref_udata, strx, addrx, loclistx
      case 0x0f, 0x15, 0x1a, 0x1b, 0x22, RNGLISTX -> in.uleb();
      case 0x0a -> skip(in, in.u8()); // block1
      case 0x03 -> skip(in, in.fixed(2)); // block2
      case 0x04 -> skip(in, in.fixed(4)); // block4
      case 0x09, EXPRLOC -> skip(in, in.uleb()); // block, exprloc
      case 0x1e -> skip(in, 16); // data16
      case STRING -> {
        int start = in.position();
        in.string();
        yield start;
      }
      default -> throw new IllegalArgumentException("unknown form 0x" + Integer.toHexString(form));
    };
  }

  private static long skip(Cursor in, long count) {
    int start = in.position();
    in.skip(count);
    return (long) start << 32 | count;
  }
}
