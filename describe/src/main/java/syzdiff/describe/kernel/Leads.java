package syzdiff.describe.kernel;

import com.google.common.base.Suppliers;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import syzdiff.describe.c.CDefinition;
import syzdiff.describe.c.CExpression;
import syzdiff.patchfocus.binary.Site;
import syzdiff.patchfocus.binary.Symbol;
import syzdiff.patchfocus.series.ChangedLine;
import syzdiff.patchfocus.series.HunkLine;
import syzdiff.patchfocus.source.CFile;
import syzdiff.patchfocus.source.SourceFunction;
import syzdiff.prog.api.Internal;

/** What the patch changes, and the functions that lead there. */
@Internal
public final class Leads {
  /** The distance of what has no way to the change, or none short enough to mean something. */
  public static final int FAR = 1000;

  /** The distance of a table whose only tie to the change is its source file. */
  public static final int SAME_FILE = 200;

  /** Is added to the distance of a way that rests on guesses about calls through pointers. */
  public static final int GUESSED = 300;

  /** About eight calls. Beyond that, guesses about calls through pointers lead everywhere. */
  private static final int MAX_DISTANCE = 150;

  /** The functions so near to the change that what they test decides whether it runs. */
  private static final int NEAREST = 12;

  /** Each costs the decoding of its code. */
  private static final int MAX_FUNCTIONS = 500;

  /** As far as a guess within the subsystem of the change is believed. */
  private static final int GUESS_IN_SUBSYSTEM = 80;

  private static final int MAX_INITIALISER_LINES = 12;
  private static final Pattern WORD = Pattern.compile("[\\w-]+");

  private final PatchedKernel kernel;
  private final Map<Symbol, Integer> functions = new LinkedHashMap<>();
  private final Map<String, Integer> byName = new HashMap<>();
  private final Map<String, TreeSet<Integer>> lines = new TreeMap<>();
  private final Set<String> changedData = new HashSet<>();
  private final Set<String> addedData = new HashSet<>();
  private final Supplier<Map<String, Integer>> mentions = Suppliers.memoize(this::findMentions);

  Leads(PatchedKernel kernel) {
    this.kernel = kernel;
    kernel
        .focus()
        .callers()
        .forEach((function, distance) -> {
          if (functions.isEmpty()
              || (distance <= MAX_DISTANCE && functions.size() < MAX_FUNCTIONS)) {
            functions.put(function, distance);
          }
        });
    kernel.focus().series().ifPresent(series -> series.changedLines().forEach(this::addFile));
    Set<Symbol> likely = likely();
    functions.replaceAll(
        (function, distance) -> likely.contains(function) ? distance : distance + GUESSED);
    functions.forEach(
        (function, distance) -> byName.merge(function.sourceName(), distance, Math::min));
    for (String name : kernel.focus().changedFunctions()) {
      Optional<Symbol> symbol = kernel.binary().symbols().named(name);
      if (lines.isEmpty() && symbol.isPresent() && !symbol.get().function()) {
        changedData.add(name);
      }
    }
  }

  /** The nearest first, were it not for {@link #GUESSED}. */
  public Map<Symbol, Integer> functions() {
    return Collections.unmodifiableMap(functions);
  }

  /** Those whose way to the change is by direct calls, or stays in its subsystem. */
  private Set<Symbol> likely() {
    Set<Symbol> direct = new HashSet<>();
    Set<Symbol> likely = new HashSet<>();
    Set<String> folders = changedFiles().stream().map(Leads::subsystem).collect(Collectors.toSet());
    functions.forEach((function, distance) -> {
      if (direct.isEmpty() || holdsTarget(function) || mentionsAny(function, direct)) {
        direct.add(function);
      }
      boolean near =
          kernel
              .binary()
              .debugInfo()
              .unitAt(function.address())
              .map(unit -> subsystem(unit.path()))
              .filter(folders::contains)
              // What fs/ or mm/ exports is in the tables of every driver.
              .filter(
                  folder -> !function.file().isEmpty() || folder.indexOf('/') < folder.length() - 1)
              .isPresent();
      if (direct.contains(function) || (near && distance <= GUESS_IN_SUBSYSTEM)) {
        likely.add(function);
      }
    });
    return likely;
  }

  /** The functions that hold the change, and their nearest callers. */
  public List<Symbol> nearest() {
    return functions.keySet().stream()
        .filter(each -> functions.getOrDefault(each, FAR) < GUESSED)
        .limit(NEAREST)
        .toList();
  }

