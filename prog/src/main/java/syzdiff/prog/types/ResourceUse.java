package syzdiff.prog.types;

import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The resources and file names that a call's types mention. */
record ResourceUse(
    List<Resource> required,
    List<Resource> accepted,
    List<Resource> made,
    List<Resource> alwaysMade,
    boolean takesFileName) {

  static ResourceUse of(Syscall call) {
    Walk walk = new Walk();
    Resource result = call.result();
    if (result != null) {
      walk.note(result, Direction.OUT, false);
    }
    for (Field arg : call.args()) {
      walk.visit(arg.type(), Direction.IN, false);
    }
    return new ResourceUse(
        List.copyOf(walk.required),
        List.copyOf(walk.accepted),
        List.copyOf(walk.made),
        List.copyOf(walk.alwaysMade),
        walk.files);
  }

  private record Visit(Type type, Direction direction, boolean optional) {}

  private static final class Walk {
    final Set<Resource> required = new LinkedHashSet<>();
    final Set<Resource> accepted = new LinkedHashSet<>();
    final Set<Resource> made = new LinkedHashSet<>();
    final Set<Resource> alwaysMade = new LinkedHashSet<>();
    final Set<Visit> seen = new HashSet<>();
    boolean files;

    void visit(Type type, Direction direction, boolean optional) {
      switch (type) {
        case ResourceType use -> note(use.resource(), direction, optional || use.optional());
        case PointerType pointer ->
            visit(pointer.element(), pointer.direction(), optional || pointer.optional());
        case ArrayType array -> visit(array.element(), direction, optional);
        case StructType struct -> visitStruct(struct, direction, optional);
        case UnionType union -> {
          if (seen.add(new Visit(union, direction, optional))) {
            boolean avoidable = optional || union.options().size() > 1;
            for (Field option : union.options()) {
              visit(option.type(), option.directionWithin(direction), avoidable);
            }
          }
        }
        case BufferType buffer ->
            files |= buffer.kind() == BufferType.Kind.FILENAME && direction != Direction.OUT;
        case NumberType number -> {}
        case VmaType vma -> {}
      }
    }

    private void visitStruct(StructType struct, Direction direction, boolean optional) {
      // Times are described as resources of clock_gettime, yet any number will do.
      boolean time = struct.name().equals("timespec") || struct.name().equals("timeval");
      if (!(time && direction == Direction.IN)
          && seen.add(new Visit(struct, direction, optional))) {
        for (int i = 0; i < struct.fields().size(); i++) {
          visit(struct.fields().get(i).type(), struct.directionOf(i, direction), optional || time);
        }
      }
    }

    private void note(Resource resource, Direction direction, boolean optional) {
      if (direction != Direction.IN) {
        made.add(resource);
      }
      if (direction != Direction.OUT) {
        accepted.add(resource);
      }
      if (direction != Direction.INOUT && !optional) {
        (direction == Direction.IN ? required : alwaysMade).add(resource);
      }
    }
  }
}
