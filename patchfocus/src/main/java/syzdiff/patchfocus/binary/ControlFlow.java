package syzdiff.patchfocus.binary;

import it.unimi.dsi.fastutil.ints.IntArrayFIFOQueue;
import java.util.Arrays;
import java.util.List;

/**
 * The basic blocks of one function, numbered in address order. A block has at most one coverage
 * point. The arrays are never modified.
 *
 * @param points the coverage point of each block, or 0
 * @param leaves whether each block may leave the function
 */
public record ControlFlow(
    Symbol function,
    long[] starts,
    long[] ends,
    long[] points,
    boolean[] leaves,
    int[][] successors,
    int[][] predecessors,
    List<Site> sites) {

  /** The distance of a block that has no path. */
  public static final int FAR = Integer.MAX_VALUE / 2;

  public int size() {
    return starts.length;
  }

  public int entry() {
    return blockAt(function.address());
  }

  /** The block that holds an address, or -1. */
  public int blockAt(long address) {
    int block = Arrays.binarySearch(starts, address);
    block = block < 0 ? -block - 2 : block;
    return block >= 0 && address < ends[block] ? block : -1;
  }

  /** A distance for each block, all {@link #FAR}. */
  public int[] unreached() {
    int[] distances = new int[size()];
    Arrays.fill(distances, FAR);
    return distances;
  }

  /** The fewest branches between the entry and each block. */
  public int[] depths() {
    int[] depths = unreached();
    depths[entry()] = 0;
    spread(depths, true);
    return depths;
  }

  /** Lowers each block's distance to that of a block it leads to, plus the branches between. */
  public void spreadBackwards(int[] distances) {
    spread(distances, false);
  }

  private void spread(int[] distances, boolean forwards) {
    IntArrayFIFOQueue queue = new IntArrayFIFOQueue();
    for (int block = 0; block < size(); block++) {
      if (distances[block] < FAR) {
        queue.enqueue(block);
      }
    }
    while (!queue.isEmpty()) {
      int block = queue.dequeueInt();
      for (int other : forwards ? successors[block] : predecessors[block]) {
        int distance = distances[block] + (successors[forwards ? block : other].length > 1 ? 1 : 0);
        if (distance < distances[other]) {
          distances[other] = distance;
          queue.enqueue(other);
        }
      }
    }
  }
}
