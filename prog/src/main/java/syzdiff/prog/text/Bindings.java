package syzdiff.prog.text;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import syzdiff.prog.program.Call;

/** The numbers of a program's named variables. A definition counts from the next call on. */
final class Bindings {
  private final Map<String, Integer> defined = new HashMap<>();
  private final List<Map.Entry<String, Integer>> pending = new ArrayList<>();
  private int next;

  int define(String name) {
    pending.add(Map.entry(name, next));
    return next++;
  }

  /** The variable's number, or {@link Call#NONE}. */
  int lookUp(String name) {
    return defined.getOrDefault(name, Call.NONE);
  }

  /** Ends a call. Its definitions stay only if it was read to the end. */
  void endCall(boolean keep) {
    if (keep) {
      pending.forEach(entry -> defined.put(entry.getKey(), entry.getValue()));
    }
    pending.clear();
  }
}
