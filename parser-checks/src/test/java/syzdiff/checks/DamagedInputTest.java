package syzdiff.checks;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import syzdiff.prog.random.Dice;

class DamagedInputTest {
  @ParameterizedTest
  @CsvSource({
    "syzlang, 2000",
    "program, 1500",
    "log, 500",
    "corpus, 1000",
    "patch, 2000",
    "console, 300",
    "protocol, 2000",
    "config, 500"
  })
  void damagedSeedsAreRefusedInGoodOrderOrGiveSoundResults(String parser, int rounds) {
    Check<?> check = Parsers.named(parser);
    List<byte[]> seeds = check.seeds();
    assertThat(seeds)
        .allSatisfy(seed -> assertThat(check.run(seed)).as(Inputs.text(seed)).isTrue());
    Dice dice = Dice.seeded(1);
    int accepted = 0;
    for (int round = 0; round < rounds; round++) {
      String input = Damage.apply(dice, Inputs.text(dice.pick(seeds)));
      try {
        accepted += check.run(Inputs.bytes(input)) ? 1 : 0;
      } catch (RuntimeException | AssertionError e) {
        throw new AssertionError("round " + round + ":\n" + input, e);
      }
    }
    assertThat(accepted).as("inputs that got past the syntax").isGreaterThan(rounds / 50);
  }
}
