package syzdiff.kernel.heap;

import static org.assertj.core.api.Assertions.assertThat;

import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PointerGraphTest {
  private static final long A = 0xffff_8880_0001_0000L;
  private static final long B = A + 0x1000;
  private static final long ROOT = A + 0x9000;
  private static final long STRUCT_PAGE = A + 0x20000;
  private static final Counted PARENT = new Counted.SlabObjects("parent", 64, List.of());
  private static final Counted CHILD = new Counted.SlabObjects("child", 64, List.of());
  private static final Counted PAGES = new Counted.Pages();
  private static final Counted.References FILES = new Counted.References("file");

  private static Census census(Map<Long, Counted> blocks, Census.Counter... counters) {
    return new Census(new Long2ObjectOpenHashMap<>(blocks), List.of(counters));
  }

  private static PointerGraph graph(Census before, Census after) {
    return new PointerGraph(before, after, page -> STRUCT_PAGE, 64);
  }

  private final PointerGraph two = graph(census(Map.of()), census(Map.of(A, PARENT, B, CHILD)));

  @Test
  void anObjectThatOnlyALostOnePointsToIsLostIndirectly() {
    two.add(A, A + 8);
    two.add(A + 8, B);
    two.add(ROOT, A + 64);

    assertThat(two.losses()).isEqualTo(Map.of(PARENT, new Loss(1, 1), CHILD, new Loss(1, 0)));
  }

  @Test
  void aPointerIntoAnObjectKeepsItAndAllThatItPointsTo() {
    two.add(A + 8, B);
    two.add(ROOT, A + 63);

    assertThat(two.losses()).isEmpty();
  }

  @Test
  void whatTheFirstCensusHadIsNotLost() {
    Census same = census(Map.of(A, PARENT));

    assertThat(graph(same, same).losses()).isEmpty();
  }

  @Test
  void aPageIsKeptByItsStructPageButNotByItsTails() {
    PointerGraph graph = graph(census(Map.of()), census(Map.of(A, PAGES)));

    graph.add(STRUCT_PAGE + 72, STRUCT_PAGE + 1);
    assertThat(graph.losses()).containsOnlyKeys(PAGES);
    graph.add(ROOT, STRUCT_PAGE);
    assertThat(graph.losses()).isEmpty();
  }

  @Test
  void onlyNewReferencesThatNoPointerAccountsForAreLost() {
    PointerGraph graph =
        graph(
            census(Map.of(), new Census.Counter(FILES, A, 64, A, 2)),
            census(Map.of(), new Census.Counter(FILES, A, 64, A, 5)));

    graph.add(A + 8, A);
    assertThat(graph.losses()).isEqualTo(Map.of(FILES, new Loss(3, 3)));
    for (int i = 0; i < 4; i++) {
      graph.add(ROOT + 8L * i, A | 1);
    }
    assertThat(graph.losses()).isEqualTo(Map.of(FILES, new Loss(1, 1)));
  }
}
