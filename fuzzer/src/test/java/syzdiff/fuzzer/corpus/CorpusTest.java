package syzdiff.fuzzer.corpus;

import static org.assertj.core.api.Assertions.assertThat;

import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import syzdiff.fuzzer.aim.FocusArea;
import syzdiff.prog.program.Program;
import syzdiff.prog.random.Dice;
import syzdiff.prog.syzlang.Descriptions;
import syzdiff.prog.text.ProgramText;
import syzdiff.prog.text.Strictness;

class CorpusTest {
  private static Program program(int n) {
    return ProgramText.parse(Descriptions.bundled(), "eventfd(" + n + ")", Strictness.STRICT);
  }

  @Test
  void picksByTheWeightOfAreasNotByTheirSize() {
    Corpus corpus =
        new Corpus(
            List.of(
                new FocusArea("patch", 3, LongSet.of(7)), new FocusArea("rest", 1, LongSet.of())));
    corpus.add(program(0), 0, new int[] {0}, new long[] {7});
    for (int n = 1; n < 100; n++) {
      corpus.add(program(n), 0, new int[] {n}, new long[] {8});
    }
    Dice dice = Dice.seeded(1);
    long inFocus =
        Stream.generate(() -> corpus.pick(dice).orElseThrow())
            .limit(1000)
            .filter(input -> input.areas().contains("patch"))
            .count();
    assertThat(inFocus).isBetween(700L, 800L);
  }

  @Test
  void withNoCatchAllAreaProgramsOutsideAreNotKept() {
    Corpus corpus = new Corpus(List.of(new FocusArea("filtered", 1, LongSet.of(7))));
    assertThat(corpus.add(program(0), 0, new int[] {1}, new long[] {8})).isEmpty();
    assertThat(corpus.size()).isZero();
  }

  @Test
  void minimisingDropsOnlyInputsThatAddNoSignal() {
    Corpus corpus = new Corpus(List.of());
    corpus.add(program(0), 0, new int[] {1}, new long[0]);
    corpus.add(program(1), 0, new int[] {1, 2}, new long[0]);
    corpus.add(program(2), 0, new int[] {3}, new long[0]);
    corpus.minimize();
    assertThat(corpus.inputs()).extracting(Input::program).containsExactly(program(1), program(2));
  }
}
