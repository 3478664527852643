package syzdiff.describe.starting;

import java.util.List;

/**
 * A row of {@code images.tsv}.
 *
 * @param type as mount takes it
 * @param images names that {@code make-image.sh} knows, each a set of features
 * @param needs the files or folders without whose code a kernel cannot mount the images
 * @param paths the kernel's files that its images exercise, starting with its own
 */
record DiskFormat(
    String type,
    List<String> images,
    boolean writable,
    String packages,
    List<String> needs,
    List<String> paths) {
  static List<DiskFormat> all() {
    return ProgramLibrary.resource("images.tsv")
        .lines()
        .skip(1)
        .map(line -> line.split("\t"))
        .map(row ->
            new DiskFormat(
                row[0], words(row[1]), row[2].equals("rw"), row[3], words(row[4]), words(row[5])))
        .toList();
  }

  private static List<String> words(String cell) {
    return List.of(cell.split(" "));
  }
}
