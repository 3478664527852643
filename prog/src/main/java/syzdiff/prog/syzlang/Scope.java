package syzdiff.prog.syzlang;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The declarations of all files by name. Types, flags and calls each have a namespace. */
final class Scope {
  /** Flags of this name only list constants for extraction. */
  private static final String UNNAMED = "_";

  private final Map<String, Declaration> types = new LinkedHashMap<>();
  private final Map<String, Declaration.Flags> flags = new LinkedHashMap<>();
  private final Diagnostics diagnostics;

  Scope(List<ParsedFile> files, Diagnostics diagnostics) {
    this.diagnostics = diagnostics;
    Map<String, Declaration.Call> calls = new HashMap<>();
    for (ParsedFile file : files) {
      for (Declaration declaration : file.declarations()) {
        switch (declaration) {
          case Declaration.Call call -> add(calls, call);
          case Declaration.Flags set -> add(flags, set);
          case Declaration.Resource resource -> add(types, resource);
          case Declaration.Alias alias -> add(types, alias);
          case Declaration.Aggregate aggregate -> add(types, aggregate);
          case Declaration.Define define -> {}
        }
      }
    }
  }

  @Nullable Declaration type(String name) {
    return types.get(name);
  }

  Declaration.@Nullable Flags flags(String name) {
    return flags.get(name);
  }

  private <D extends Declaration> void add(Map<String, D> namespace, D declaration) {
    if (declaration.name().equals(UNNAMED)) {
      return;
    }
    D earlier = namespace.putIfAbsent(declaration.name(), declaration);
    if (earlier != null) {
      diagnostics.error(
          declaration.at(), declaration.name() + " is already declared at " + earlier.at());
    }
  }
}
