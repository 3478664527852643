package syzdiff.patchfocus.source;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import syzdiff.prog.api.Internal;

/** The shape of a C file. Lines count from 1, and one outside the file is blank. */
public final class CFile {
  private static final Pattern DIRECTIVE = Pattern.compile("\\s*+#\\s*+(\\w*+)\\s*+(.*)");
  private static final Pattern NAME = Pattern.compile("\\w+");

  /** One branch of an #if, inside those of {@code outer}; all its terms must hold. */
  private record Branch(List<Condition> terms, @Nullable Branch outer) {}

  private final List<String> code;
  private final boolean[] directive;
  private final @Nullable String[] macros;
  private final @Nullable Branch[] branches;
  private final TreeMap<Integer, SourceFunction> functions = new TreeMap<>();
  private final TreeMap<Integer, BracedDefinition> declarations = new TreeMap<>();
  private final Set<String> macroNames = new HashSet<>();
  private final List<String> plain;

  public CFile(List<String> lines) {
    code = CodeText.strip(lines, false, false);
    directive = new boolean[lines.size()];
    macros = new String[lines.size()];
    branches = new Branch[lines.size()];
    plain = new ArrayList<>(code);
    readDirectives();
    Outline.definitions(
        plain,
        function -> functions.put(function.first(), function),
        declaration -> declarations.put(declaration.first(), declaration));
  }

  public int size() {
    return code.size();
  }

  /** The line without comments and without the insides of its literals. */
  public String code(int line) {
    return has(line) ? code.get(line - 1) : "";
  }

  public boolean isDirective(int line) {
    return has(line) && directive[line - 1];
  }

  /** The macro whose definition the line is part of. */
  public Optional<String> macroAt(int line) {
    return Optional.ofNullable(has(line) ? macros[line - 1] : null);
  }

  public Optional<SourceFunction> functionAt(int line) {
    return Optional.ofNullable(functions.floorEntry(line))
        .map(Map.Entry::getValue)
        .filter(function -> line <= function.last());
  }

  @Internal
  public boolean definesMacro(String name) {
    return macroNames.contains(name);
  }

  @Internal
  public Optional<BracedDefinition> declarationAt(int line) {
    return Optional.ofNullable(declarations.floorEntry(line))
        .map(Map.Entry::getValue)
        .filter(declaration -> line <= declaration.last());
  }

  public List<Statement> statements(SourceFunction function) {
    return Outline.statements(plain, function);
  }

  /** What the #if lines around a line ask for, outermost first. */
  public List<Condition> conditions(int line) {
    List<Condition> conditions = new ArrayList<>();
    for (Branch at = has(line) ? branches[line - 1] : null; at != null; at = at.outer()) {
      conditions.addAll(at.terms());
    }
    return conditions.reversed();
  }

  private boolean has(int line) {
    return line >= 1 && line <= code.size();
  }

  private void readDirectives() {
    Branch branch = null;
    for (int i = 0; i < code.size(); i++) {
      branches[i] = branch;
      if (code.get(i).indexOf('#') < 0 || !DIRECTIVE.matcher(code.get(i)).lookingAt()) {
        continue;
      }
      int first = i;
      while (code.get(i).endsWith("\\") && i + 1 < code.size()) {
        i++;
      }
      Matcher line =
          DIRECTIVE.matcher(String.join(" ", code.subList(first, i + 1)).replace("\\", ""));
      String keyword = line.lookingAt() ? line.group(1) : "";
      Matcher name = NAME.matcher(keyword.equals("define") ? line.group(2) : "");
      String macro = name.lookingAt() ? name.group() : null;
      if (macro != null) {
        macroNames.add(macro);
      }
      for (int part = first; part <= i; part++) {
        directive[part] = true;
        macros[part] = macro;
        branches[part] = branch;
        plain.set(part, "");
      }
      branch = keyword.isEmpty() ? branch : follow(branch, keyword, line.group(2));
    }
  }

  private static @Nullable Branch follow(@Nullable Branch branch, String keyword, String argument) {
    if (keyword.startsWith("if")) {
      return new Branch(List.of(new Condition(argument, !keyword.equals("ifndef"))), branch);
    }
    if (branch == null || !List.of("else", "elif", "endif").contains(keyword)) {
      return branch;
    }
    if (keyword.equals("endif")) {
      return branch.outer();
    }
    List<Condition> terms = new ArrayList<>(branch.terms());
    terms.add(terms.removeLast().negated());
    if (keyword.equals("elif")) {
      terms.add(new Condition(argument, true));
    }
    return new Branch(terms, branch.outer());
  }
}
