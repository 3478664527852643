package syzdiff.patchfocus.guards;

import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import syzdiff.patchfocus.source.Statement;
import syzdiff.prog.api.Internal;

/**
 * An {@code if} statement. The lists hold neither braces nor, except in {@code following}, labels.
 *
 * @param condition the text between its parentheses
 * @param body the statements under it, at any depth
 * @param otherwise those under its {@code else}, with the head of an {@code else if}
 * @param following the rest of the function
 * @param jump the return, goto, break or continue that ends the body
 * @param producer the call just before, if the condition only tests that call's result
 */
@Internal
public record Guard(
    Statement head,
    String condition,
    List<Statement> body,
    List<Statement> otherwise,
    List<Statement> following,
    @Nullable Statement jump,
    @Nullable Statement producer) {

  private static final Pattern ELSE = Pattern.compile("(}\\s*)?else\\b");
  private static final Pattern ERROR_RETURN = Pattern.compile("return\\s++(ERR_PTR\\()?-");
  private static final Pattern RESULT =
      Pattern.compile("(?:IS_ERR\\w*+\\()?([\\w.>-]++)(?:\\)|<0)?");
  private static final Pattern CALL = Pattern.compile("=\\s*+((\\w++)\\s*+\\(.*\\));");

  /** A lock is often dropped between a call and the test of its result. */
  private static final int PRODUCER_REACH = 3;

  /** The guards among the statements of one function, in source order. */
  public static List<Guard> allIn(List<Statement> statements) {
    return IntStream.range(0, statements.size())
        .filter(index -> statements.get(index).isIf())
        .mapToObj(index -> at(statements, index))
        .flatMap(Optional::stream)
        .toList();
  }

  /** The value of the condition for which the function gives up, or skips what is guarded. */
  boolean refusesIf() {
    return jump != null && (isError(jump) || following.isEmpty() || !isError(following.getFirst()));
  }

  /** The function that the producer calls. */
  Optional<String> callee() {
    return call().map(call -> call.group(2));
  }

  /** The variable that holds the producer's result. */
  Optional<String> result() {
    return producer == null ? Optional.empty() : resultIn(condition);
  }

  /** The ways to write an operand. A variable such as {@code ret} says nothing without its call. */
  List<String> spellings(Formula.Operand operand) {
    return call()
        .flatMap(call ->
            result()
                .map(variable ->
                    Stream.of(Formula.compact(call.group(1)), call.group(2) + "()")
                        .map(value -> operand.atom().replace(variable, value))
                        .toList()))
        .orElseGet(() -> List.of(operand.atom()));
  }

  private Optional<MatchResult> call() {
    return producer == null
        ? Optional.empty()
        : CALL.matcher(producer.text()).results().findFirst();
  }

  private static boolean isError(Statement statement) {
    return ERROR_RETURN.matcher(statement.text()).lookingAt();
  }

  private static Optional<Guard> at(List<Statement> statements, int index) {
    Statement head = statements.get(index);
    int open = head.text().indexOf('(');
    int close = Formula.closing(head.text(), open);
    if (close < 0) {
      return Optional.empty();
    }
    String condition = head.text().substring(open + 1, close);
    int bodyEnd = endOfBody(statements, index);
    List<Statement> body = code(statements.subList(index + 1, bodyEnd));
    Statement sameLine =
        new Statement(
            head.last(), head.last(), head.indent(), head.text().substring(close + 1).strip());
    int next = bodyEnd;
    while (next < statements.size() && statements.get(next).indent() == head.indent()) {
      boolean closesBody =
          statements.get(next).text().equals("}")
              && next + 1 < statements.size()
              && isElse(statements.get(next + 1));
      if (!closesBody && !isElse(statements.get(next))) {
        break;
      }
      next = endOfBody(statements, next);
    }
    Statement last = body.isEmpty() ? sameLine : body.getLast();
    boolean jumps = last.isJump() && (body.isEmpty() || last.indent() == body.getFirst().indent());
    return Optional.of(
        new Guard(
            head,
            condition,
            body,
            code(statements.subList(bodyEnd, next)),
            statements.subList(next, statements.size()).stream()
                .filter(statement -> !statement.isPunctuation())
                .toList(),
            jumps ? last : null,
            resultIn(condition)
                .flatMap(variable -> producerOf(variable, statements, index))
                .orElse(null)));
  }

  private static int endOfBody(List<Statement> statements, int head) {
    int end = head + 1;
    for (int at = end; at < statements.size(); at++) {
      if (!statements.get(at).isLabel()) {
        if (statements.get(at).indent() <= statements.get(head).indent()) {
          break;
        }
        end = at + 1;
      }
    }
    return end;
  }

  private static boolean isElse(Statement statement) {
    return ELSE.matcher(statement.text()).lookingAt();
  }

  private static List<Statement> code(List<Statement> statements) {
    return statements.stream().filter(s -> !s.isPunctuation() && !s.isLabel()).toList();
  }

  private static Optional<String> resultIn(String condition) {
    List<Formula.Operand> operands = Formula.parse(condition).operands();
    Matcher result = RESULT.matcher(operands.getFirst().atom());
    return operands.size() == 1 && result.matches()
        ? Optional.of(result.group(1))
        : Optional.empty();
  }

  private static Optional<Statement> producerOf(
      String variable, List<Statement> statements, int head) {
    Pattern assignment = Pattern.compile("(^|[\\s*])" + Pattern.quote(variable) + "\\s*+=[^=]");
    return statements.subList(Math.max(0, head - PRODUCER_REACH), head).reversed().stream()
        .takeWhile(s -> s.indent() == statements.get(head).indent() && s.text().endsWith(";"))
        .filter(statement -> assignment.matcher(statement.text()).find())
        .findFirst()
        .filter(statement -> CALL.matcher(statement.text()).find());
  }
}
