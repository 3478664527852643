package syzdiff.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class HeapTrimmerTest {
  private static final long MIB = 1 << 20;

  private long live;
  private long garbage;
  private int collections;

  private final HeapTrimmer trimmer =
      new HeapTrimmer(
          () -> live + garbage,
          () -> {
            garbage = 0;
            collections++;
          });

  @Test
  void garbageStaysInProportionToLiveData() {
    live = 600 * MIB;
    for (int i = 0; i < 1000; i++) {
      garbage += 10 * MIB;
      trimmer.check(live + garbage);
      assertThat(garbage).isLessThan(live * 2 / 3);
    }
    assertThat(collections).isLessThan(40);
  }

  @Test
  void aStartIsNotPausedUntilItsHeapIsLarge() {
    garbage = 200 * MIB;
    trimmer.check(live + garbage);
    assertThat(collections).isZero();
    garbage = 250 * MIB;
    trimmer.check(live + garbage);
    assertThat(collections).isEqualTo(1);
  }

  @Test
  void mappedFilesCountThoughTheHeapIsSmall() {
    live = 100 * MIB;
    trimmer.check(600 * MIB);
    trimmer.check(620 * MIB);
    assertThat(collections).isEqualTo(1);
    trimmer.check(480 * MIB);
    trimmer.check(560 * MIB);
    assertThat(collections).isEqualTo(2);
  }

  @Test
  void aLargeHeapWithNoGarbageIsCollectedOnlyOnce() {
    live = 2000 * MIB;
    trimmer.check(live + garbage);
    trimmer.check(live + garbage);
    assertThat(collections).isEqualTo(1);
  }
}
