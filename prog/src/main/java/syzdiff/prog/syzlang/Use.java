package syzdiff.prog.syzlang;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A use of a type, taken apart, once no alias is left at its head.
 *
 * @param options without a final {@code opt}
 * @param width what follows the colon of a bitfield
 */
record Use(Position at, String name, List<Term> options, boolean optional, @Nullable Term width) {
  /** An alias whose last parameter has this name may go without it in a call's argument. */
  private static final String BASE = "BASE";

  static Use of(Term term, Scope scope, Expansion expansion) {
    return of(term, scope, expansion, false);
  }

  static Use of(Term term, Scope scope, Expansion expansion, boolean inRegister) {
    Term current = term;
    Term width = null;
    boolean optional = false;
    for (int depth = 0; depth <= TermParser.MAX_NESTING; depth++) {
      if (current instanceof Term.Chain chain && chain.links().size() == 2 && width == null) {
        current = chain.links().getFirst();
        width = chain.links().getLast();
      }
      if (!(current instanceof Term.Name name)) {
        throw new Mistake(current.at(), "expected a type but found " + current.spelling());
      }
      List<Term> options = name.options();
      if (!options.isEmpty() && options.getLast().word().equals("opt")) {
        optional = true;
        options = options.subList(0, options.size() - 1);
      }
      Use use = new Use(term.at(), name.name(), options, optional, width);
      if (!(scope.type(name.name()) instanceof Declaration.Alias alias)) {
        return use;
      }
      List<Term> arguments = new ArrayList<>(options);
      List<String> parameters = alias.parameters();
      if (inRegister
          && parameters.size() == options.size() + 1
          && parameters.getLast().equals(BASE)) {
        arguments.add(new Term.Name(name.at(), "intptr", List.of()));
      }
      current =
          new Substitution(new Term.Name(term.at(), name.name(), arguments), parameters, expansion)
              .substitute(alias.body());
    }
    throw new Mistake(term.at(), "the alias " + term.spelling() + " leads back to itself");
  }

  Term.Name term() {
    return new Term.Name(at, name, options);
  }

  Term option(int index) {
    return options.get(index);
  }

  /** Checks the number of options. {@code form} shows them to the user. */
  void expectOptions(int least, int most, String form) {
    if (options.size() < least || options.size() > most) {
      throw new Mistake(at, "expected " + name + form + " but found " + term().spelling());
    }
  }
}
