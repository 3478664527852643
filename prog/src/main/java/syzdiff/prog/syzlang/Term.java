package syzdiff.prog.syzlang;

import java.util.List;

/** A type, a type's option, an attribute or a condition, as written. All share one syntax. */
sealed interface Term {
  Position at();

  /** {@code name} or {@code name[options]}. */
  record Name(Position at, String name, List<Term> options) implements Term {}

  /** An integer or character literal. */
  record Numeral(Position at, long value) implements Term {}

  /** A string or hex literal, with one character for each byte. */
  record Text(Position at, String bytes) implements Term {}

  /** Two or more terms joined by colons: a range, a path or a bitfield. */
  record Chain(Position at, List<Term> links) implements Term {}

  /** An operator in a condition. */
  record Binary(Position at, Token operator, Term left, Term right) implements Term {}

  /** The name, if this is a name without options, and otherwise the empty string. */
  default String word() {
    return this instanceof Name name && name.options().isEmpty() ? name.name() : "";
  }

  /** The terms directly inside this one. */
  default List<Term> parts() {
    return switch (this) {
      case Name name -> name.options();
      case Chain chain -> chain.links();
      case Binary binary -> List.of(binary.left(), binary.right());
      case Numeral numeral -> List.of();
      case Text text -> List.of();
    };
  }

  /** The term in its usual spelling, which also names the instances of templates. */
  default String spelling() {
    StringBuilder out = new StringBuilder();
    spell(this, out);
    return out.toString();
  }

  private static void spell(Term term, StringBuilder out) {
    switch (term) {
      case Name name -> {
        out.append(name.name());
        if (!name.options().isEmpty()) {
          spell(name.options(), ", ", out.append('['));
          out.append(']');
        }
      }
      case Numeral numeral -> out.append(numeral.value());
      case Text text -> out.append('"').append(text.bytes()).append('"');
      case Chain chain -> spell(chain.links(), ":", out);
      case Binary binary ->
          spell(List.of(binary.left(), binary.right()), " " + binary.operator() + " ", out);
    }
  }

  private static void spell(List<Term> terms, String separator, StringBuilder out) {
    for (int i = 0; i < terms.size(); i++) {
      spell(terms.get(i), i == 0 ? out : out.append(separator));
    }
  }
}
