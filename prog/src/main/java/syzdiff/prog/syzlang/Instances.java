package syzdiff.prog.syzlang;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import syzdiff.prog.types.StructType;
import syzdiff.prog.types.Type;
import syzdiff.prog.types.UnionType;

/**
 * The one type object of each struct, union and use of a template. They are handed out before their
 * fields are compiled, which lets types refer to themselves and keeps the compiler's stack flat.
 */
final class Instances {
  /**
   * Templates can ask for ever new instances, so the memory that their names and fields take has a
   * limit. It is several times what all of syzkaller's descriptions need.
   */
  private static final long MAX_BYTES = 64 << 20;

  private static final int BYTES_PER_FIELD = 200;

  record Instance(Type type, Declaration.Aggregate declaration, Substitution substitution) {}

  private final Map<String, Type> byName = new HashMap<>();
  private final List<Instance> all = new ArrayList<>();
  private long bytes;

  Type of(Declaration.Aggregate declaration, Term.Name use) {
    Substitution substitution = new Substitution(use, declaration.parameters());
    String name = use.options().isEmpty() ? use.name() : use.spelling();
    Type type = byName.get(name);
    if (type == null) {
      bytes += name.length() + (long) BYTES_PER_FIELD * declaration.members().size();
      if (bytes > MAX_BYTES) {
        throw new DescriptionException(
            "%s: there are too many structs and unions; does %s expand without end?"
                .formatted(use.at(), use.name()));
      }
      type = declaration.union() ? new UnionType(name) : new StructType(name);
      byName.put(name, type);
      all.add(new Instance(type, declaration, substitution));
    }
    return type;
  }

  /** A live view, which grows as fields are compiled. */
  List<Instance> all() {
    return all;
  }
}
