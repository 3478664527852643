package syzdiff.patchfocus.lines;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import syzdiff.patchfocus.lines.LinePlan.NotBuilt;
import syzdiff.patchfocus.source.Condition;
import syzdiff.patchfocus.source.Condition.Need;
import syzdiff.patchfocus.source.Kconfig;
import syzdiff.patchfocus.source.SourceTree;
import syzdiff.patchfocus.source.Statement;

/** Explains, in terms of the config, why a file or a line is not in vmlinux. */
record BuildReasons(SourceTree tree, Kconfig config) {
  private static final Pattern IS_ENABLED = Pattern.compile("!?IS_ENABLED\\(CONFIG_\\w++\\)");

  Optional<NotBuilt> ofFile(String path) {
    if (path.startsWith("arch/") && !path.startsWith("arch/x86/")) {
      return Optional.of(new NotBuilt(null, "for another architecture"));
    }
    if (path.endsWith(".rs") && !config.values().isEmpty() && !config.isOn("CONFIG_RUST")) {
      return Optional.of(
          new NotBuilt(
              "CONFIG_RUST",
              "Rust code; needs CONFIG_RUST, which Kconfig offers only with rustc and bindgen, and with KASAN only for clang"));
    }
    List<String> options = config.values().isEmpty() ? List.of() : tree.buildOptions(path, config);
    List<Need> needs =
        options.stream()
            .filter(o -> !config.isOn(o))
            .map(option -> new Need(option, true))
            .toList();
    return explain(needs)
        .or(() ->
            options.reversed().stream()
                .filter(config::isModule)
                .findFirst()
                .map(o ->
                    new NotBuilt(o, "a module that is not loaded; build it in with " + o + "=y")));
  }

  Optional<NotBuilt> ofLine(String path, int line) {
    List<Need> needs = new ArrayList<>();
    if (!config.values().isEmpty()) {
      tree.file(path).conditions(line).forEach(condition -> needs.addAll(condition.unmet(config)));
    }
    return explain(needs);
  }

  /** Looks for {@code if (IS_ENABLED(...))} among the statements that enclose this one. */
  Optional<NotBuilt> ofStatement(List<Statement> statements, int index) {
    int indent = statements.get(index).indent();
    List<Need> needs = new ArrayList<>();
    for (Statement outer : statements.subList(0, index + 1).reversed()) {
      if ((outer.indent() < indent && outer.indent() > 0) || outer.equals(statements.get(index))) {
        indent = outer.indent();
        if (outer.isIf() && !outer.text().contains("||")) {
          IS_ENABLED
              .matcher(outer.text())
              .results()
              .map(MatchResult::group)
              .forEach(test -> needs.addAll(new Condition(test, true).unmet(config)));
        }
      }
    }
    return config.values().isEmpty() ? Optional.empty() : explain(needs.reversed());
  }

  private static Optional<NotBuilt> explain(List<Need> needs) {
    if (needs.isEmpty()) {
      return Optional.empty();
    }
    List<String> settings =
        needs.stream().map(need -> need.option() + (need.on() ? "" : " off")).distinct().toList();
    Need innermost = needs.getLast();
    return Optional.of(
        new NotBuilt(
            innermost.on() ? innermost.option() : null, "needs " + String.join(" and ", settings)));
  }
}
