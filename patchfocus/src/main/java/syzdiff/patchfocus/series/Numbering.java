package syzdiff.patchfocus.series;

import com.google.common.base.Strings;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/** The places that one series has, over all inputs: its files may be passed one by one. */
final class Numbering {
  /** A longer run of missing places is written as a range. */
  private static final int MAX_LISTED_RUN = 10;

  final SavedMail lead;
  private final BitSet present = new BitSet();
  private boolean lone;
  private int digits;

  Numbering(Posting posting) {
    lead = posting.lead;
    add(posting);
    lone = posting.lone();
  }

  /** Whether the posting is more of this series. */
  boolean continuesWith(Posting posting) {
    return posting.total() == lead.total()
        && !places(posting).intersects(present)
        && (posting.revision() == Posting.revision(lead)
            || posting.lead.sender.equals(lead.sender));
  }

  void add(Posting posting) {
    present.or(places(posting));
    lone = false;
    for (SavedMail mail : posting.places.values()) {
      digits = Math.max(digits, mail.subject.place().map(Subject.Place::digits).orElse(1));
    }
  }

  /** Whether it is a single patch, picked from its series. */
  boolean lone() {
    return lone;
  }

  /** The places that it lacks, written as its subjects write them. */
  List<String> missing() {
    List<String> missing = new ArrayList<>();
    for (int from = present.nextClearBit(1); from <= lead.total(); ) {
      int next = present.nextSetBit(from);
      int end = next < 0 ? lead.total() + 1 : Math.min(next, lead.total() + 1);
      if (end - from > MAX_LISTED_RUN) {
        missing.add(name(from) + " to " + name(end - 1));
      } else {
        IntStream.range(from, end).mapToObj(this::name).forEach(missing::add);
      }
      from = present.nextClearBit(end);
    }
    return missing;
  }

  private String name(int index) {
    return Strings.padStart(Integer.toString(index), digits, '0') + "/" + lead.total();
  }

  private static BitSet places(Posting posting) {
    BitSet places = new BitSet();
    posting.places.keySet().stream()
        .filter(index -> index == Math.rint(index) && !posting.standIns.contains(index))
        .forEach(index -> places.set(index.intValue()));
    return places;
  }
}
