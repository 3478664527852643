package syzdiff.kernel.vm.qemu;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;

/** Writes a qcow2 disk of no size, which is all that QEMU needs to hold a saved state. */
final class EmptyQcow2 {
  private static final int CLUSTER_BITS = 16;
  private static final int CLUSTER = 1 << CLUSTER_BITS;

  private EmptyQcow2() {}

  /** Three clusters: the version 2 header, the reference count table, and its one block. */
  static void write(Path file) throws IOException {
    ByteBuffer image = ByteBuffer.allocate(3 * CLUSTER);
    image.putInt(0, 0x514649fb).putInt(4, 2).putInt(20, CLUSTER_BITS);
    image.putLong(48, CLUSTER).putInt(56, 1);
    image.putLong(CLUSTER, 2L * CLUSTER);
    for (int cluster = 0; cluster < 3; cluster++) {
      image.putShort(2 * CLUSTER + 2 * cluster, (short) 1);
    }
    Files.write(file, image.array());
  }
}
