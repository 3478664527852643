package syzdiff.app.memory;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/**
 * The functions that each program covers. Names outlive a rebuild of the kernel; addresses do not.
 *
 * <p>The file is gzipped: a format number, the count and the names of the functions, then the count
 * of programs, each with its key and the count and numbers of its functions.
 */
final class CoverageIndex {
  private static final int FORMAT = 1;

  private final List<String> names = new ArrayList<>();
  private final Map<String, Integer> numbers = new HashMap<>();
  private final Map<String, int[]> functions = new HashMap<>();

  void put(String key, Stream<String> covered) {
    functions.put(key, covered.mapToInt(this::number).distinct().sorted().toArray());
  }

  Stream<String> functionsOf(String key) {
    return Arrays.stream(functions.getOrDefault(key, new int[0])).mapToObj(names::get);
  }

  void remove(String key) {
    functions.remove(key);
  }

  private int number(String name) {
    return numbers.computeIfAbsent(
        name,
        added -> {
          names.add(added);
          return names.size() - 1;
        });
  }

  void read(Path file) throws IOException {
    try (var in =
        new DataInputStream(
            new BufferedInputStream(new GZIPInputStream(Files.newInputStream(file))))) {
      if (in.readInt() != FORMAT) {
        throw new IOException("it has another format");
      }
      List<String> stored = new ArrayList<>();
      for (int count = in.readInt(); count > 0; count--) {
        stored.add(in.readUTF());
      }
      for (int programs = in.readInt(); programs > 0; programs--) {
        String key = in.readUTF();
        List<String> covered = new ArrayList<>();
        for (int count = in.readInt(); count > 0; count--) {
          int number = in.readInt();
          if (number < 0 || number >= stored.size()) {
            throw new IOException("it is damaged");
          }
          covered.add(stored.get(number));
        }
        put(key, covered.stream());
      }
    }
  }

  byte[] toBytes() throws IOException {
    var bytes = new ByteArrayOutputStream();
    try (var out = new DataOutputStream(new BufferedOutputStream(new GZIPOutputStream(bytes)))) {
      out.writeInt(FORMAT);
      out.writeInt(names.size());
      for (String name : names) {
        out.writeUTF(name);
      }
      out.writeInt(functions.size());
      for (Map.Entry<String, int[]> program : functions.entrySet()) {
        out.writeUTF(program.getKey());
        out.writeInt(program.getValue().length);
        for (int number : program.getValue()) {
          out.writeInt(number);
        }
      }
    }
    return bytes.toByteArray();
  }
}
