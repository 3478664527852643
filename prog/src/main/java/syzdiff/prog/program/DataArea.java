package syzdiff.prog.program;

/** The memory in which a program's pointees live. Arguments hold offsets into it. */
public final class DataArea {
  public static final long PAGE_SIZE = 4096;
  public static final long SIZE = 4096 * PAGE_SIZE;

  /** Where the area starts in a program's text. */
  public static final long TEXT_BASE = 0x7f00_0000_0000L;

  /** Where the area starts in the guest. */
  public static final long GUEST_BASE = 0x2000_0000_0000L;

  /** NULL, unmapped, non-canonical, kernel text and the vsyscall page. */
  private static final long[] SPECIAL_POINTERS = {
    0, -1, 0x9999_9999_9999_9999L, 0xffff_ffff_8100_0000L, 0xffff_ffff_ff60_0000L
  };

  public static final int SPECIAL_POINTER_COUNT = SPECIAL_POINTERS.length;

  private DataArea() {}

  /** Whether the address is one of 0, -1 and so on that select a special pointer. */
  public static boolean isSpecialPointer(long address) {
    return address <= 0 && address > -SPECIAL_POINTER_COUNT;
  }

  public static boolean contains(long offset, long size) {
    return offset >= 0 && offset < SIZE && size >= 0 && size <= SIZE - offset;
  }

  static long specialPointer(long address) {
    return SPECIAL_POINTERS[(int) -address];
  }
}
