package syzdiff.prog.syzlang;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import syzdiff.prog.types.FlagsType.Flag;

/** Gives the values of terms that stand for integers, ranges and sets of flags. */
final class Values {
  /**
   * Stands in for a constant that amd64 lacks. Such a constant in one option of a large union must
   * not cost every call that uses the union, and 1 is valid as a size, a bound and an alignment.
   */
  private static final long STAND_IN = 1;

  /** Nested flags can double at each level; the largest real set has some 36,000 values. */
  private static final int MAX_FLAGS = 200_000;

  /** Both ends belong to the range. */
  record Range(long low, long high) {}

  private final Scope scope;
  private final Constants constants;
  private final Set<String> ownFiles;
  private final Expansion expansion;
  private final Map<String, List<Term>> flattened = new HashMap<>();
  private final Map<String, List<Flag>> integerSets = new HashMap<>();
  private @Nullable String missing;

  /** In {@code ownFiles}, a constant that no .const file lists is a mistake. */
  Values(Scope scope, Constants constants, Set<String> ownFiles, Expansion expansion) {
    this.scope = scope;
    this.constants = constants;
    this.ownFiles = ownFiles;
    this.expansion = expansion;
  }

  long integer(Term term) {
    Long value = lookUp(term);
    if (value == null) {
      missing = term.word();
    }
    return value == null ? STAND_IN : value;
  }

  Range range(Term term) {
    if (!(term instanceof Term.Chain chain)) {
      long value = integer(term);
      return new Range(value, value);
    }
    if (chain.links().size() != 2) {
      throw new Mistake(term.at(), "a range has the form low:high");
    }
    Long low = lookUp(chain.links().getFirst());
    Long high = lookUp(chain.links().getLast());
    if (low == null || high == null) {
      long stoodIn = Math.max(integer(chain.links().getFirst()), integer(chain.links().getLast()));
      return new Range(stoodIn, stoodIn);
    }
    if (low > high && Long.compareUnsigned(low, high) > 0) {
      throw new Mistake(term.at(), "the range " + low + ":" + high + " is empty");
    }
    return new Range(low, high);
  }

  /** A range of counts or sizes, which cannot be negative. */
  Range counts(Term term) {
    Range range = range(term);
    if (range.low() < 0 || range.high() < 0) {
      throw new Mistake(term.at(), "a size cannot be negative");
    }
    return range;
  }

  /** The constant that last got a stand-in since {@link #forgetMissing}, if any. */
  @Nullable String missing() {
    return missing;
  }

  void forgetMissing() {
    missing = null;
  }

  /** The values of the terms, without those that amd64 lacks. */
  List<Long> integers(List<Term> terms) {
    Set<Long> values = new LinkedHashSet<>();
    for (Term term : terms) {
      Long value = lookUp(term);
      if (value != null) {
        values.add(value);
      }
    }
    return List.copyOf(values);
  }

  boolean namesFlags(Term term) {
    return scope.flags(term.word()) != null;
  }

  List<Flag> integerFlags(Term name) {
    List<Flag> flags = integerSets.get(name.word());
    if (flags == null) {
      Map<Long, Flag> byValue = new LinkedHashMap<>();
      for (Term member : members(name, 0)) {
        Long value = lookUp(member);
        if (value != null) {
          byValue.putIfAbsent(value, new Flag(member.word(), value));
        }
      }
      flags = List.copyOf(byValue.values());
      integerSets.put(name.word(), flags);
    }
    return flags;
  }

  List<String> stringFlags(Term name) {
    Set<String> strings = new LinkedHashSet<>();
    for (Term member : members(name, 0)) {
      if (!(member instanceof Term.Text text)) {
        throw new Mistake(name.at(), name.word() + " must hold only strings");
      }
      strings.add(text.bytes());
    }
    return List.copyOf(strings);
  }

  /** Finds the mistakes in a set of flags, whether or not anything uses it. */
  void check(Declaration.Flags flags) {
    if (scope.flags(flags.name()) == null) {
      return; // It only lists constants for extraction.
    }
    Term name = new Term.Name(flags.at(), flags.name(), List.of());
    if (members(name, 0).getFirst() instanceof Term.Text) {
      stringFlags(name);
    } else {
      integerFlags(name);
    }
  }

  private List<Term> members(Term name, int depth) {
    Declaration.Flags flags = scope.flags(name.word());
    if (flags == null) {
      throw new Mistake(name.at(), "unknown flags " + name.spelling());
    }
    if (depth > TermParser.MAX_NESTING) {
      throw new Mistake(flags.at(), flags.name() + " contains itself");
    }
    List<Term> members = flattened.get(flags.name());
    if (members == null) {
      expansion.spend((long) Expansion.ITEM_BYTES * flags.values().size(), flags.at());
      members = new ArrayList<>();
      for (Term value : flags.values()) {
        members.addAll(namesFlags(value) ? members(value, depth + 1) : List.of(value));
        if (members.size() > MAX_FLAGS) {
          throw new Mistake(flags.at(), flags.name() + " has more than " + MAX_FLAGS + " values");
        }
      }
      flattened.put(flags.name(), members);
    }
    expansion.spend((long) Expansion.ITEM_BYTES * members.size(), name.at());
    return members;
  }

  private @Nullable Long lookUp(Term term) {
    if (term instanceof Term.Numeral numeral) {
      return numeral.value();
    }
    String name = term.word();
    if (name.isEmpty()) {
      throw new Mistake(
          term.at(), "expected an integer or a constant but found " + term.spelling());
    }
    Position at = term.at();
    Long value = constants.value(name);
    if (value == null && !constants.isListed(name) && ownFiles.contains(at.file())) {
      throw new Mistake(
          at, "unknown constant %s; add `define %s VALUE` or a .const file".formatted(name, name));
    }
    return value;
  }
}
