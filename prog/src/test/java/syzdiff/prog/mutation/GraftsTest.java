package syzdiff.prog.mutation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import syzdiff.prog.program.Program;
import syzdiff.prog.random.Dice;
import syzdiff.prog.testing.Fixtures;

class GraftsTest {
  private static final String OPEN = "r0 = syz_t_open()\n";
  private static final String RARE = "syz_t_use(r0, 0x5, 0x1234)";
  private static final String FIRST = "syz_t_use(r0, 0x1, 0x1)\n";
  private static final String LAST = "syz_t_use(r0, 0x2, 0x2)\n";
  private static final Program HOST = Fixtures.parse(OPEN + FIRST + LAST);

  private static Grafts grafts(String call) {
    Program donor = Fixtures.parse(OPEN + call + "\nsyz_t_nothing()");
    return new Grafts(Fixtures.generator(Fixtures.target()), Dice.seeded(1), donor, 1);
  }

  @Test
  void theDonorsCallWorksOnTheHostsResource() {
    assertThat(grafts(RARE).after(HOST, 1))
        .isEqualTo(Fixtures.parse(OPEN + FIRST + RARE + "\n" + LAST));
  }

  @Test
  void theHostsLaterCallsWorkOnTheDonorsResource() {
    assertThat(grafts(RARE).followedBy(HOST, 1))
        .isEqualTo(Fixtures.parse(OPEN + RARE + "\n" + LAST));
  }

  @Test
  void aFaultMovesToItsNeighboursButStaysAFault() {
    Grafts grafts = grafts(RARE + " (fail_nth: 2)");

    assertThat(
            Stream.generate(() -> grafts.after(HOST, 0).call(1).properties().failNth())
                .limit(200)
                .distinct())
        .containsExactlyInAnyOrder(1, 2, 3, 4);
  }
}
