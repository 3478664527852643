package syzdiff.prog.program;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import syzdiff.prog.api.Internal;
import syzdiff.prog.types.Syscall;

/**
 * One call of a program.
 *
 * @param result the variable that receives the returned resource, or {@link #NONE}
 */
public record Call(Syscall syscall, List<Arg> args, int result, CallProperties properties) {
  /** No variable. */
  public static final int NONE = -1;

  public Call {
    args = List.copyOf(args);
  }

  public Call(Syscall syscall, List<Arg> args) {
    this(syscall, args, NONE, CallProperties.NONE);
  }

  public Call withArgs(List<Arg> newArgs) {
    return new Call(syscall, newArgs, result, properties);
  }

  public Call withArg(int index, Arg arg) {
    List<Arg> changed = new ArrayList<>(args);
    changed.set(index, arg);
    return withArgs(changed);
  }

  public Call withResult(int variable) {
    return variable == result ? this : new Call(syscall, args, variable, properties);
  }

  public Call withProperties(CallProperties newProperties) {
    return new Call(syscall, args, result, newProperties);
  }

  /** A copy that can stand beside the call, whose resources later calls keep using. */
  @Internal
  public Call withoutDefinitions() {
    return Site.rewrite(
        withResult(NONE),
        site -> site.arg() instanceof ResourceArg arg ? arg.defining(NONE) : site.arg());
  }

  /** Visits every argument at any depth, each before its children. */
  public void forEachArg(Consumer<Arg> visitor) {
    visit(args, visitor);
  }

  /** Every argument of one kind at any depth, in the order of {@link #forEachArg}. */
  public <T extends Arg> List<T> find(Class<T> kind) {
    List<T> found = new ArrayList<>();
    forEachArg(arg -> {
      if (kind.isInstance(arg)) {
        found.add(kind.cast(arg));
      }
    });
    return found;
  }

  /** The variables that the call passes in. */
  public BitSet usedVariables() {
    BitSet variables = new BitSet();
    find(ResourceArg.class).stream()
        .filter(ResourceArg::usesVariable)
        .forEach(arg -> variables.set(arg.uses()));
    return variables;
  }

  /** The variables that receive the call's result and outputs. */
  public BitSet definedVariables() {
    BitSet variables = new BitSet();
    if (result != NONE) {
      variables.set(result);
    }
    find(ResourceArg.class).stream()
        .filter(ResourceArg::definesVariable)
        .forEach(arg -> variables.set(arg.defines()));
    return variables;
  }

  private static void visit(List<Arg> args, Consumer<Arg> visitor) {
    for (int i = 0; i < args.size(); i++) {
      Arg arg = args.get(i);
      visitor.accept(arg);
      visit(arg.children(), visitor);
    }
  }
}
