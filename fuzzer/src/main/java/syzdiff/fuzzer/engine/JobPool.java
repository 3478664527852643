package syzdiff.fuzzer.engine;

import com.google.common.collect.MinMaxPriorityQueue;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.executor.request.ProgramExecutor;
import syzdiff.prog.random.Dice;

/** Runs jobs on a few virtual threads, the most pressing first. A full backlog drops the least. */
final class JobPool implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(JobPool.class);
  private static final int BACKLOG = 2000;

  /** Straight-line code that runs programs. */
  interface Job {
    void run(Dice dice) throws InterruptedException;
  }

  private record Entry(int rank, long order, Job job) {}

  /** What a worker is running. */
  private record Turn(int rank, Dice dice) {}

  @SuppressWarnings("ThreadLocalUsage") // A job gives way only to those of its own pool.
  private final ThreadLocal<@Nullable Turn> turns = new ThreadLocal<>();

  private final ReentrantLock lock = new ReentrantLock();
  private final Condition hasWork = lock.newCondition();
  private final List<Thread> workers = new ArrayList<>();
  private final AtomicInteger running = new AtomicInteger();

  @GuardedBy("lock")
  private final MinMaxPriorityQueue<Entry> backlog =
      MinMaxPriorityQueue.orderedBy(
              Comparator.comparingInt(Entry::rank).thenComparingLong(Entry::order))
          .maximumSize(BACKLOG)
          .create();

  @GuardedBy("lock")
  private long submitted;

  JobPool(String name, int size, Dice dice) {
    for (int i = 0; i < size; i++) {
      Dice own = dice.fork();
      workers.add(Thread.ofVirtual().name(name + "-" + i).start(() -> work(own)));
    }
  }

  /** Lower ranks run first. */
  void submit(int rank, Job job) {
    lock.lock();
    try {
      backlog.offer(new Entry(rank, submitted++, job));
      hasWork.signal();
    } finally {
      lock.unlock();
    }
  }

  /**
   * An executor for this pool's jobs. Before each program it runs the waiting jobs that are more
   * pressing, which would else wait minutes for a long job's worker.
   */
  ProgramExecutor givingWay(ProgramExecutor executor) {
    return (program, options) -> {
      Turn turn = turns.get();
      for (Entry next; turn != null && (next = pollBefore(turn.rank())) != null; ) {
        runOne(next, turn.dice());
      }
      return executor.run(program, options);
    };
  }

  /** Jobs waiting or running. */
  int pending() {
    lock.lock();
    try {
      return backlog.size() + running.get();
    } finally {
      lock.unlock();
    }
  }

  private void work(Dice dice) {
    while (!Thread.currentThread().isInterrupted()) {
      try {
        runOne(take(), dice);
      } catch (InterruptedException e) {
        return;
      }
    }
  }

  private void runOne(Entry entry, Dice dice) throws InterruptedException {
    Turn interrupted = turns.get();
    turns.set(new Turn(entry.rank(), dice));
    try {
      entry.job().run(dice);
    } catch (RuntimeException e) {
      log.warn("a fuzzing job failed: {}", e.toString(), e);
    } finally {
      turns.set(interrupted);
      running.decrementAndGet();
    }
  }

  private @Nullable Entry pollBefore(int rank) {
    lock.lock();
    try {
      Entry first = backlog.peekFirst();
      if (first == null || first.rank() >= rank) {
        return null;
      }
      running.incrementAndGet();
      return backlog.removeFirst();
    } finally {
      lock.unlock();
    }
  }

  private Entry take() throws InterruptedException {
    lock.lock();
    try {
      while (backlog.isEmpty()) {
        hasWork.await();
      }
      running.incrementAndGet();
      return backlog.removeFirst();
    } finally {
      lock.unlock();
    }
  }

  @Override
  public void close() {
    workers.forEach(Thread::interrupt);
  }
}
