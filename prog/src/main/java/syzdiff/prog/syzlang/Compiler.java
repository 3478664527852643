package syzdiff.prog.syzlang;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Maps;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import syzdiff.prog.syzlang.DescriptionSet.Mode;
import syzdiff.prog.syzlang.SourceFile.Origin;
import syzdiff.prog.types.CallAttributes.Flag;
import syzdiff.prog.types.Field;
import syzdiff.prog.types.Syscall;
import syzdiff.prog.types.Target;

/** Runs the stages in order. Each reports all of its errors, and the next runs only if none. */
final class Compiler {
  /** Its values were extracted with other kernel options, so the manual files overrule it. */
  private static final String GENERATED_CONSTANTS = "auto.txt.const";

  private record Located(Declaration.Call call, ParsedFile file) {}

  private final Diagnostics diagnostics;
  private final List<ParsedFile> files;
  private final Constants constants;
  private final Values values;
  private final TypeCompiler types;
  private final Expansion expansion = new Expansion();
  private final Instances instances = new Instances(expansion);
  private final IdentityHashMap<Field, Position> positions = new IdentityHashMap<>();
  private final Map<String, Located> declaredCalls = new TreeMap<>();

  private Compiler(
      List<ParsedFile> files, Constants constants, Set<String> ownFiles, Diagnostics diagnostics) {
    this.diagnostics = diagnostics;
    this.files = files;
    this.constants = constants;
    Scope scope = new Scope(files, diagnostics);
    values = new Values(scope, constants, ownFiles, expansion);
    types = new TypeCompiler(scope, values, instances, expansion);
  }

  static Target compile(List<SourceFile> sources, Mode mode, Diagnostics diagnostics) {
    Compiler compiler = of(sources, mode, diagnostics);
    List<Syscall> calls = compiler.compile(mode);
    return new Target(compiler.withBorrowed(calls), compiler.constants.values());
  }

  private static Compiler of(List<SourceFile> sources, Mode mode, Diagnostics diagnostics) {
    List<ParsedFile> files = new ArrayList<>();
    files.add(Parser.parse(DescriptionFiles.prelude(), false, diagnostics));
    for (SourceFile source : sources) {
      if (!source.holdsConstants()) {
        boolean wantAutomatic = mode != Mode.MANUAL || source.origin() == Origin.OWN;
        files.add(Parser.parse(source, wantAutomatic, diagnostics));
      }
    }
    files.removeIf(file -> !file.applies());
    Constants constants = constants(sources, files, diagnostics);
    diagnostics.failOnErrors();

    Set<String> ownFiles =
        sources.stream()
            .filter(s -> s.origin() == Origin.OWN)
            .map(SourceFile::name)
            .collect(toSet());
    return new Compiler(files, constants, ownFiles, diagnostics);
  }

  private List<Syscall> compile(Mode mode) {
    declarations();
    List<Syscall> calls = calls(mode);
    aggregates();
    diagnostics.failOnErrors();
    check(calls);
    return calls;
  }

  /** Adds the {@link BorrowedCalls}. They keep their own types, and share only resources. */
  private List<Syscall> withBorrowed(List<Syscall> own) {
    List<Term.Text> wanted = files.stream().flatMap(file -> file.borrowed().stream()).toList();
    if (wanted.isEmpty()) {
      return own;
    }
    Compiler bundled = of(DescriptionFiles.read(DescriptionSet.BUNDLED), Mode.MANUAL, diagnostics);
    bundled.types.shareResourcesOf(types);
    Map<String, Syscall> offered = Maps.uniqueIndex(bundled.compile(Mode.MANUAL), Syscall::name);
    Map<String, Syscall> all = new TreeMap<>(Maps.uniqueIndex(own, Syscall::name));
    for (Term.Text name : wanted) {
      Syscall call = offered.get(name.bytes());
      if (call == null) {
        diagnostics.error(name.at(), "the bundled descriptions have no call " + name.bytes());
      } else {
        all.putIfAbsent(BorrowedCalls.nameOf(call.name()), call);
      }
    }
    diagnostics.failOnErrors();
    List<Syscall> calls = new ArrayList<>();
    all.forEach((name, call) ->
        calls.add(
            new Syscall(
                calls.size(), name, call.number(), call.args(), call.result(), call.attributes())));
    return calls;
  }

