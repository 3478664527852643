package syzdiff.repro.search;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import syzdiff.prog.random.Dice;

class NeededTest {
  @ParameterizedTest
  @ValueSource(doubles = {0.01, 0.2, 0.5})
  void findsExactlyTheNeededItems(double stride) throws Exception {
    Dice dice = Dice.seeded(7);
    for (int i = 0; i < 500; i++) {
      int size = dice.between(1, 40);
      Set<Integer> needed =
          new TreeSet<>(Stream.generate(() -> dice.below(size)).limit(dice.between(1, 5)).toList());

      assertThat(Needed.among(size, stride, kept -> kept.containsAll(needed)))
          .containsExactlyElementsOf(needed);
    }
  }

  @Test
  void crashesOnceForEachNeededItemAndOnceToConfirm() throws Exception {
    AtomicInteger crashes = new AtomicInteger();
    Needed.among(
        40, 0.01, kept -> kept.containsAll(List.of(5, 17, 33)) && crashes.incrementAndGet() > 0);
    assertThat(crashes).hasValue(4);
  }

  @Test
  void aFlakyCrashNeverLosesANeededItem() throws Exception {
    Dice dice = Dice.seeded(8);
    List<Integer> needed = List.of(2, 9, 21);
    for (int i = 0; i < 200; i++) {
      assertThat(Needed.among(30, 0.1, kept -> kept.containsAll(needed) && dice.chance(0.4)))
          .containsAll(needed);
    }
  }
}
