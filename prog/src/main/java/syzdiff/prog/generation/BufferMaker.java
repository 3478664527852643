package syzdiff.prog.generation;

import com.google.common.collect.ImmutableList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import syzdiff.prog.linux.FileCalls;
import syzdiff.prog.program.Bytes;
import syzdiff.prog.program.DataArg;
import syzdiff.prog.program.Images;
import syzdiff.prog.random.Dice;
import syzdiff.prog.types.BufferType;
import syzdiff.prog.types.Direction;
import syzdiff.prog.types.Syscall;

/** Makes the buffers, strings and file names of one call. */
final class BufferMaker {
  /** Around the sizes of a counter, a page, two pages and a full pipe. */
  private static final List<Integer> BOUNDS =
      List.of(
          0, 1, 1, 4, 8, 8, 8, 16, 128, 256, 1024, 4095, 4096, 4096, 4097, 4097, 8192, 8192, 65536);

  /** Contents beyond this are zeros, which cost little to store, send and read. */
  private static final int MAX_CONTENT = 64;

  private static final List<String> WORDS = List.of("syz0", "syz0", "syz1", "a", "0", "1", "");
  private static final List<String> FILES = List.of("./file0", "./file1", "./file2");
  private static final int NAME_MAX = 255;

  /** The choices among the files of a whole tree, and among those of one name. */
  private static final int MAX_MATCHES = 1 << 30;

  private static final int MAX_NAMESAKES = 64;

  private final Dice dice;
  private final Dictionary dictionary;
  private final NumberMaker numbers;
  private final CallMaker owner;
  private final Syscall syscall;
  private @Nullable String subject;
  private int fileNames;

  BufferMaker(
      Dice dice, Dictionary dictionary, NumberMaker numbers, CallMaker owner, Syscall syscall) {
    this.dice = dice;
    this.dictionary = dictionary;
    this.numbers = numbers;
    this.owner = owner;
    this.syscall = syscall;
    this.subject = owner.scope().takeSubjectFile();
  }

  /** {@code alone} says that the buffer is a whole pointee, and not a part of some message. */
  DataArg make(BufferType type, Direction direction, boolean alone) {
    if (direction == Direction.OUT) {
      // Too little room mostly earns an early EINVAL.
      return DataArg.output(type, Math.max(size(type, alone), size(type, alone)));
    }
    DataArg arg =
        switch (type.kind()) {
          case BLOB -> DataArg.of(type, direction, bytes(size(type, alone)));
          case TEXT -> DataArg.of(type, direction, MachineCode.make(dice));
          case COMPRESSED_IMAGE ->
              DataArg.of(type, direction, Images.deflate(bytes(size(type, alone))));
          case STRING, GLOB -> DataArg.of(type, direction, string(type));
          case FILENAME -> DataArg.of(type, direction, terminate(type, fileName()));
        };
    return type.isVariable() ? arg : arg.resized(type.size());
  }

  private int size(BufferType type, boolean alone) {
    long size;
    if (type.maxSize() - type.minSize() <= MAX_CONTENT) {
      size = type.minSize() + dice.upTo(type.maxSize() - type.minSize());
    } else if (alone && !dice.oneIn(3)) {
      size = dice.pick(BOUNDS);
    } else if (!dictionary.integers().isEmpty() && dice.oneIn(6)) {
      size = Math.clamp(dice.pick(dictionary.integers()) + dice.below(2), 0, BOUNDS.getLast());
    } else {
      size = dice.oneIn(2) ? 4L * dice.small(MAX_CONTENT / 4) : dice.small(MAX_CONTENT);
    }
    return (int) Math.clamp(size, type.minSize(), type.maxSize());
  }

  private byte[] bytes(int size) {
    byte[] data = new byte[size];
    int content = Math.min(size, size > 4 * MAX_CONTENT ? Long.BYTES : MAX_CONTENT);
    switch (dice.below(5)) {
      case 0 -> {}
      case 1 -> Arrays.fill(data, 0, content, dice.oneIn(2) ? (byte) 'a' : (byte) 0xff);
      case 2 -> IntStream.range(0, content).forEach(i -> data[i] = (byte) dice.nextLong());
      default -> {
        // Undescribed buffers are mostly structs of small integers.
        int width = dice.oneIn(2) ? Integer.BYTES : Long.BYTES;
        for (int i = 0; i < content; i += width) {
          Bytes.put(data, i, Math.min(width, size - i), numbers.integer(width * Byte.SIZE));
        }
      }
    }
    return data;
  }

  private String string(BufferType type) {
    if (!type.values().isEmpty()) {
      return listed(type.values());
    }
    if (type.kind() == BufferType.Kind.GLOB) {
      return terminate(type, anyMatch(type.detail()));
    }
    List<String> earlier = owner.scope().strings();
    if (!earlier.isEmpty() && dice.oneIn(2)) {
      return terminate(type, dice.pick(earlier));
    }
    if (dice.oneIn(8)) {
      return terminate(type, Long.toString(numbers.integer(Integer.SIZE)));
    }
    if (!dictionary.words().isEmpty() && dice.oneIn(6)) {
      return terminate(type, dice.pick(ImmutableList.copyOf(dictionary.words())));
    }
    return terminate(
        type, dice.oneIn(20) ? "a".repeat(dice.pick(List.of(15, 16, 32, 256))) : dice.pick(WORDS));
  }

  /** The agent expands a pattern. A number after it chooses another match than the first. */
  private String anyMatch(String patterns) {
    boolean anyFile = patterns.contains("**/*");
    return anyFile || (patterns.contains("*") && dice.oneIn(3))
        ? patterns + "#" + dice.below(anyFile ? MAX_MATCHES : MAX_NAMESAKES)
        : patterns;
  }

  private String listed(List<String> values) {
    if (values.size() > 1 && !dictionary.words().isEmpty() && dice.oneIn(2)) {
      // trim() also takes off the terminator and padding.
      List<String> named =
          values.stream().filter(value -> dictionary.words().contains(value.trim())).toList();
      if (!named.isEmpty()) {
        return dice.pick(named);
      }
    }
    return dice.pick(values);
  }

  private String fileName() {
    boolean created = FileCalls.creates(syscall, fileNames++);
    String insisted = subject;
    subject = null;
    if (insisted != null) {
      return created && insisted.equals(".") ? unusedName() : insisted;
    }
    List<String> existing = owner.scope().files();
    if (!owner.isMakingCreator() && dice.oneIn(16)) {
      return oddName();
    }
    if (created) {
      return unusedName();
    }
    if (!existing.isEmpty() && !dice.oneIn(4)) {
      return dice.pick(existing);
    }
    if (FileCalls.opens(syscall)) {
      return dice.oneIn(3) ? "." : unusedName();
    }
    return dice.oneIn(2) ? "." : owner.createFile().orElse(".");
  }

  private String unusedName() {
    List<String> existing = owner.scope().files();
    return FILES.stream()
        .filter(name -> !existing.contains(name))
        .findFirst()
        .orElse(dice.pick(FILES));
  }

  private String oddName() {
    return switch (dice.below(8)) {
      case 0 -> "";
      case 1 -> "./" + "a".repeat(NAME_MAX + dice.below(2));
      case 2 -> dice.pick(FILES) + "/../file0";
      case 3, 4, 5 -> dice.pick(FILES) + "/file0";
      default -> dice.pick(FILES);
    };
  }

  private static String terminate(BufferType type, String text) {
    return type.terminated() ? text + '\0' : text;
  }
}
