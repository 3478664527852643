package syzdiff.prog.program;

import java.util.List;
import syzdiff.prog.types.ArrayType;
import syzdiff.prog.types.Direction;

/** An array. Its elements follow each other without gaps. */
public record ArrayArg(ArrayType type, Direction direction, List<Arg> elements) implements Arg {
  public ArrayArg {
    elements = List.copyOf(elements);
  }

  @Override
  public long size() {
    long size = 0;
    for (Arg element : elements) {
      size += element.size();
    }
    return size;
  }

  @Override
  public List<Arg> children() {
    return elements;
  }

  @Override
  public Arg withChildren(List<Arg> children) {
    return new ArrayArg(type, direction, children);
  }
}
