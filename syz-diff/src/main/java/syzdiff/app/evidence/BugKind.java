package syzdiff.app.evidence;

import com.fasterxml.jackson.databind.EnumNamingStrategies;
import com.fasterxml.jackson.databind.annotation.EnumNaming;
import syzdiff.prog.api.Internal;

/** The kinds of regression. A run could see one only if a {@link Check} for it saw programs. */
@Internal
@EnumNaming(EnumNamingStrategies.KebabCaseStrategy.class)
public enum BugKind {
  CRASH("crashes"),
  WRONG_RETURN_VALUE("wrong return values"),
  WRONG_DATA("wrong data"),
  INFORMATION_LEAK("information leaks"),
  OBJECT_LEAK("leaks of memory and references"),
  NARROW_RACE("races that need an exact schedule"),
  FAILING_TEST("failures of KUnit tests and selftests");

  private final String phrase;

  BugKind(String phrase) {
    this.phrase = phrase;
  }

  public String phrase() {
    return phrase;
  }
}
