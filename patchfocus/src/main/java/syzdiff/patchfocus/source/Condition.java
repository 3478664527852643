package syzdiff.patchfocus.source;

import com.google.common.base.Splitter;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An expression over Kconfig options, from an #if or a Makefile, and the value that it must have.
 */
public record Condition(String expression, boolean wanted) {
  /** Option tests joined by one kind of operator; anything more is not understood, and skipped. */
  private static final Pattern TEST =
      Pattern.compile("(!)?\\s*+(?:defined|IS_[A-Z]++)?\\s*+\\(?\\s*+(CONFIG_\\w++)\\s*+\\)?");

  /** An option, with its prefix, and whether it must be on or off. */
  public record Need(String option, boolean on) {}

  Condition negated() {
    return new Condition(expression, !wanted);
  }

  /** The settings that would make this hold and that the config lacks; empty if it may hold now. */
  public List<Need> unmet(Kconfig config) {
    boolean either = expression.contains("||");
    boolean anyIsEnough = either == wanted;
    List<Need> unmet = new ArrayList<>();
    for (String term : Splitter.on(either ? "||" : "&&").trimResults().split(expression)) {
      Matcher test = TEST.matcher(term);
      if (test.matches()) {
        Need need = new Need(test.group(2), (test.group(1) == null) == wanted);
        if (config.isOn(need.option()) != need.on()) {
          unmet.add(need);
          continue;
        }
      }
      if (anyIsEnough) {
        return List.of();
      }
    }
    return anyIsEnough ? unmet.subList(0, 1) : unmet;
  }
}
