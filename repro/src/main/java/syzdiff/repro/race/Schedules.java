package syzdiff.repro.race;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import syzdiff.prog.program.Preemption;
import syzdiff.prog.types.Syscall;

/** The schedules that wait to be run. One that is like those that have run waits longer. */
final class Schedules {
  private static final int MAX_WAITING = 4000;

  /** The rank of a pair's schedules rises by one after so many, so that pairs take turns. */
  private static final int TURN = 12;

  record Schedule(int rank, Preemption place, CallPair pair) {}

  private record Meeting(Preemption place, Syscall rival) {
    static Meeting of(Schedule schedule) {
      return new Meeting(schedule.place(), schedule.pair().rival().syscall());
    }
  }

  /** The same rival in the same function would only show the same crash. */
  private record Race(String function, String rival) {
    static Race of(Schedule schedule) {
      return new Race(schedule.place().function(), schedule.pair().rival().syscall().callName());
    }
  }

  private final List<Schedule> waiting = new ArrayList<>();
  private final Multiset<Meeting> tries = HashMultiset.create();
  private final Multiset<Preemption> stops = HashMultiset.create();
  private final Set<Race> crashed = new HashSet<>();
  private final Comparator<Schedule> order =
      Comparator.comparingInt(
          each -> each.rank() + tries.count(Meeting.of(each)) + stops.count(each.place()));

  /** Takes those of one pair. */
  void addAll(List<Schedule> schedules) {
    List<Schedule> sorted = schedules.stream().sorted(order).toList();
    for (int i = 0; i < sorted.size(); i++) {
      Schedule each = sorted.get(i);
      waiting.add(new Schedule(each.rank() + i / TURN, each.place(), each.pair()));
    }
    if (waiting.size() > MAX_WAITING) {
      waiting.sort(order);
      waiting.subList(MAX_WAITING, waiting.size()).clear();
    }
  }

  Optional<Schedule> take() {
    waiting.removeIf(each -> crashed.contains(Race.of(each)));
    if (waiting.isEmpty()) {
      return Optional.empty();
    }
    Schedule next = Collections.min(waiting, order);
    waiting.remove(next);
    tries.add(Meeting.of(next));
    stops.add(next.place());
    return Optional.of(next);
  }

  void crashed(Schedule schedule) {
    crashed.add(Race.of(schedule));
  }
}
