package syzdiff.checks;

import syzdiff.executor.runner.ProtocolCheck;
import syzdiff.kernel.config.ConfigCheck;
import syzdiff.kernel.crash.ConsoleCheck;
import syzdiff.patchfocus.series.PatchCheck;
import syzdiff.prog.corpusdb.CorpusCheck;
import syzdiff.prog.syzlang.SyzlangCheck;
import syzdiff.prog.text.ExecutionLogCheck;
import syzdiff.prog.text.ProgramCheck;

/** The checks, by the names that {@code scripts/check-parsers} takes. */
final class Parsers {
  private Parsers() {}

  static Check<?> named(String name) {
    return switch (name) {
      case "syzlang" -> new SyzlangCheck();
      case "program" -> new ProgramCheck();
      case "log" -> new ExecutionLogCheck();
      case "corpus" -> new CorpusCheck();
      case "patch" -> new PatchCheck();
      case "console" -> new ConsoleCheck();
      case "protocol" -> new ProtocolCheck();
      case "config" -> new ConfigCheck();
      default -> throw new IllegalArgumentException("there is no parser " + name);
    };
  }
}
