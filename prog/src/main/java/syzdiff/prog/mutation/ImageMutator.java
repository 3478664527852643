package syzdiff.prog.mutation;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import syzdiff.prog.image.ImageChecksum;
import syzdiff.prog.image.SparseImage;
import syzdiff.prog.program.Bytes;
import syzdiff.prog.random.Dice;

/** Changes the metadata of a disk image, and repairs the checksums over what it changed. */
final class ImageMutator {
  private static final int SECTOR = 512;

  /** Past this, a sector is more likely a table or packed data than a richer structure. */
  private static final int MAX_DETAIL = 64;

  /** The sizes of blocks, and of the records in them: directory entries, descriptors, inodes. */
  private static final List<Integer> UNITS = List.of(32, 64, 128, 256, 512, 512, 1024, 2048, 4096);

  private static final int MAX_REPEATS = 64;

  private record Sector(int offset, int detail) {}

  private final Dice dice;
  private final ByteMutator bytes;
  private final SparseImage image;
  private final List<Sector> sectors = new ArrayList<>();

  private ImageMutator(Dice dice, ByteMutator bytes, SparseImage image) {
    this.dice = dice;
    this.bytes = bytes;
    this.image = image;
    for (int chunk : image.usedChunks()) {
      for (int offset = chunk; offset < chunk + SparseImage.CHUNK; offset += SECTOR) {
        int detail = detail(image.read(offset, SECTOR));
        if (detail > 0) {
          sectors.add(new Sector(offset, Math.min(detail, MAX_DETAIL)));
        }
      }
    }
  }

  /** Takes and gives a zlib stream. One that is damaged or blank stays as it is. */
  static byte[] mutate(Dice dice, ByteMutator bytes, byte[] stream) {
    return SparseImage.inflate(stream)
        .map(image -> new ImageMutator(dice, bytes, image))
        .filter(mutator -> !mutator.sectors.isEmpty())
        .map(ImageMutator::mutate)
        .orElse(stream);
  }

  private byte[] mutate() {
    do {
      if (dice.oneIn(5)) {
        changeUnits(dice.pick(UNITS));
      } else {
        changeField();
      }
    } while (dice.oneIn(2));
    return image.deflate();
  }

  /** Blank sectors and plain file contents have no two neighbouring bytes that differ. */
  private static int detail(byte[] sector) {
    int changes = 0;
    for (int i = 1; i < sector.length; i++) {
      changes += sector[i] == sector[i - 1] ? 0 : 1;
    }
    return changes;
  }

  /** A byte that is in use, or one near it: a field that is zero lies among those that are not. */
  private int pickOffset() {
    int start = dice.pickWeighted(sectors, Sector::detail).offset();
    byte[] sector = image.read(start, SECTOR);
    List<Integer> used = IntStream.range(0, SECTOR).filter(i -> sector[i] != 0).boxed().toList();
    int near = used.isEmpty() ? 0 : dice.pick(used);
    return start + Math.clamp(dice.oneIn(3) ? near + dice.between(-8, 16) : near, 0, SECTOR - 1);
  }

  private void changeField() {
    int offset = pickOffset();
    List<ImageChecksum> checksums = ImageChecksum.covering(image, offset);
    int start = offset - offset % Long.BYTES;
    byte[] word = image.read(start, Long.BYTES);
    int at = offset - start;
    switch (dice.below(6)) {
      // A change of one byte is a small one in either byte order.
      case 0 -> word[at] = (byte) (word[at] + dice.between(-4, 4));
      case 1 -> word[at] = (byte) (dice.oneIn(2) ? word[at] << 1 : word[at] >> 1);
      // Another field's value is likely a valid block or inode number, but the wrong one.
      case 2 -> System.arraycopy(image.read(pickOffset() & ~3, 4), 0, word, at & ~3, 4);
      default -> bytes.overwrite(word, at);
    }
    image.write(start, word);
    checksums.forEach(checksum -> checksum.repair(image));
  }

  private void changeUnits(int size) {
    int offset = pickOffset();
    int from = offset - offset % size;
    int to = pickOffset() / size * size;
    Unit unit = unitAt(from, size);
    switch (dice.below(5)) {
      case 0 -> place(unit, to, unit.bytes());
      case 1 -> {
        Unit other = unitAt(to, size);
        place(unit, to, unit.bytes());
        place(other, from, other.bytes());
      }
      case 2 -> place(unit, from, new byte[size]);
      default -> repeat(unit, offset - from);
    }
  }

  /** Fills the units that follow with copies, which may count up in the given field. */
  private void repeat(Unit unit, int field) {
    byte[] copy = unit.bytes().clone();
    int step = dice.below(2);
    int count = dice.oneIn(2) ? 1 : dice.between(1, MAX_REPEATS);
    for (int i = 1; i <= count; i++) {
      Bytes.put(copy, field, 1, Bytes.get(copy, field, 1) + step);
      place(unit, unit.offset() + i * copy.length, copy);
    }
  }

  private record Unit(int offset, byte[] bytes, List<ImageChecksum> checksums) {}

  private Unit unitAt(int offset, int size) {
    return new Unit(offset, image.read(offset, size), ImageChecksum.covering(image, offset));
  }

  /** A record falls under the checksum of its new place. A block brings its own along. */
  private void place(Unit origin, int offset, byte[] content) {
    int size = content.length;
    int blocks = (offset - origin.offset()) / size;
    List<ImageChecksum> checksums =
        size < SECTOR
            ? ImageChecksum.covering(image, offset)
            : origin.checksums().stream().map(checksum -> checksum.moved(blocks, size)).toList();
    image.write(offset, content);
    checksums.forEach(checksum -> checksum.repair(image));
  }
}
