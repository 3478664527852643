package syzdiff.patchfocus.focus;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import syzdiff.patchfocus.binary.KernelBinary;
import syzdiff.patchfocus.dwarf.CType;
import syzdiff.patchfocus.dwarf.DebugTypes;
import syzdiff.patchfocus.dwarf.Unit;
import syzdiff.patchfocus.dwarf.UnitTypes;
import syzdiff.patchfocus.guards.ChangedCheck;
import syzdiff.patchfocus.guards.EditedFunction;
import syzdiff.patchfocus.lines.SeriesSides;
import syzdiff.patchfocus.source.CFile;
import syzdiff.patchfocus.source.SourceFunction;
import syzdiff.patchfocus.source.Statement;

/**
 * Finds the code that reads a field which the patch writes, or whose value a removed check bounded.
 * A bad value does its harm there, often in a later call.
 */
final class FieldReaders {
  /** A field with more readers, such as skb->len, leads nowhere in particular. */
  private static final int MAX_READERS = 24;

  /** A patch that writes more fields is a rewrite, whose own lines are the better aim. */
  private static final int MAX_FIELDS = 16;

  /** Each costs the decoding of its types. */
  private static final int MAX_FILES = 8;

  /** A name this long belongs to one structure, even where the type before it is not known. */
  private static final int DISTINCTIVE_LENGTH = 12;

  /** A variable, or the result of a call, with the fields that follow it. */
  private static final Pattern ACCESS =
      Pattern.compile("(\\)|(?<![\\w.>])[A-Za-z_]\\w*+)((?:(?:\\[[^]]*+])*+(?:->|\\.)\\w++)++)");

  private static final Pattern STEP = Pattern.compile("(->|\\.)(\\w++)");
  private static final Pattern STORE = Pattern.compile("(\\[[^]]*+])*+\\s*+=(?!=)");
  private static final Pattern UPDATE =
      Pattern.compile("(\\[[^]]*+])*+\\s*+(\\+\\+|--|([-+|&^*/%]|<<|>>)?=(?!=))");
  private static final Pattern VARIABLE = Pattern.compile("(?<![\\w.>])[a-z_]\\w*+(?![(.\\[]|->)");

  /**
   * A use of a field in the source.
   *
   * @param through the members that lead from the root to the structure
   * @param members the field, as a path of members within that structure
   */
  private record Access(
      String path, int line, String root, List<String> through, List<String> members, String rest) {
    boolean overlaps(Access other) {
      int common = Math.min(members.size(), other.members().size());
      return members.subList(0, common).equals(other.members().subList(0, common));
    }
  }

  /** A field, with the name of its structure if that is known. */
  private record Field(Access access, Optional<String> owner) {}

  private final KernelBinary binary;
  private final SeriesSides sides;
  private final DebugTypes types;
  private final Map<List<Object>, Field> fields = new LinkedHashMap<>();

  FieldReaders(KernelBinary binary, SeriesSides sides) {
    this.binary = binary;
    this.sides = sides;
    types = new DebugTypes(binary.debugInfo());
  }

  /** The lines of the patched source that read such fields, by file. */
  Map<String, BitSet> find(List<EditedFunction> edited, List<ChangedCheck> checks) {
    checks.forEach(this::addBounded);
    for (EditedFunction function : edited) {
      for (Statement statement : function.editedStatements()) {
        accesses(function.path(), statement.first(), statement.text())
            .filter(access -> UPDATE.matcher(access.rest()).lookingAt())
            .forEach(access -> add(access, function.name()));
      }
    }
    Map<String, BitSet> readers = new TreeMap<>();
    for (Field field : fields.size() > MAX_FIELDS ? List.<Field>of() : fields.values()) {
      for (Access reader : readersOf(field)) {
        readers.computeIfAbsent(reader.path(), path -> new BitSet()).set(reader.line());
      }
    }
    return readers;
  }

  private void addBounded(ChangedCheck check) {
    CFile file = sides.base().file(check.path());
    if (check instanceof ChangedCheck.Branching branching) {
      String tested =
          branching.ways().stream().map(ChangedCheck.Way::operand).collect(Collectors.joining(" "));
      String function = branching.owner().name();
      accesses(check.path(), check.line(), tested).forEach(access -> add(access, function));
      // A checked variable is often stored in a field right afterwards.
      Set<String> variables = variablesIn(accessless(tested));
      for (Statement later : branching.guard().following()) {
        accesses(check.path(), later.first(), later.text())
            .filter(access -> STORE.matcher(access.rest()).lookingAt())
            .filter(access -> !Collections.disjoint(variables, variablesIn(access.rest())))
            .forEach(access -> add(access, function));
      }
    } else if (check instanceof ChangedCheck.Branchless) {
      // The entry of a table names the field that its limit was for.
      String function = file.functionAt(check.line()).map(SourceFunction::name).orElse("");
      BitSet lines = RegistrationLines.ofEntry(file, check.line());
      lines.set(check.line());
      lines.stream()
          .boxed()
          .flatMap(line -> accesses(check.path(), line, file.code(line)))
          .forEach(access -> add(access, function));
    }
  }

