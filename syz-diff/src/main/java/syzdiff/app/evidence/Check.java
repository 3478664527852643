package syzdiff.app.evidence;

import com.fasterxml.jackson.databind.EnumNamingStrategies;
import com.fasterxml.jackson.databind.annotation.EnumNaming;
import com.google.common.collect.ImmutableSet;
import syzdiff.prog.api.Internal;

/** A way to look for regressions in the programs that run the changed code. */
@Internal
@EnumNaming(EnumNamingStrategies.KebabCaseStrategy.class)
public enum Check {
  /** The kernel's own detectors, and the watch for a guest that dies. */
  CRASHES("crashes", BugKind.CRASH),
  RETURN_VALUES("return values", BugKind.WRONG_RETURN_VALUE),
  RETURNED_DATA("returned data", BugKind.WRONG_DATA, BugKind.INFORMATION_LEAK),
  OBJECT_COUNTS("object counts", BugKind.OBJECT_LEAK),
  KMEMLEAK("kmemleak", BugKind.OBJECT_LEAK),
  FORCED_RACES("forced races", BugKind.NARROW_RACE),
  /** It counts test cases, and not programs. */
  TREE_TESTS("cases of the tree's tests", BugKind.FAILING_TEST);

  private final String phrase;
  private final ImmutableSet<BugKind> sees;

  Check(String phrase, BugKind... sees) {
    this.phrase = phrase;
    this.sees = ImmutableSet.copyOf(sees);
  }

  public String phrase() {
    return phrase;
  }

  boolean sees(BugKind kind) {
    return sees.contains(kind);
  }
}