  private static Constants constants(
      List<SourceFile> sources, List<ParsedFile> files, Diagnostics diagnostics) {
    Constants constants = new Constants(diagnostics);
    for (boolean yields : List.of(false, true)) {
      for (SourceFile source : sources) {
        if (source.holdsConstants() && source.name().endsWith(GENERATED_CONSTANTS) == yields) {
          constants.read(source, yields);
        }
      }
    }
    for (ParsedFile file : files) {
      for (Declaration declaration : file.declarations()) {
        if (file.origin() == Origin.OWN && declaration instanceof Declaration.Define define) {
          constants.define(define);
        }
      }
    }
    return constants;
  }

  /** Compiles even what no call uses, so that its author hears of its mistakes. */
  private void declarations() {
    for (ParsedFile file : files) {
      for (Declaration declaration : file.declarations()) {
        diagnostics.attempt(() -> declare(declaration, file));
      }
    }
  }

  private void declare(Declaration declaration, ParsedFile file) {
    switch (declaration) {
      case Declaration.Call call -> declaredCalls.put(call.name(), new Located(call, file));
      case Declaration.Resource resource -> types.resource(resource);
      case Declaration.Flags flags -> values.check(flags);
      case Declaration.Aggregate aggregate when aggregate.parameters().isEmpty() ->
          instances.of(aggregate, new Term.Name(aggregate.at(), aggregate.name(), List.of()));
      case Declaration.Aggregate template -> {}
      case Declaration.Alias alias -> {}
      case Declaration.Define define -> {}
    }
  }

  private List<Syscall> calls(Mode mode) {
    Calls compiler = new Calls(types, values, positions, diagnostics);
    List<Syscall> calls = new ArrayList<>();
    for (Located located : declaredCalls.values()) {
      diagnostics.attempt(() -> {
        Syscall call = compiler.compile(calls.size(), located.call(), located.file());
        if (call != null && (located.file().origin() == Origin.OWN || counts(call, mode))) {
          calls.add(call);
        }
      });
    }
    return calls;
  }

  private static boolean counts(Syscall call, Mode mode) {
    boolean automatic = call.attributes().has(Flag.AUTOMATIC);
    return switch (mode) {
      case MANUAL -> !automatic;
      case AUTO -> automatic || call.attributes().has(Flag.AUTOMATIC_HELPER);
      case ANY -> true;
    };
  }

  private void aggregates() {
    Aggregates aggregates = new Aggregates(types, values, positions, diagnostics);
    for (int i = 0; i < instances.all().size(); i++) {
      Instances.Instance instance = instances.all().get(i);
      diagnostics.attempt(() -> aggregates.define(instance));
    }
  }

  private void check(List<Syscall> calls) {
    ShapeCheck shapes = new ShapeCheck(positions, expansion, diagnostics);
    PathCheck paths = new PathCheck(positions, diagnostics);
    instances.all().forEach(each -> shapes.checkFinite(each.type(), each.declaration().at()));
    for (Syscall call : calls) {
      Position at = Objects.requireNonNull(declaredCalls.get(call.name())).call().at();
      call.args().forEach(arg -> shapes.checkFinite(arg.type(), positions.getOrDefault(arg, at)));
      paths.check(call, at);
    }
    shapes.checkOptionalParts();
    if (shapes.allFinite()) {
      instances.all().forEach(each -> diagnostics.attempt(() -> shapes.checkLayout(each)));
    }
    diagnostics.failOnErrors();
  }
}