  private static String accessless(String code) {
    return ACCESS.matcher(code).replaceAll("");
  }

  private static Set<String> variablesIn(String code) {
    return VARIABLE.matcher(code).results().map(MatchResult::group).collect(Collectors.toSet());
  }

  private void add(Access access, String function) {
    if (fields.size() <= MAX_FIELDS) {
      Optional<String> owner = ownerOf(access, function);
      fields.putIfAbsent(List.of(owner, access.members()), new Field(access, owner));
    }
  }

  /** In the units of its folder. If many have the name, only a file's private field is of use. */
  private List<Access> readersOf(Field field) {
    String home = field.access().path();
    String folder = home.substring(0, home.lastIndexOf('/') + 1);
    List<String> near =
        binary.debugInfo().units().stream()
            .map(Unit::path)
            .filter(path -> path.startsWith(folder) && path.indexOf('/', folder.length()) < 0)
            .filter(
                path -> path.equals(home) || hasAccess(sides.patched().text(path), field.access()))
            .limit(MAX_FILES + 1)
            .toList();
    if (near.size() > MAX_FILES
        && field.owner().filter(owner -> isDefinedIn(home, owner)).isEmpty()) {
      return List.of();
    }
    List<Access> readers = new ArrayList<>();
    for (String path : near.size() > MAX_FILES ? List.of(home) : near) {
      CFile file = sides.patched().file(path);
      for (int line = 1; line <= file.size(); line++) {
        Optional<SourceFunction> function = file.functionAt(line);
        if (function.isPresent() && file.code(line).contains(field.access().members().getFirst())) {
          accesses(path, line, file.code(line))
              .filter(access -> access.overlaps(field.access()))
              .filter(access -> !STORE.matcher(access.rest()).lookingAt())
              .filter(access -> isSame(field, access, function.get().name()))
              .forEach(readers::add);
        }
      }
    }
    return readers.size() > MAX_READERS ? List.of() : readers;
  }

  private boolean isDefinedIn(String path, String struct) {
    return sides.patched().text(path).contains("struct " + struct + " {");
  }

  private static boolean hasAccess(String text, Access access) {
    String field = String.join(".", access.members());
    for (int at = text.indexOf(field); at > 0; at = text.indexOf(field, at + 1)) {
      int end = at + field.length();
      if ((text.charAt(at - 1) == '>' || text.charAt(at - 1) == '.')
          && (end == text.length() || !Character.isJavaIdentifierPart(text.charAt(end)))) {
        return true;
      }
    }
    return false;
  }

  private boolean isSame(Field field, Access access, String function) {
    Optional<String> owner = field.owner().flatMap(known -> ownerOf(access, function));
    return owner.isPresent()
        ? owner.equals(field.owner())
        : access.members().equals(field.access().members())
            && String.join(".", access.members()).length() >= DISTINCTIVE_LENGTH;
  }

  private Optional<String> ownerOf(Access access, String function) {
    Optional<UnitTypes> unit = types.ofFile(access.path());
    Optional<CType> type =
        unit.flatMap(own -> own.function(function))
            .map(definition ->
                definition
                    .parameters()
                    .getOrDefault(access.root(), definition.locals().get(access.root())))
            .or(() ->
                unit.flatMap(own -> own.variable(access.root())).map(UnitTypes.Variable::type));
    for (String member : access.through()) {
      type =
          type.flatMap(FieldReaders::structOf)
              .flatMap(s -> s.member(member))
              .map(CType.Member::type);
    }
    return type.flatMap(FieldReaders::structOf).map(CType.Struct::name);
  }

  private static Optional<CType.Struct> structOf(CType type) {
    return switch (type) {
      case CType.Struct struct -> Optional.of(struct);
      case CType.Pointer pointer -> structOf(pointer.target());
      case CType.Array array -> structOf(array.element());
      default -> Optional.empty();
    };
  }

  private static Stream<Access> accesses(String path, int line, String code) {
    return ACCESS
        .matcher(code)
        .results()
        .map(access -> {
          List<String> through = new ArrayList<>();
          List<String> members = new ArrayList<>();
          for (Matcher step = STEP.matcher(access.group(2).replaceAll("\\[[^]]*+]", ""));
              step.find(); ) {
            if (step.group(1).equals("->")) {
              through.addAll(members);
              members.clear();
            }
            members.add(step.group(2));
          }
          return new Access(
              path, line, access.group(1), through, members, code.substring(access.end()));
        });
  }
}
