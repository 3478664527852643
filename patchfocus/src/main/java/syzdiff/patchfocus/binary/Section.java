package syzdiff.patchfocus.binary;

import java.nio.ByteBuffer;

/**
 * A section of an ELF file.
 *
 * @param bytes little-endian and shared, so read only by index; empty for .bss and the like
 */
public record Section(String name, long address, long size, long flags, ByteBuffer bytes) {
  boolean isLoaded() {
    return (flags & 0x2) != 0;
  }

  public boolean isCode() {
    return (flags & 0x4) != 0;
  }

  boolean isCompressed() {
    return (flags & 0x800) != 0;
  }

  /** The kernel frees these before init starts, so no program can run their code. */
  public boolean isBootOnly() {
    return name.startsWith(".init") || name.startsWith(".exit") || name.startsWith(".head");
  }

  boolean contains(long at) {
    return Long.compareUnsigned(at - address, size) < 0;
  }
}
