package syzdiff.prog.image;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import syzdiff.prog.api.Internal;
import syzdiff.prog.program.Bytes;

/**
 * A checksum inside a disk image. No file system is parsed: a known layout counts as present where
 * its checksum holds before a change.
 */
@Internal
public sealed interface ImageChecksum {
  /** Makes the checksum right for the bytes as they are now. */
  void repair(SparseImage image);

  /** The checksum of a copy that lies so many blocks of the given size further on. */
  ImageChecksum moved(int blocks, int blockSize);

  /** The checksums that hold, and that cover the byte at {@code offset}. */
  static List<ImageChecksum> covering(SparseImage image, int offset) {
    List<ImageChecksum> found = new ArrayList<>();
    for (Layout layout : Layout.KNOWN) {
      Crc candidate = new Crc(offset - offset % layout.size(), layout);
      if (candidate.holds(image)) {
        found.add(candidate);
      }
    }
    for (int start = offset & ~3; start >= Math.max(0, offset - UdfTag.MAX_SIZE); start -= 4) {
      if (UdfTag.covers(image, start, offset)) {
        found.add(new UdfTag(start, 0));
      }
    }
    return found;
  }

  /** How a block of {@code size} bytes is summed, and where its 32-bit sum is. */
  record Layout(Kind kind, int size, int field) {
    /** Superblock, AGF, AGI, AGFL, short and long btree, inode, directory, and node or symlink. */
    private static final List<Integer> XFS_FIELDS = List.of(224, 216, 312, 32, 52, 64, 100, 4, 12);

    private static final int F2FS_MAGIC = 0xf2f52010;
    private static final int BTRFS_SUM_SIZE = 32;
    private static final List<Layout> KNOWN = known();

    enum Kind {
      XFS,
      BTRFS,
      EXT4_SUPERBLOCK,
      F2FS_CHECKPOINT
    }

    private static List<Layout> known() {
      List<Layout> layouts = new ArrayList<>();
      for (int size : List.of(512, 1024, 4096)) {
        XFS_FIELDS.forEach(field -> layouts.add(new Layout(Kind.XFS, size, field)));
      }
      layouts.add(new Layout(Kind.BTRFS, 4096, 0));
      layouts.add(new Layout(Kind.BTRFS, 16384, 0));
      layouts.add(new Layout(Kind.EXT4_SUPERBLOCK, 1024, 1020));
      layouts.add(new Layout(Kind.F2FS_CHECKPOINT, 4096, 4092));
      return List.copyOf(layouts);
    }

    private int sum(byte[] original) {
      byte[] block = original.clone();
      Bytes.put(block, field, Integer.BYTES, 0);
      return switch (kind) {
        case XFS -> sum(new CRC32C(), block, 0, size);
        case BTRFS -> sum(new CRC32C(), block, BTRFS_SUM_SIZE, size);
        case EXT4_SUPERBLOCK -> ~sum(new CRC32C(), block, 0, field);
        case F2FS_CHECKPOINT -> {
          // A CRC's seed acts as an exclusive or on the first word.
          Bytes.put(block, 0, Integer.BYTES, Bytes.get(block, 0, Integer.BYTES) ^ ~F2FS_MAGIC);
          yield ~sum(new CRC32(), block, 0, field);
        }
      };
    }

    private static int sum(Checksum crc, byte[] block, int from, int to) {
      crc.update(block, from, to - from);
      return (int) crc.getValue();
    }
  }

  record Crc(int start, Layout layout) implements ImageChecksum {
    private boolean holds(SparseImage image) {
      byte[] block = image.read(start, layout.size());
      return layout.sum(block) == (int) Bytes.get(block, layout.field(), Integer.BYTES);
    }

    @Override
    public void repair(SparseImage image) {
      byte[] block = image.read(start, layout.size());
      Bytes.put(block, layout.field(), Integer.BYTES, layout.sum(block));
      image.write(start, block);
    }

    @Override
    public ImageChecksum moved(int blocks, int blockSize) {
      return new Crc(Math.max(0, start + blocks * blockSize), layout);
    }
  }

  /**
   * The 16 bytes before each UDF descriptor: their own sum, a CRC of what follows, and the number
   * of their block, which is {@code blocksMoved} behind in a fresh copy.
   */
  record UdfTag(int start, int blocksMoved) implements ImageChecksum {
    private static final int MAX_SIZE = 2048;
    private static final int SIZE = 16;
    private static final int VERSION = 2;
    private static final int SUM = 4;
    private static final int CRC = 8;
    private static final int LENGTH = 10;
    private static final int LOCATION = 12;

    private static boolean covers(SparseImage image, int start, int offset) {
      byte[] tag = image.read(start, SIZE);
      long version = Bytes.get(tag, VERSION, 2);
      return (version == 2 || version == 3)
          && offset < start + SIZE + Bytes.get(tag, LENGTH, 2)
          && Arrays.equals(tag, new UdfTag(start, 0).repaired(image));
    }

    @Override
    public void repair(SparseImage image) {
      image.write(start, repaired(image));
    }

    @Override
    public ImageChecksum moved(int blocks, int blockSize) {
      return new UdfTag(Math.max(0, start + blocks * blockSize), blocks);
    }

    private byte[] repaired(SparseImage image) {
      byte[] tag = image.read(start, SIZE);
      Bytes.put(tag, LOCATION, 4, Bytes.get(tag, LOCATION, 4) + blocksMoved);
      int crc = 0;
      for (byte next : image.read(start + SIZE, (int) Bytes.get(tag, LENGTH, 2))) {
        crc ^= Byte.toUnsignedInt(next) << 8;
        for (int bit = 0; bit < Byte.SIZE; bit++) {
          crc = (crc << 1) ^ ((crc & 0x8000) != 0 ? 0x1021 : 0);
        }
      }
      Bytes.put(tag, CRC, 2, crc);
      int sum = -tag[SUM];
      for (byte next : tag) {
        sum += next;
      }
      tag[SUM] = (byte) sum;
      return tag;
    }
  }
}
