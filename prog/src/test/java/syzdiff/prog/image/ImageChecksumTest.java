package syzdiff.prog.image;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HexFormat;
import java.util.List;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;
import syzdiff.prog.program.Bytes;
import syzdiff.prog.program.Images;

class ImageChecksumTest {
  @Test
  void aSparseImagePacksToTheSameBytesWithItsChanges() {
    byte[] plain = new byte[5 * SparseImage.CHUNK + 100];
    plain[7] = 1;
    SparseImage image = sparse(plain);

    image.write(3 * SparseImage.CHUNK - 1, new byte[] {2, 3});
    image.write(plain.length - 1, new byte[] {4, 5});

    plain[3 * SparseImage.CHUNK - 1] = 2;
    plain[3 * SparseImage.CHUNK] = 3;
    plain[plain.length - 1] = 4;
    assertThat(Images.inflate(image.deflate()).orElseThrow()).isEqualTo(plain);
  }

  @Test
  void aBlockThatWasSummedIsSummedAgain() {
    byte[] plain = new byte[8192];
    plain[4096 + 100] = 1;
    Bytes.put(plain, 4096, 4, btrfsSum(plain));
    SparseImage image = sparse(plain);

    List<ImageChecksum> found = ImageChecksum.covering(image, 5000);
    image.write(5000, new byte[] {9});
    found.forEach(checksum -> checksum.repair(image));

    byte[] changed = image.read(0, plain.length);
    assertThat(changed[5000]).isEqualTo((byte) 9);
    assertThat(Bytes.get(changed, 4096, 4)).isEqualTo(btrfsSum(changed));
    assertThat(ImageChecksum.covering(image, 100)).isEmpty();
  }

  /** The CRC of 70 6a 77 is 0x3299, as in the example of ECMA-167. */
  @Test
  void aCopiedUdfDescriptorGetsItsNewLocation() {
    byte[] descriptor = HexFormat.of().parseHex("05000200d60000009932030001000000706a77");
    SparseImage image = sparse(new byte[4096]);
    image.write(512, descriptor);
    image.write(1536, descriptor);

    List<ImageChecksum> found = ImageChecksum.covering(image, 512 + 18);
    found.forEach(checksum -> checksum.moved(2, 512).repair(image));

    assertThat(found).hasSize(1);
    assertThat(image.read(1536, 16)).asHexString().isEqualTo("05000200D80000009932030003000000");
  }

  private static long btrfsSum(byte[] image) {
    CRC32C crc = new CRC32C();
    crc.update(image, 4096 + 32, 4096 - 32);
    return crc.getValue();
  }

  private static SparseImage sparse(byte[] plain) {
    return SparseImage.inflate(Images.deflate(plain)).orElseThrow();
  }
}
