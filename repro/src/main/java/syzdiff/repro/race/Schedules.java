package syzdiff.repro.race;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import syzdiff.prog.program.Preemption;
import syzdiff.prog.types.Syscall;

/** The schedules that wait to be run. One that is like those that have run waits longer. */
final class Schedules {
  private static final int MAX_WAITING = 4000;

  /** For one place and one kind of rival. Each try has another set-up or other arguments. */
  private static final int MAX_TRIES = 4;

  /** What a try adds to the rank of the same place and rival. With another rival it adds 1. */
  private static final int TRIED = 3;

  /** The rank of all of a pair's schedules rises by one after so many, so that pairs take turns. */
  private static final int TURN = 12;

  record Schedule(CallPair pair, Preemption place, int rank) {}

  private record Meeting(Preemption place, Syscall rival) {
    static Meeting of(Schedule schedule) {
      return new Meeting(schedule.place(), schedule.pair().rival().syscall());
    }
  }

  private final List<Schedule> waiting = new ArrayList<>();
  private final Multiset<Meeting> tries = HashMultiset.create();
  private final Multiset<Preemption> stops = HashMultiset.create();
  private final Comparator<Schedule> order =
      Comparator.comparingInt(each -> each.rank() + TRIED * tries.count(Meeting.of(each)) + stops.count(each.place()));

  /** Takes those of one pair. */
  void addAll(List<Schedule> schedules) {
    List<Schedule> sorted = schedules.stream().sorted(order).toList();
    for (int i = 0; i < sorted.size(); i++) {
      Schedule each = sorted.get(i);
      waiting.add(new Schedule(each.pair(), each.place(), each.rank() + i / TURN));
    }
    if (waiting.size() > MAX_WAITING) {
      waiting.sort(order);
      waiting.subList(MAX_WAITING, waiting.size()).clear();
    }
  }

  Optional<Schedule> take() {
    waiting.removeIf(each -> tries.count(Meeting.of(each)) >= MAX_TRIES);
    if (waiting.isEmpty()) {
      return Optional.empty();
    }
    Schedule next = Collections.min(waiting, order);
    waiting.removeIf(each -> each == next);
    tries.add(Meeting.of(next));
    stops.add(next.place());
    return Optional.of(next);
  }

  /** The same rival in the same function would only show that crash again. */
  void crashed(Schedule schedule) {
    Meeting fatal = Meeting.of(schedule);
    tries.setCount(fatal, MAX_TRIES);
    waiting.stream()
        .map(Meeting::of)
        .filter(each ->
            each.rival().equals(fatal.rival())
                && each.place().function().equals(fatal.place().function()))
        .forEach(each -> tries.setCount(each, MAX_TRIES));
  }
}
