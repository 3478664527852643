package syzdiff.prog.program;

import java.util.BitSet;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Which calls hang together. Each variable must be defined once, as in a {@link Program}. */
public final class Dependencies {
  private final List<BitSet> used;
  private final List<BitSet> defined;
  private final List<List<String>> files;

  public Dependencies(List<Call> calls) {
    used = calls.stream().map(Call::usedVariables).toList();
    defined = calls.stream().map(Call::definedVariables).toList();
    files = calls.stream().map(FileNames::of).toList();
  }

  /** The given call, the calls that make its resources, those that make theirs, and so on. */
  public BitSet withCreators(int call) {
    BitSet calls = new BitSet();
    calls.set(call);
    BitSet needed = (BitSet) used.get(call).clone();
    for (int i = call - 1; i >= 0; i--) {
      if (defined.get(i).intersects(needed)) {
        calls.set(i);
        needed.or(used.get(i));
      }
    }
    return calls;
  }

  /** The given call and all that are tied to it by a chain of shared resources or file names. */
  public BitSet connectedTo(int call) {
    BitSet calls = new BitSet();
    BitSet variables = new BitSet();
    Set<String> names = new HashSet<>();
    int before = -1;
    while (calls.cardinality() > before) {
      before = calls.cardinality();
      for (int i = 0; i < used.size(); i++) {
        if (i == call
            || used.get(i).intersects(variables)
            || defined.get(i).intersects(variables)
            || !Collections.disjoint(names, files.get(i))) {
          calls.set(i);
          variables.or(used.get(i));
          variables.or(defined.get(i));
          names.addAll(files.get(i));
        }
      }
    }
    return calls;
  }
}
