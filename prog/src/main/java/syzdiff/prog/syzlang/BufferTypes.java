package syzdiff.prog.syzlang;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import syzdiff.prog.types.ArrayType;
import syzdiff.prog.types.BufferType;
import syzdiff.prog.types.BufferType.Kind;
import syzdiff.prog.types.ConstType;
import syzdiff.prog.types.IntFormat;
import syzdiff.prog.types.IntType;
import syzdiff.prog.types.Type;

/** Compiles the built-in types whose value is a run of bytes. */
final class BufferTypes {
  /** Each value of a string is stored with its padding. Real ones stay within a few pages. */
  private static final int MAX_STRING_BYTES = 1 << 16;

  private final Values values;
  private final Expansion expansion;

  BufferTypes(Values values, Expansion expansion) {
    this.values = values;
    this.expansion = expansion;
  }

  /** Compiles the use, or gives null if it is no buffer type. */
  @Nullable BufferType compile(Use use) {
    return switch (use.name()) {
      case "string" -> string(use, true);
      case "stringnoz" -> string(use, false);
      case "void" -> {
        use.expectOptions(0, 0, "");
        yield BufferType.VOID;
      }
      case "compressed_image" -> {
        use.expectOptions(0, 0, "");
        yield unbounded(Kind.COMPRESSED_IMAGE, "", false);
      }
      case "text" -> {
        use.expectOptions(1, 1, "[instruction set]");
        yield unbounded(Kind.TEXT, use.option(0).word(), false);
      }
      case "glob" -> {
        use.expectOptions(1, 1, "[\"pattern\"]");
        if (!(use.option(0) instanceof Term.Text pattern)) {
          throw new Mistake(use.option(0).at(), "the pattern must be in quotes");
        }
        yield unbounded(Kind.GLOB, pattern.bytes(), true);
      }
      default -> null;
    };
  }

  /** An array, which is a buffer if its elements are plain or constant bytes. */
  Type array(Use use, Type element, long minCount, long maxCount) {
    if (element instanceof IntType plain
        && plain.range() == null
        && plain.format().equals(IntFormat.INT8)) {
      return BufferType.blob(minCount, maxCount);
    }
    if (element instanceof ConstType constant
        && constant.format().equals(IntFormat.INT8)
        && minCount == maxCount
        && minCount <= MAX_STRING_BYTES) {
      expansion.spend(minCount, use.at());
      String bytes = String.valueOf((char) constant.value()).repeat((int) minCount);
      return new BufferType(Kind.STRING, minCount, maxCount, List.of(bytes), "", false);
    }
    return new ArrayType(element, minCount, maxCount);
  }

  private BufferType string(Use use, boolean terminated) {
    use.expectOptions(0, 2, "[value or flags, size]");
    if (use.options().isEmpty()) {
      return unbounded(Kind.STRING, "", terminated);
    }
    long size = use.options().size() == 2 ? values.integer(use.option(1)) : 0;
    if (size < 0 || size > MAX_STRING_BYTES) {
      throw new Mistake(use.option(1).at(), "a string has at most " + MAX_STRING_BYTES + " bytes");
    }
    Term content = use.option(0);
    if (content.word().equals("filename")) {
      return size == 0
          ? unbounded(Kind.FILENAME, "", terminated)
          : new BufferType(Kind.FILENAME, size, size, List.of(), "", terminated);
    }
    List<String> choices = new ArrayList<>();
    for (String text : texts(content)) {
      expansion.spend(Expansion.ITEM_BYTES + Math.max(size, text.length()), use.at());
      String bytes = terminated ? text + '\0' : text;
      if (size != 0 && bytes.length() > size) {
        throw new Mistake(content.at(), '"' + text + "\" does not fit in " + size + " bytes");
      }
      choices.add(bytes + "\0".repeat((int) Math.max(0, size - bytes.length())));
    }
    int length = choices.getFirst().length();
    boolean fixed = choices.stream().allMatch(choice -> choice.length() == length);
    return new BufferType(
        Kind.STRING,
        fixed ? length : 0,
        fixed ? length : Type.UNBOUNDED,
        choices,
        content.word(),
        terminated);
  }

  private List<String> texts(Term content) {
    return content instanceof Term.Text text ? List.of(text.bytes()) : values.stringFlags(content);
  }

  private static BufferType unbounded(Kind kind, String detail, boolean terminated) {
    return new BufferType(kind, 0, Type.UNBOUNDED, List.of(), detail, terminated);
  }
}
