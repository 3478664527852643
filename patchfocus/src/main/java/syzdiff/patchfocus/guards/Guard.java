package syzdiff.patchfocus.guards;

import com.google.common.collect.Lists;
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
 * @param preceding the few simple statements that run just before it, last first
 */
@Internal
public record Guard(
    Statement head,
    String condition,
    List<Statement> body,
    List<Statement> otherwise,
    List<Statement> following,
    @Nullable Statement jump,
    List<Statement> preceding) {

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

  /** The call just before, if the condition only tests that call's result. */
  public @Nullable Statement producer() {
    return result().flatMap(this::producerOf).orElse(null);
  }

  /** The function that the producer calls. */
  Optional<String> callee() {
    return result().flatMap(this::callFor).map(call -> call.group(2));
  }

  /** The variable, if the condition only tests one as the result of a call is tested. */
  Optional<String> result() {
    List<Formula.Operand> operands = Formula.parse(condition).operands();
    return operands.size() == 1 ? resultIn(operands.getFirst()) : Optional.empty();
  }

  /** The ways to write an operand. A variable such as {@code ret} says nothing without its call. */
  List<String> spellings(Formula.Operand operand) {
    return resultIn(operand)
        .flatMap(variable ->
            callFor(variable)
                .map(call ->
                    Stream.of(Formula.compact(call.group(1)), call.group(2) + "()")
                        .map(value -> operand.atom().replace(variable, value))
                        .toList()))
        .orElseGet(() -> List.of(operand.atom()));
  }

  /** Whether both guard the same text. */
  public boolean hasBodyOf(Guard other) {
    return Lists.transform(body, Statement::text)
        .equals(Lists.transform(other.body(), Statement::text));
  }

  private Optional<MatchResult> callFor(String variable) {
    return producerOf(variable).flatMap(call -> CALL.matcher(call.text()).results().findFirst());
  }

  private Optional<Statement> producerOf(String variable) {
    Pattern assignment = Pattern.compile("(^|[\\s*])" + Pattern.quote(variable) + "\\s*+=[^=]");
    return preceding.stream()
        .filter(statement -> assignment.matcher(statement.text()).find())
        .findFirst()
        .filter(statement -> CALL.matcher(statement.text()).find());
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
            statements.subList(Math.max(0, index - PRODUCER_REACH), index).reversed().stream()
                .takeWhile(s -> s.indent() == head.indent() && s.text().endsWith(";"))
                .toList()));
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

  private static Optional<String> resultIn(Formula.Operand operand) {
    Matcher result = RESULT.matcher(operand.atom());
    return result.matches() ? Optional.of(result.group(1)) : Optional.empty();
  }
}
