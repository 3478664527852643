package syzdiff.prog.program;

import java.util.List;
import syzdiff.prog.types.Direction;
import syzdiff.prog.types.Field;
import syzdiff.prog.types.UnionType;

/** A union, with the index and the value of the chosen option. */
public record UnionArg(UnionType type, Direction direction, int index, Arg option) implements Arg {
  public Field field() {
    return type.options().get(index);
  }

  @Override
  public long size() {
    return type.isVariable() ? option.size() : type.size();
  }

  @Override
  public List<Arg> children() {
    return List.of(option);
  }

  @Override
  public Arg withChildren(List<Arg> children) {
    return new UnionArg(type, direction, index, children.getFirst());
  }
}
