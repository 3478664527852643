package syzdiff.fuzzer.engine;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;
import syzdiff.fuzzer.steering.AimedChooser;
import syzdiff.prog.generation.Generator;
import syzdiff.prog.program.Program;
import syzdiff.prog.random.Dice;
import syzdiff.prog.types.Syscall;

/** Tries every enabled call once, the most promising first. Thread-safe. */
final class Probe {
  /** Results come call by call, so several calls can share a program's fixed cost. */
  private static final int CALLS_PER_PROGRAM = 3;

  private final Queue<List<Syscall>> batches;

  Probe(List<Syscall> calls, AimedChooser chooser, Dice dice) {
    List<Syscall> order = new ArrayList<>(calls);
    Collections.shuffle(order, new Random(dice.nextLong()));
    order.sort(Comparator.comparingDouble(call -> -chooser.weight(call)));
    batches = new ConcurrentLinkedQueue<>(Lists.partition(order, CALLS_PER_PROGRAM));
  }

  @Nullable Program next(Dice dice, Generator generator) {
    List<Syscall> batch = batches.poll();
    return batch == null ? null : generator.generate(dice, batch);
  }
}
