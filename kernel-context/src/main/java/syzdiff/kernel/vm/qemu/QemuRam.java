package syzdiff.kernel.vm.qemu;

import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import syzdiff.kernel.heap.PhysicalMemory;

/**
 * All the RAM of a guest, for reading. It is one block in QEMU's process. The guest sees the first
 * part from address 0, and the rest from 4 GiB.
 */
final class QemuRam implements PhysicalMemory, Closeable {
  static final long HIGH = 1L << 32;

  private final RandomAccessFile file;
  private final long start;
  private final long lowSize;
  private final long size;

  /** {@code start} is the block's address in the process. */
  QemuRam(long pid, long start, long lowSize, long size) throws IOException {
    this.file = new RandomAccessFile("/proc/" + pid + "/mem", "r");
    this.start = start;
    this.lowSize = lowSize;
    this.size = size;
  }

  @Override
  public boolean has(long address, int length) {
    return address >= 0 && address <= (address < HIGH ? lowSize : HIGH + size - lowSize) - length;
  }

  @Override
  public void read(long address, byte[] into, int offset, int length) throws IOException {
    if (!has(address, length)) {
      throw new IOException("the guest has no memory at %x".formatted(address));
    }
    file.seek(start + (address < HIGH ? address : address - HIGH + lowSize));
    file.readFully(into, offset, length);
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
