package syzdiff.app.memory;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/**
 * The functions that each program covers. Names outlive a rebuild of the kernel; addresses do not.
 *
 * <p>The file is gzipped: a format number, the count and the names of the functions, then the count
 * of programs, each with its key and the size and bytes of its {@link NumberSet} of functions.
 */
final class CoverageIndex {
  private static final int FORMAT = 2;
  private static final int BUFFER_BYTES = 64 << 10;

  private final List<String> names = new ArrayList<>();
  private final Map<String, Integer> numbers = new HashMap<>();
  private final Map<String, NumberSet> functions = new HashMap<>();

  void put(String key, Stream<String> covered) {
    BitSet set = new BitSet();
    covered.forEach(name -> set.set(number(name)));
    functions.put(key, NumberSet.of(set));
  }

  /** Gives for a program's key the least distance of its functions, or the largest int. */
  ToIntFunction<String> nearest(Map<String, Integer> distances) {
    int[] byNumber =
        names.stream().mapToInt(name -> distances.getOrDefault(name, Integer.MAX_VALUE)).toArray();
    return key -> {
      int least = Integer.MAX_VALUE;
      for (int number : functions.getOrDefault(key, NumberSet.EMPTY).toArray()) {
        least = Math.min(least, byNumber[number]);
      }
      return least;
    };
  }

  void remove(String key) {
    functions.remove(key);
  }

  /** What is here now, to be written while this goes on changing. */
  CoverageIndex copy() {
    CoverageIndex copy = new CoverageIndex();
    names.forEach(copy::number);
    copy.functions.putAll(functions);
    return copy;
  }

  private int number(String name) {
    return numbers.computeIfAbsent(
        name,
        added -> {
          names.add(added);
          return names.size() - 1;
        });
  }

  /** Adds a file's programs. One of another format adds none, and is replaced in time. */
  void read(Path file) throws IOException {
    try (var in =
        new DataInputStream(
            new BufferedInputStream(
                new GZIPInputStream(Files.newInputStream(file), BUFFER_BYTES)))) {
      if (in.readInt() != FORMAT) {
        return;
      }
      IntStream.Builder named = IntStream.builder();
      for (int count = in.readInt(); count > 0; count--) {
        named.add(number(in.readUTF()));
      }
      int[] ours = named.build().toArray();
      for (int programs = in.readInt(); programs > 0; programs--) {
        String key = in.readUTF();
        NumberSet stored = new NumberSet(in.readNBytes(Math.max(0, in.readInt())));
        if (!functions.containsKey(key)) {
          functions.put(key, renumber(stored, ours));
        }
      }
    }
  }

  private static NumberSet renumber(NumberSet stored, int[] ours) throws IOException {
    BitSet set = new BitSet();
    for (int number : stored.toArray()) {
      if (number < 0 || number >= ours.length) {
        throw new IOException("it is damaged");
      }
      set.set(ours[number]);
    }
    return NumberSet.of(set);
  }

  byte[] toBytes() throws IOException {
    var bytes = new ByteArrayOutputStream();
    try (var out = new DataOutputStream(new BufferedOutputStream(quickGzip(bytes), BUFFER_BYTES))) {
      out.writeInt(FORMAT);
      out.writeInt(names.size());
      for (String name : names) {
        out.writeUTF(name);
      }
      out.writeInt(functions.size());
      for (Map.Entry<String, NumberSet> program : functions.entrySet()) {
        out.writeUTF(program.getKey());
        out.writeInt(program.getValue().gaps().length);
        out.write(program.getValue().gaps());
      }
    }
    return bytes.toByteArray();
  }

  private static OutputStream quickGzip(OutputStream out) throws IOException {
    return new GZIPOutputStream(out, BUFFER_BYTES) {
      {
        def.setLevel(Deflater.BEST_SPEED);
      }
    };
  }
}
