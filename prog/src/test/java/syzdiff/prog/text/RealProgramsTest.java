package syzdiff.prog.text;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import syzdiff.prog.corpusdb.CorpusDb;
import syzdiff.prog.corpusdb.ProgramFolder;
import syzdiff.prog.program.Program;
import syzdiff.prog.syzlang.DescriptionSet.Mode;
import syzdiff.prog.syzlang.Descriptions;
import syzdiff.prog.syzlang.Sources;
import syzdiff.prog.types.Target;

class RealProgramsTest {
  private static void assertAllSurvive(Target target, List<String> texts, Strictness strictness) {
    assertThat(texts).isNotEmpty();
    for (String text : texts) {
      Program program = ProgramText.parse(target, text, strictness);
      assertThat(program.size()).isEqualTo(ProgramText.callNames(text).size());
      assertThat(ProgramText.parse(target, ProgramText.format(program), Strictness.STRICT))
          .isEqualTo(program);
    }
  }

  private static List<String> ownPrograms() throws IOException {
    Path testdata = Path.of(System.getProperty("syzdiff.testdata"));
    List<String> texts =
        new ArrayList<>(List.of(Files.readString(testdata.resolve("ten-calls.syz"))));
    try (Stream<Path> files = Files.list(testdata.resolve("regressions"))) {
      for (Path file : files.filter(path -> path.toString().endsWith(".syz")).toList()) {
        texts.add(Files.readString(file));
      }
    }
    return texts;
  }

  @Test
  void ourProgramsParseWithTheBundledDescriptions() throws IOException {
    assertAllSurvive(Descriptions.bundled(), ownPrograms(), Strictness.STRICT);
  }

  @Test
  void ourProgramsParseWithSyzkallersDescriptions() throws IOException {
    assertAllSurvive(Sources.syzkaller(Mode.MANUAL), ownPrograms(), Strictness.STRICT);
  }

  @Test
  void syzkallersTestProgramsForAmd64ParseStrictly() {
    Path folder = Sources.outside("SYZ_DIFF_TEST_SYZKALLER").resolve("sys/linux/test");
    List<String> texts =
        ProgramFolder.read(folder).stream().filter(RealProgramsTest::suitsAmd64).toList();
    assertAllSurvive(Sources.syzkaller(Mode.ANY), texts, Strictness.STRICT);
  }

  private static boolean suitsAmd64(String text) {
    List<String> aboutArch =
        Requirements.of(text).conditions().stream().filter(c -> c.contains("arch=")).toList();
    return new Requirements(aboutArch).unmet(Set.of("arch=amd64")).isEmpty();
  }

  @Test
  void everyProgramOfARealCorpusLoadsAndSurvivesItsText() {
    CorpusDb.Contents corpus = CorpusDb.read(Sources.outside("SYZ_DIFF_TEST_CORPUS"));
    assertThat(corpus.truncated()).isFalse();
    assertThat(corpus.programTexts().stream().map(CorpusDb::key))
        .containsExactlyElementsOf(corpus.records().keySet());
    assertAllSurvive(Sources.syzkaller(Mode.MANUAL), corpus.programTexts(), Strictness.LENIENT);
  }
}
