package syzdiff.prog.syzlang;

import java.util.ArrayList;
import java.util.List;
import syzdiff.prog.syzlang.Declaration.Member;

/** Puts the arguments of one use of a template in the place of its parameters. */
final class Substitution {
  /** A template can double its argument at each level; real expansions have under 100 terms. */
  private static final int MAX_TERMS = 1000;

  private final Term.Name use;
  private final List<String> parameters;
  private final Expansion expansion;

  Substitution(Term.Name use, List<String> parameters, Expansion expansion) {
    if (use.options().size() != parameters.size()) {
      throw new Mistake(
          use.at(),
          "%s takes %d options, not %d"
              .formatted(use.name(), parameters.size(), use.options().size()));
    }
    this.use = use;
    this.parameters = parameters;
    this.expansion = expansion;
    if (size(use) > MAX_TERMS) {
      throw new Mistake(use.at(), use.name() + " expands to more than " + MAX_TERMS + " terms");
    }
    expansion.spendOn(use);
  }

  Member substitute(Member member) {
    return new Member(
        member.at(), member.name(), substitute(member.type()), substitute(member.attributes()));
  }

  List<Term> substitute(List<Term> terms) {
    terms.forEach(expansion::spendOn);
    return parameters.isEmpty() ? terms : replace(terms);
  }

  Term substitute(Term term) {
    expansion.spendOn(term);
    return parameters.isEmpty() ? term : replace(term);
  }

  private List<Term> replace(List<Term> terms) {
    List<Term> result = new ArrayList<>(terms.size());
    for (Term term : terms) {
      result.add(replace(term));
    }
    return result;
  }

  private Term replace(Term term) {
    return switch (term) {
      case Term.Name name -> name(name);
      case Term.Chain chain -> new Term.Chain(chain.at(), flatten(replace(chain.links())));
      case Term.Binary b ->
          new Term.Binary(b.at(), b.operator(), replace(b.left()), replace(b.right()));
      case Term.Numeral numeral -> numeral;
      case Term.Text text -> text;
    };
  }

  private Term name(Term.Name name) {
    int index = parameters.indexOf(name.name());
    if (index >= 0) {
      expansion.spendOn(use.options().get(index));
    }
    if (name.options().isEmpty()) {
      return index < 0 ? name : use.options().get(index);
    }
    Term head =
        index < 0 ? new Term.Name(name.at(), name.name(), List.of()) : use.options().get(index);
    return withOptions(head, replace(name.options()));
  }

  private static Term withOptions(Term head, List<Term> options) {
    if (head instanceof Term.Chain chain) {
      List<Term> links = new ArrayList<>(chain.links());
      links.set(0, withOptions(links.getFirst(), options));
      return new Term.Chain(chain.at(), links);
    }
    if (head.word().isEmpty()) {
      throw new Mistake(head.at(), "the template adds options, so this must be a bare name");
    }
    return new Term.Name(head.at(), head.word(), options);
  }

  private static List<Term> flatten(List<Term> links) {
    List<Term> flat = new ArrayList<>();
    for (Term link : links) {
      flat.addAll(link instanceof Term.Chain inner ? inner.links() : List.of(link));
    }
    return flat;
  }

  private static int size(Term term) {
    List<Term> parts = term.parts();
    int size = 1;
    for (int i = 0; i < parts.size() && size <= MAX_TERMS; i++) {
      size += size(parts.get(i));
    }
    return size;
  }
}
