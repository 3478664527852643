package syzdiff.app.cli;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;
import syzdiff.prog.constants.ConstantExtractor;
import syzdiff.prog.constants.ConstantTable;
import syzdiff.prog.error.UserException;

@Command(
    name = "extract-constants",
    description = "Writes amd64.const for a folder of descriptions, from the kernel's headers.")
final class ExtractConstantsCommand implements Callable<Integer> {
  @Spec CommandSpec spec;

  @Parameters(paramLabel = "DIR", description = "The folder that holds the .txt files.")
  Path folder;

  @Option(
      names = "-headers",
      paramLabel = "DIR",
      description = "The usr/include that `make headers` fills. Default: the system's headers.")
  List<Path> headers = new ArrayList<>();

  @Option(names = "-cc", paramLabel = "GCC", description = "A gcc for amd64. Default: gcc.")
  String compiler = "gcc";

  @Override
  public Integer call() throws InterruptedException {
    ConstantTable table = new ConstantExtractor(compiler, headers).extract(folder);
    Path file = folder.resolve("amd64.const");
    try {
      Files.writeString(file, table.text());
    } catch (IOException e) {
      throw new UserException("cannot write " + file + ": " + e, e);
    }
    PrintWriter out = spec.commandLine().getOut();
    out.println("wrote " + table.values().size() + " constants to " + file);
    for (String name : table.undefined()) {
      out.println(
          name + " has no value: " + table.reasons().getOrDefault(name, "it is not an integer"));
    }
    return 0;
  }
}
