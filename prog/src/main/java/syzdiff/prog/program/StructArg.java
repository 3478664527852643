package syzdiff.prog.program;

import java.util.ArrayList;
import java.util.List;
import syzdiff.prog.types.Direction;
import syzdiff.prog.types.Layout;
import syzdiff.prog.types.StructType;

/** A struct, with one argument for each field. */
public record StructArg(StructType type, Direction direction, List<Arg> fields) implements Arg {
  public StructArg {
    fields = List.copyOf(fields);
  }

  public Layout layout() {
    return new Layout(type, i -> fields.get(i).size());
  }

  public StructArg withField(int index, Arg field) {
    List<Arg> changed = new ArrayList<>(fields);
    changed.set(index, field);
    return new StructArg(type, direction, changed);
  }

  @Override
  public long size() {
    return type.isVariable() ? layout().size() : type.size();
  }

  @Override
  public List<Arg> children() {
    return fields;
  }

  @Override
  public Arg withChildren(List<Arg> children) {
    return new StructArg(type, direction, children);
  }
}
