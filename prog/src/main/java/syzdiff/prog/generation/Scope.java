package syzdiff.prog.generation;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;
import syzdiff.prog.linux.FileCalls;
import syzdiff.prog.program.Arg;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.DataArg;
import syzdiff.prog.program.FileNames;
import syzdiff.prog.program.ResourceArg;
import syzdiff.prog.program.VmaArg;
import syzdiff.prog.types.AnyTypes;
import syzdiff.prog.types.BufferType;
import syzdiff.prog.types.Direction;
import syzdiff.prog.types.Resource;
import syzdiff.prog.types.Syscall;

/** What the calls before some position have made, and so what a call there can use. */
final class Scope {
  private final List<Variable> variables = new ArrayList<>();
  private final BitSet closed = new BitSet();
  private final List<String> files = new ArrayList<>();
  private final List<String> strings = new ArrayList<>();
  private final List<VmaArg> mappings = new ArrayList<>();
  private int calls;
  private @Nullable Variable subject;
  private @Nullable String subjectFile;

  Scope(List<Call> earlier) {
    earlier.forEach(this::add);
  }

  void add(Call call) {
    Syscall syscall = call.syscall();
    if (call.result() != Call.NONE) {
      variables.add(new Variable(call.result(), requireNonNull(syscall.result()), calls));
    }
    call.forEachArg(this::note);
    if (FileCalls.closes(syscall)) {
      closed.or(call.usedVariables());
    }
    List<String> names = FileNames.of(call);
    for (int i = 0; i < names.size(); i++) {
      boolean exists = FileCalls.creates(syscall, i) || FileCalls.opens(syscall);
      if (exists && !names.get(i).equals(".") && !files.contains(names.get(i))) {
        files.add(names.get(i));
      }
    }
    calls++;
  }

  private void note(Arg arg) {
    if (arg instanceof ResourceArg resource && resource.definesVariable()) {
      variables.add(new Variable(resource.defines(), resource.type().resource(), calls));
    } else if (arg instanceof VmaArg vma && !vma.isSpecial()) {
      mappings.add(vma);
    } else if (arg instanceof DataArg data
        && data.type().kind() == BufferType.Kind.STRING
        && data.type().values().isEmpty()
        && data.direction() != Direction.OUT) {
      strings.add(data.text());
    }
  }

  List<Variable> variables() {
    return variables;
  }

  /** The open resources of this kind or a more specific one, oldest first. */
  List<Variable> open(Resource kind) {
    return open().stream().filter(variable -> variable.kind().isA(kind)).toList();
  }

  List<Variable> open() {
    return variables.stream().filter(variable -> !closed.get(variable.number())).toList();
  }

  /** Every resource, closed or not, that at least has the same root as this kind. */
  List<Variable> akin(Resource kind) {
    return variables.stream()
        .filter(variable -> kind.equals(AnyTypes.RESOURCE) || variable.kind().isA(kind.root()))
        .toList();
  }

  /** The resources here that the call uses or makes, and their siblings. */
  List<Variable> resourcesOf(Call call) {
    BitSet own = call.usedVariables();
    own.or(call.definedVariables());
    BitSet creators = new BitSet();
    variables.stream()
        .filter(variable -> own.get(variable.number()))
        .forEach(variable -> creators.set(variable.creator()));
    return variables.stream().filter(variable -> creators.get(variable.creator())).toList();
  }

  /** The files that earlier calls created. */
  List<String> files() {
    return files;
  }

  /** The free-form strings of earlier calls, which are often names to be looked up again. */
  List<String> strings() {
    return strings;
  }

  List<VmaArg> mappings() {
    return mappings;
  }

  /** Asks that the next call work on this resource. */
  void insistOn(Variable resource) {
    subject = resource;
  }

  /** Asks that the next call work on this file. */
  void insistOn(String file) {
    subjectFile = file;
  }

  /** The resource insisted on, once. */
  @Nullable Variable takeSubject() {
    Variable taken = subject;
    subject = null;
    return taken;
  }

  /** The file insisted on, once. */
  @Nullable String takeSubjectFile() {
    String taken = subjectFile;
    subjectFile = null;
    return taken;
  }
}
