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

  /** Templates can ask for ever new instances. This is far more than all of syzkaller's need. */
  private static final int MAX_INSTANCES = 250_000;

  private static final int BYTES_PER_FIELD = 256;

  record Instance(Type type, Declaration.Aggregate declaration, Substitution substitution) {}

  private final Map<String, Type> byName = new HashMap<>();
  private final List<Instance> all = new ArrayList<>();
  private final Expansion expansion;

  Instances(Expansion expansion) {
    this.expansion = expansion;
  }

  Type of(Declaration.Aggregate declaration, Term.Name use) {
    Substitution substitution = new Substitution(use, declaration.parameters(), expansion);
    String name = use.options().isEmpty() ? use.name() : use.spelling();
    Type type = byName.get(name);
    if (type == null) {
      if (all.size() == MAX_INSTANCES) {
        throw new DescriptionException(
            "%s: there are over %d structs and unions; does %s expand without end?"
                .formatted(use.at(), MAX_INSTANCES, use.name()));
      }
      expansion.spend(BYTES_PER_FIELD * (1L + declaration.members().size()), use.at());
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
