package syzdiff.fuzzer.engine;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.LongPredicate;
import syzdiff.executor.request.CallResult;
import syzdiff.executor.request.Comparison;
import syzdiff.prog.hints.BitFields;
import syzdiff.prog.hints.Operands;

/**
 * What a driver read from its fake device in one probe, and what it compared in between.
 *
 * @param sites its comparisons that came out unequal
 */
record ProbeTrace(boolean succeeded, List<Read> reads, Set<Site> sites) {
  /** The helper's answers.c reports each read as a comparison of this with the value. */
  static final long READ_MARK = 0x5a5afa4e00000000L;

  private static final int MAX_COMPARISONS_AFTER_READ = 24;

  /** A driver often reads a few registers before it looks at the first. */
  private static final int READS_BEFORE_USE = 3;

  /** One function may check the replies to many commands, so each read makes its sites new. */
  record Site(long address, int readsBefore) {}

  record Read(long value, List<Comparison> after) {}

  static ProbeTrace of(CallResult bind, LongPredicate inDriver) {
    List<Read> reads = new ArrayList<>();
    Set<Site> sites = new HashSet<>();
    for (Comparison comparison : bind.comparisons()) {
      if (isRead(comparison)) {
        reads.add(new Read(comparison.second(), new ArrayList<>()));
      } else if (inDriver.test(comparison.point())) {
        sites.add(new Site(comparison.point(), reads.size()));
        if (!reads.isEmpty() && reads.getLast().after().size() < MAX_COMPARISONS_AFTER_READ) {
          reads.getLast().after().add(comparison);
        }
      }
    }
    return new ProbeTrace(bind.succeeded(), reads, sites);
  }

  private static boolean isRead(Comparison comparison) {
    return comparison.first() >>> Integer.SIZE == READ_MARK >>> Integer.SIZE;
  }

  List<Long> values() {
    return reads.stream().map(Read::value).toList();
  }

  /**
   * All the answers, changed so that a comparison after this read comes out equal whose operand the
   * driver has put together from the bytes of several reads, or in another order.
   */
  List<List<Long>> assembledAt(int read) {
    List<List<Long>> found = new ArrayList<>();
    for (Comparison each : reads.get(read).after()) {
      List<Long> values = new ArrayList<>(values());
      int bytes = Math.ceilDiv(Long.SIZE - Long.numberOfLeadingZeros(each.second()), Byte.SIZE);
      boolean traced = bytes > 1;
      for (int at = 0; at < bytes && traced; at++) {
        traced = replaceByte(values, read, byteOf(each.second(), at), byteOf(each.first(), at));
      }
      if (traced) {
        found.add(values);
      }
    }
    return found;
  }

  /** Most reads are of one byte, so the low bytes of all of them are looked at first. */
  private boolean replaceByte(List<Long> values, int last, long seen, long wanted) {
    for (int at = 0; at < Long.BYTES; at++) {
      for (int read = last; read >= Math.max(0, last - Integer.BYTES); read--) {
        if (byteOf(reads.get(read).value(), at) == seen) {
          values.set(read, values.get(read) ^ (seen ^ wanted) << (Byte.SIZE * at));
          return true;
        }
      }
    }
    return false;
  }

  private static long byteOf(long value, int index) {
    return value >>> (Byte.SIZE * index) & 0xff;
  }

  /** The values for one read that the comparisons after it ask for. */
  Set<Long> wantedAt(int read) {
    long value = reads.get(read).value();
    Set<Long> wanted = new LinkedHashSet<>();
    for (Read later : reads.subList(read, Math.min(reads.size(), read + READS_BEFORE_USE))) {
      for (Comparison each : later.after()) {
        wanted.addAll(
            BitFields.replacements(value, new Operands(each.second(), each.first(), each.size())));
        if (!each.constant()) {
          wanted.addAll(
              BitFields.replacements(
                  value, new Operands(each.first(), each.second(), each.size())));
        }
      }
    }
    return wanted;
  }
}
