package syzdiff.kernel.vm.qemu;

import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import syzdiff.kernel.hooks.GuestMemory;

/** The low memory of a guest, reached through the QEMU process, which is our child. */
final class QemuMemory implements GuestMemory, Closeable {
  /** Above the holes of the first megabyte. From here on, RAM is in one piece. */
  static final int KNOWN_ADDRESS = 0x100000;

  private static final Pattern HOST_ADDRESS = Pattern.compile(" is 0x(\\p{XDigit}+)");

  // Not a channel, which an interrupt would close in the middle of an edit.
  private final RandomAccessFile file;
  private final long start;

  /**
   * @param translation what the monitor answers to {@code gpa2hva} for {@link #KNOWN_ADDRESS}
   */
  QemuMemory(long pid, String translation) throws IOException {
    start = hostAddress(translation) - KNOWN_ADDRESS;
    file = new RandomAccessFile("/proc/" + pid + "/mem", "rw");
  }

  /** Reads the monitor's answer to {@code gpa2hva}. */
  static long hostAddress(String translation) throws IOException {
    Matcher address = HOST_ADDRESS.matcher(translation);
    if (!address.find()) {
      throw new IOException("QEMU does not say where the guest's memory is: " + translation);
    }
    return Long.parseLong(address.group(1), 16);
  }

  @Override
  public byte[] read(int address, int size) throws IOException {
    byte[] bytes = new byte[size];
    file.seek(start + address);
    file.readFully(bytes);
    return bytes;
  }

  @Override
  public void write(int address, byte[] bytes) throws IOException {
    file.seek(start + address);
    file.write(bytes);
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