  public int distance(String function) {
    return byName.getOrDefault(function, FAR);
  }

  /** The distance of the function that a field points to. */
  public int distance(StaticValue pointer) {
    return pointer.symbol().map(function -> functions.getOrDefault(function, FAR)).orElse(FAR);
  }

  public Set<String> changedFiles() {
    return Collections.unmodifiableSet(lines.keySet());
  }

  public boolean isChanged(String path, int first, int last) {
    TreeSet<Integer> changed = lines.get(path);
    return changed != null && !changed.subSet(first, true, last, true).isEmpty();
  }

  /** Whether a name or a string is in a declaration, or an entry of a table, that is changed. */
  public boolean isInChangedData(String word) {
    return changedData.contains(word);
  }

  /** Whether the patch brings in a table or an entry of this name, which base then lacks. */
  public boolean isNew(String word) {
    return addedData.contains(word)
        && kernel.focus().series().stream()
            .flatMap(series -> series.changes().stream())
            .flatMap(change -> change.hunks().stream())
            .flatMap(hunk -> hunk.lines().stream())
            .noneMatch(line -> line.kind() == HunkLine.Kind.REMOVED && line.text().contains(word));
  }

  /** The distance of the nearest function whose source uses a member or a name. */
  public int distanceOfUse(String name) {
    return mentions.get().getOrDefault(name, FAR);
  }

  private boolean holdsTarget(Symbol function) {
    return kernel
        .binary()
        .pointsOf(function)
        .longStream()
        .anyMatch(kernel.focus().aim().targets()::contains);
  }

  private boolean mentionsAny(Symbol function, Set<Symbol> others) {
    return kernel.binary().flow(function).sites().stream()
        .anyMatch(site ->
            (site instanceof Site.Call call
                    && others.contains(kernel.binary().symbols().functionAt(call.callee())))
                || (site instanceof Site.Reference use && others.contains(use.symbol())));
  }

  /** Such as drivers/hid, or mm. */
  private static String subsystem(String path) {
    return path.replaceFirst("^([^/]+/([^/]+/)?).*", "$1");
  }

  private void addFile(String path, List<ChangedLine> changed) {
    CFile file = kernel.source().file(path);
    List<String> text = kernel.source().lines(path);
    for (ChangedLine line : changed) {
      lines.computeIfAbsent(path, key -> new TreeSet<>()).add(line.line());
      Optional<SourceFunction> function = file.functionAt(line.line());
      function.ifPresent(holder -> byName.put(holder.name(), 0));
      if (function.isEmpty() && line.line() <= text.size()) {
        addData(text, line);
        if (line.added()) {
          WORD.matcher(line.text()).results().forEach(word -> addedData.add(word.group()));
        }
      }
    }
  }

  /** An entry's name comes first, so the lines back to its brace are what tells which it is. */
  private void addData(List<String> text, ChangedLine line) {
    for (int at = line.line(); at > 0 && at > line.line() - MAX_INITIALISER_LINES; at--) {
      String code = text.get(at - 1);
      boolean declaration = !code.startsWith("\t") && !code.startsWith(" ");
      if (declaration && !(line.added() && at == line.line())) {
        return;
      }
      WORD.matcher(code).results().forEach(word -> changedData.add(word.group()));
      if (declaration || code.contains("{") || (code.contains("}") && at < line.line())) {
        return;
      }
    }
  }

  private Map<String, Integer> findMentions() {
    Map<String, Integer> found = new HashMap<>();
    for (Symbol symbol : nearest()) {
      kernel
          .units()
          .function(symbol)
          .ifPresent(function -> addMentions(function, functions.getOrDefault(symbol, FAR), found));
    }
    // A changed function that is always inlined has no symbol.
    for (String path : lines.keySet()) {
      kernel
          .types()
          .ofFile(path)
          .map(kernel.units()::of)
          .ifPresent(unit ->
              byName.entrySet().stream()
                  .filter(entry -> entry.getValue() == 0)
                  .flatMap(entry -> unit.function(entry.getKey()).stream())
                  .forEach(function -> addMentions(function, 0, found)));
    }
    return found;
  }

  private static void addMentions(CDefinition function, int distance, Map<String, Integer> found) {
    function
        .body()
        .expressions()
        .forEach(part -> {
          if (part instanceof CExpression.Access access) {
            found.merge(access.member(), distance, Math::min);
          } else if (part instanceof CExpression.Name(String name)
              && name.equals(name.toUpperCase(Locale.ROOT))) {
            found.merge(name, distance, Math::min);
          }
        });
  }
}
