package syzdiff.describe.netlink;

import java.util.ArrayList;
import java.util.List;
import java.util.function.ObjIntConsumer;

/** A kind of seed. {@code calls} adds those of one variant to a list. */
record SeedPlan(int variants, ObjIntConsumer<List<PlannedCall>> calls) {
  /** For the object whose code has changed: each of its forms, and then some variations of each. */
  static final int MANY = 4 * NetlinkFile.MANY_FORMS;

  static final int FEW = 6;

  List<PlannedCall> variant(int number) {
    List<PlannedCall> list = new ArrayList<>();
    calls.accept(list, number);
    return list;
  }

  static <T> T cycle(List<T> choices, int variant) {
    return choices.get(variant % choices.size());
  }
}
