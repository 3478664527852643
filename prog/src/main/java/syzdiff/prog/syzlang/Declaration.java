package syzdiff.prog.syzlang;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A top-level item of a description file, as written. */
sealed interface Declaration {
  Position at();

  String name();

  /** An argument of a call, a field of a struct or an option of a union. */
  record Member(Position at, String name, Term type, List<Term> attributes) {}

  /** {@code define NAME expression}, where the expression is C. */
  record Define(Position at, String name, String expression) implements Declaration {}

  /** {@code name = values}: integers, strings or the names of other flags. */
  record Flags(Position at, String name, List<Term> values) implements Declaration {}

  /** {@code resource name[base]: special values}. */
  record Resource(Position at, String name, Term base, List<Term> specialValues)
      implements Declaration {}

  /** {@code type name[parameters] body}. */
  record Alias(Position at, String name, List<String> parameters, Term body)
      implements Declaration {}

  /** A struct or a union; a template of one if it has parameters. */
  record Aggregate(
      Position at,
      String name,
      List<String> parameters,
      boolean union,
      List<Member> members,
      List<Term> attributes)
      implements Declaration {}

  /** {@code name(arguments) result (attributes)}. */
  record Call(
      Position at, String name, List<Member> args, @Nullable Term result, List<Term> attributes)
      implements Declaration {}
}
