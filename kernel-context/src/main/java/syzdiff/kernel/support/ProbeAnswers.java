package syzdiff.kernel.support;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.executor.request.CallResult;
import syzdiff.executor.request.ProgramExecutor;
import syzdiff.executor.request.Result;
import syzdiff.executor.request.RunOptions;
import syzdiff.prog.api.Internal;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.Program;

/** The errno of each probe that has been run on one kind of guest. */
public final class ProbeAnswers {
  private static final Logger log = LoggerFactory.getLogger(ProbeAnswers.class);

  /**
   * A probe that is slow, or that ends its program, leaves the rest of its batch unanswered. Those
   * are asked again in smaller batches, and at last alone.
   */
  private static final List<Integer> BATCH_SIZES = List.of(64, 8, 1);

  /** Enough to single out three probes that crash. A kernel that always does must cost no more. */
  private static final int MAX_GUESTS_LOST = 9;

  private static final int NO_ANSWER = -1;

  private final Map<String, Integer> errnos = new TreeMap<>();
  private boolean changed;
  private int guestsLost;

  /** Adds the answers that {@link #save} wrote, if the file is there and whole. */
  public void load(Path file) {
    try {
      errnos.putAll(
          new ObjectMapper()
              .readValue(file.toFile(), new TypeReference<Map<String, Integer>>() {}));
    } catch (IOException e) {
      log.trace("no earlier machine check in {}", file, e);
    }
  }

  /** Writes the answers, if there are new ones. A probe that got none is tried again next time. */
  public void save(Path file) {
    if (changed) {
      try {
        new ObjectMapper()
            .writeValue(file.toFile(), Maps.filterValues(errnos, errno -> errno != NO_ANSWER));
      } catch (IOException e) {
        log.debug("cannot keep the machine check in {}", file, e);
      }
    }
  }

  /** The probes that got no answer, by name. */
  @Internal
  public List<String> unanswered() {
    return List.copyOf(Maps.filterValues(errnos, errno -> errno == NO_ANSWER).keySet());
  }

  OptionalInt errno(Probe probe) {
    int errno = errnos.getOrDefault(probe.key(), NO_ANSWER);
    return errno == NO_ANSWER ? OptionalInt.empty() : OptionalInt.of(errno);
  }

  /** Runs those probes that have not been run, and those that get no answer again. */
  void ask(Collection<Probe> probes, ProgramExecutor guest) throws InterruptedException {
    List<Probe> open =
        probes.stream().distinct().filter(probe -> !errnos.containsKey(probe.key())).toList();
    open.forEach(probe -> errnos.put(probe.key(), NO_ANSWER));
    for (int size : BATCH_SIZES) {
      for (List<Probe> batch : Lists.partition(open, size)) {
        if (guestsLost < MAX_GUESTS_LOST) {
          run(batch, guest);
        }
      }
      open = open.stream().filter(probe -> errno(probe).isEmpty()).toList();
    }
  }

  private void run(List<Probe> batch, ProgramExecutor guest) throws InterruptedException {
    List<Call> calls =
        IntStream.range(0, batch.size()).mapToObj(i -> batch.get(i).toCall(i)).toList();
    // Not fresh: that gives a program with a socket a new network namespace, whose devices can take
    // a large kernel all of the program's time to make.
    Result result = guest.run(new Program(calls), RunOptions.PLAIN);
    if (!result.answered()) {
      guestsLost++;
      return;
    }
    for (int i = 0; i < batch.size(); i++) {
      CallResult call = result.calls().get(i);
      if (call.state() == CallResult.State.FINISHED && batch.get(i).isAnswer(call.errno())) {
        errnos.put(batch.get(i).key(), call.errno());
        changed = true;
      } else {
        log.debug(
            "the probe {} is {} in a program that {}",
            batch.get(i).key(),
            call.state(),
            result.outcome());
      }
    }
  }
}
