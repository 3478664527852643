package syzdiff.app.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;
import syzdiff.app.text.PlainText;
import syzdiff.prog.corpusdb.CorpusDb;
import syzdiff.prog.corpusdb.ProgramFolder;
import syzdiff.prog.text.ProgramText;

/** {@code syz-diff corpus}. It treats programs as text, and so needs no descriptions. */
@Command(name = "corpus", description = "List, pack or unpack a corpus.db.")
final class CorpusCommand implements Callable<Integer> {
  @Spec CommandSpec spec;

  @Override
  public Integer call() {
    throw new ParameterException(spec.commandLine(), "corpus needs one of list, pack and unpack");
  }

  @Command(name = "list", description = "Print one line for each program: its key and its calls.")
  void list(@Parameters(paramLabel = "FILE") Path file) {
    read(file)
        .records()
        .forEach((key, program) -> {
          List<String> calls = ProgramText.callNames(new String(program, UTF_8));
          print(key + " " + String.join(" ", calls));
        });
  }

  @Command(name = "pack", description = "Make a corpus.db of the programs in a folder.")
  void pack(
      @Parameters(paramLabel = "DIR") Path folder,
      @Parameters(paramLabel = "FILE") Path file,
      @Option(
              names = "-corpus-version",
              paramLabel = "N",
              description = "0 (the default) has the programs minimised on loading; 5 does not.")
          long version) {
    List<String> programs = ProgramFolder.read(folder);
    CorpusDb.write(file, version, programs);
    print("packed " + programs.size() + " programs into " + file);
  }

  @Command(name = "unpack", description = "Write each program of a corpus.db to a file of its own.")
  void unpack(
      @Parameters(paramLabel = "FILE") Path file, @Parameters(paramLabel = "DIR") Path folder) {
    CorpusDb.Contents contents = read(file);
    int written = ProgramFolder.write(folder, contents.programTexts());
    print(
        "unpacked %d programs of corpus version %d into %s"
            .formatted(written, contents.version(), folder));
  }

  private CorpusDb.Contents read(Path file) {
    CorpusDb.Contents contents = CorpusDb.read(file);
    if (contents.truncated()) {
      spec.commandLine()
          .getErr()
          .printf(
              "syz-diff: warning: %s is cut off or damaged; using the %d programs before that point%n",
              file, contents.records().size());
    }
    return contents;
  }

  private void print(String line) {
    spec.commandLine().getOut().println(PlainText.line(line));
  }
}
