package syzdiff.prog.hints;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import syzdiff.prog.image.ImageChecksum;
import syzdiff.prog.image.SparseImage;
import syzdiff.prog.program.Bytes;

/** The numbers in a disk image, found by their values. No file system is parsed. */
final class ImageFields {
  /** A value for the bytes at one place. */
  record Change(int offset, int width, long value) {}

  private record Field(int offset, int width, long value) {}

  /** A sector with fewer changes from byte to byte is blank, or a file's plain contents. */
  private static final int MIN_DETAIL = 2;

  private static final int SECTOR = 512;

  private final byte[] stream;
  private final List<Field> fields = new ArrayList<>();

  ImageFields(byte[] stream) {
    this.stream = stream;
    SparseImage.inflate(stream)
        .ifPresent(image -> {
          for (int chunk : image.usedChunks()) {
            for (int start = chunk; start < chunk + SparseImage.CHUNK; start += SECTOR) {
              add(start, image.read(start, SECTOR));
            }
          }
        });
  }

  private void add(int start, byte[] sector) {
    if (IntStream.range(1, SECTOR).filter(i -> sector[i] != sector[i - 1]).count() < MIN_DETAIL) {
      return;
    }
    for (int width : Replacements.WIDTHS) {
      for (int at = 0; at + width <= SECTOR; at += Math.min(width, Integer.BYTES)) {
        long value = Bytes.get(sector, at, width);
        if (value != 0) {
          fields.add(new Field(start + at, width, value));
        }
      }
    }
  }

  List<Change> changes(Replacements replacements) {
    List<Change> changes = new ArrayList<>();
    for (Field field : fields) {
      for (long wanted : replacements.of(field.value(), field.width())) {
        changes.add(new Change(field.offset(), field.width(), wanted));
      }
    }
    return changes;
  }

  /** The image's zlib stream with one change, and the checksums over it repaired. */
  byte[] with(Change change) {
    SparseImage image = SparseImage.inflate(stream).orElseThrow();
    List<ImageChecksum> checksums = ImageChecksum.covering(image, change.offset());
    byte[] bytes = new byte[change.width()];
    Bytes.put(bytes, 0, change.width(), change.value());
    image.write(change.offset(), bytes);
    checksums.forEach(checksum -> checksum.repair(image));
    return image.deflate();
  }
}
