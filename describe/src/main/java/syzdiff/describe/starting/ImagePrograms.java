package syzdiff.describe.starting;

import static java.util.Comparator.comparingInt;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.function.Predicate;
import syzdiff.fuzzer.aim.Aim;

/** Outlines that mount an image of the file systems nearest to a patch, and work on it. */
final class ImagePrograms {
  private static final int MS_RDONLY = 1;

  /** Mounting is slow, so each image gets only its share of the programs that write. */
  private static final int WRITERS_PER_FORMAT = 14;

  /** Nearly everything leads from a file system to the allocator, for one, by a few more calls. */
  private static final int MAX_DISTANCE = 3 * Aim.CALL_DISTANCE;

  /** How many formats are tried for a change that is in none of them. */
  private static final int FORMATS_FOR_SHARED_CODE = 1;

  private final ImageMaker maker;
  private final List<String> notices = new ArrayList<>();

  ImagePrograms(ImageMaker maker) {
    this.maker = maker;
  }

  List<String> notices() {
    return notices;
  }

  /** {@code isBuilt} says whether the kernel has code under a path. */
  List<String> outlines(PatchDistances nearness, Predicate<String> isBuilt)
      throws InterruptedException {
    List<DiskFormat> near =
        DiskFormat.all().stream()
            .filter(format -> distance(nearness, format.paths()) <= MAX_DISTANCE)
            .filter(format -> format.needs().stream().allMatch(isBuilt))
            .sorted(comparingInt(format -> distance(nearness, format.paths())))
            .toList();
    List<DiskFormat> changed =
        near.stream().filter(f -> distance(nearness, f.paths().subList(0, 1)) == 0).toList();
    List<String> outlines = new ArrayList<>();
    for (DiskFormat format :
        changed.isEmpty() ? near.stream().limit(FORMATS_FOR_SHARED_CODE).toList() : changed) {
      outlines.addAll(outlines(format, nearness));
    }
    return outlines;
  }

  private static int distance(PatchDistances nearness, List<String> paths) {
    return nearness.distanceOf(paths).orElse(Integer.MAX_VALUE);
  }

  List<String> outlines(DiskFormat format, PatchDistances nearness) throws InterruptedException {
    List<String> mounts = mounts(format);
    List<String> outlines = new ArrayList<>();
    for (ProgramLibrary.Entry reader : ProgramLibrary.read("image-reading.txt")) {
      mounts.forEach(mount -> outlines.add(mount + reader.outline()));
    }
    if (format.writable() && !mounts.isEmpty()) {
      List<ProgramLibrary.Entry> writers =
          nearness.byLikeness(
              ProgramLibrary.read("image-writing.txt").stream()
                  .filter(entry -> format.paths().containsAll(entry.paths()))
                  .toList());
      int count = Math.min(WRITERS_PER_FORMAT, writers.size() * mounts.size());
      for (int i = 0; i < count; i++) {
        // In each round every program moves on to the next image.
        int writer = i % writers.size();
        String mount = mounts.get((writer + i / writers.size()) % mounts.size());
        outlines.add(mount + writers.get(writer).outline());
      }
    }
    return outlines;
  }

  private List<String> mounts(DiskFormat format) throws InterruptedException {
    List<String> mounts = new ArrayList<>();
    String failure = "";
    for (String name : format.images()) {
      try {
        mounts.add(
            "syz_mount_image$%s(nil, nil, 0x%x, nil, nil, nil, &AUTO=\"$%s\")\n"
                .formatted(
                    format.type(),
                    format.writable() ? 0 : MS_RDONLY,
                    Base64.getEncoder().encodeToString(maker.image(name))));
      } catch (IOException e) {
        failure = "the %s image could not be made (%s)".formatted(name, e.getMessage());
      }
    }
    if (!failure.isEmpty()) {
      notices.add(failure + ". It needs the Debian packages: " + format.packages());
    }
    return mounts;
  }
}
