package syzdiff.kernel.heap;

import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongList;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** A stopped kernel's virtual memory, through its x86-64 page tables. Good for one stop. */
final class AddressSpace {
  static final int PAGE = 4096;

  private static final long PRESENT = 1;
  private static final long HUGE = 1 << 7;
  private static final long FRAME = 0x000f_ffff_ffff_f000L;

  /** The guest writes the lists, so one may have no end. */
  private static final int MAX_LIST = 1 << 20;

  private final PhysicalMemory memory;
  private final long topTable;
  private final int levels;
  private final Long2ObjectMap<ByteBuffer> pages = new Long2ObjectOpenHashMap<>();

  /** {@code topTable} is a physical address. */
  AddressSpace(PhysicalMemory memory, long topTable, int levels) {
    this.memory = memory;
    this.topTable = topTable;
    this.levels = levels;
  }

  /** An aligned pointer, or another word. */
  long word(long address) throws IOException {
    return number(address, Long.BYTES);
  }

  /** An aligned, signed number of four or eight bytes. */
  long number(long address, int size) throws IOException {
    if (address % size != 0) {
      throw new IOException("a number at %x is not aligned".formatted(address));
    }
    ByteBuffer page = page(translate(address));
    int at = (int) (address & (PAGE - 1));
    return size == Long.BYTES ? page.getLong(at) : page.getInt(at);
  }

  /** A C string, with "?" for what cannot be printed. */
  String string(long address, int limit) throws IOException {
    StringBuilder text = new StringBuilder();
    for (long at = address; text.length() < limit; at++) {
      byte next = page(translate(at)).get((int) (at & (PAGE - 1)));
      if (next == 0) {
        break;
      }
      text.append(next < ' ' || next > '~' ? '?' : (char) next);
    }
    return text.toString();
  }

  /** The structs on a {@code list_head}, whose own {@code list_head} is at an offset. */
  LongList list(long head, long offset) throws IOException {
    LongList structs = new LongArrayList();
    for (long node = word(head); node != head; node = word(node)) {
      if (structs.size() == MAX_LIST) {
        throw new IOException("the list at %x has no end".formatted(head));
      }
      structs.add(node - offset);
    }
    return structs;
  }

  /** Many bytes at once, which are not kept. */
  ByteBuffer bytes(long address, int length) throws IOException {
    byte[] bytes = new byte[length];
    for (int done = 0; done < length; ) {
      long start = translate(address + done);
      int run = (int) Math.min(length - done, PAGE - (start & (PAGE - 1)));
      while (done + run < length && translate(address + done + run) == start + run) {
        run = Math.min(length - done, run + PAGE);
      }
      memory.read(start, bytes, done, run);
      done += run;
    }
    return littleEndian(bytes);
  }

  /** The same by a physical address, since the direct map may leave free pages out. */
  ByteBuffer physical(long address, int length) throws IOException {
    byte[] bytes = new byte[length];
    memory.read(address, bytes, 0, length);
    return littleEndian(bytes);
  }

  boolean isRam(long physical, int length) {
    return memory.has(physical, length);
  }

  private long translate(long address) throws IOException {
    long table = topTable;
    for (int level = levels - 1; ; level--) {
      int shift = 12 + 9 * level;
      long entry = page(table).getLong((int) ((address >>> shift) & 511) * Long.BYTES);
      if ((entry & PRESENT) == 0) {
        throw new IOException("the kernel has nothing at %x".formatted(address));
      }
      if (level == 0 || (entry & HUGE) != 0) {
        long within = (1L << shift) - 1;
        return (entry & FRAME & ~within) | (address & within);
      }
      table = entry & FRAME;
    }
  }

  private ByteBuffer page(long physical) throws IOException {
    long start = physical & -PAGE;
    ByteBuffer page = pages.get(start);
    if (page == null) {
      page = physical(start, PAGE);
      pages.put(start, page);
    }
    return page;
  }

  private static ByteBuffer littleEndian(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }
}
