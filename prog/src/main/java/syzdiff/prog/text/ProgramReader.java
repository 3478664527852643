package syzdiff.prog.text;

import java.util.ArrayList;
import java.util.List;
import syzdiff.prog.linux.Neutralizer;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.CallProperties;
import syzdiff.prog.program.Preemption;
import syzdiff.prog.program.Program;
import syzdiff.prog.program.Validation;
import syzdiff.prog.types.CallAttributes;
import syzdiff.prog.types.Syscall;
import syzdiff.prog.types.Target;

/** Builds a program one line at a time. A line that fails leaves no call and no variable behind. */
final class ProgramReader {
  /** Far above {@link Program#MAX_CALLS}, since tests and joined reproducers are longer. */
  static final int MAX_CALLS = 10_000;

  private final Target target;
  private final Strictness strictness;
  private final Addresses addresses;
  private final Budget budget;
  private final Bindings bindings = new Bindings();
  private final List<Call> calls = new ArrayList<>();

  ProgramReader(Target target, Strictness strictness, Addresses addresses, Budget budget) {
    this.target = target;
    this.strictness = strictness;
    this.addresses = addresses;
    this.budget = budget;
  }

  /** Adds the call on the line, and gives the comment that follows it. */
  String add(String line, int number) {
    Cursor in = new Cursor(line, number, strictness);
    if (isFull()) {
      throw in.error("a program has at most " + MAX_CALLS + " calls");
    }
    boolean complete = false;
    try {
      Call call = call(in);
      String comment = in.trailingComment();
      String problem = Validation.problem(call).orElse(null);
      if (problem != null) {
        throw in.error(call.syscall() + ": " + problem);
      }
      calls.add(Neutralizer.apply(call));
      complete = true;
      return comment;
    } finally {
      bindings.endCall(complete);
    }
  }

  boolean isFull() {
    return calls.size() >= MAX_CALLS;
  }

  Program program() {
    return new Program(calls);
  }

  private Call call(Cursor in) {
    String first = in.word();
    boolean assigns = in.accept('=');
    String name = assigns ? in.word() : first;
    Syscall syscall =
        target.syscall(name).orElseThrow(() -> in.error("the descriptions have no call " + name));
    if (syscall.attributes().has(CallAttributes.Flag.DISABLED)) {
      throw in.error(name + " is disabled in the descriptions");
    }
    Call call = new ArgReader(in, bindings, addresses, budget).call(syscall);
    if (assigns && syscall.result() != null) {
      call = call.withResult(bindings.define(first));
    }
    return in.accept('(') ? call.withProperties(properties(in)) : call;
  }

  private static CallProperties properties(Cursor in) {
    CallProperties properties = CallProperties.NONE;
    while (!in.accept(')')) {
      String name = in.word();
      switch (name) {
        case "fail_nth" -> properties = properties.withFailNth(count(in));
        case "rerun" -> properties = properties.withRerun(count(in));
        case "preempt_at" -> properties = properties.withPreemption(preemption(in));
        case "async" -> properties = properties.withAsync(true);
        default -> {
          in.mismatch("unknown property " + name);
          in.skipValue();
        }
      }
      if (in.peek() != ')') {
        in.expect(',');
      }
    }
    return properties;
  }

  private static Preemption preemption(Cursor in) {
    in.expect(':');
    return Preemption.parse(in.peek() == '"' ? in.quoted() : "")
        .orElseThrow(() -> in.error("preempt_at takes \"FUNCTION FILE:LINE SYMBOL+0xOFFSET\""));
  }

  private static int count(Cursor in) {
    in.expect(':');
    long count = in.integer();
    if (count < 0 || count > Integer.MAX_VALUE) {
      throw in.error("this count is too large");
    }
    return (int) count;
  }
}
