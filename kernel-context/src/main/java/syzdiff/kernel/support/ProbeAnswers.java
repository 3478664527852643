package syzdiff.kernel.support;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.executor.request.CallResult;
import syzdiff.executor.request.ProgramExecutor;
import syzdiff.executor.request.Result;
import syzdiff.executor.request.RunOptions;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.Program;

/** The errno of each probe that has been run on one kind of guest. */
public final class ProbeAnswers {
  private static final Logger log = LoggerFactory.getLogger(ProbeAnswers.class);

  /** Few enough that a probe that ends its program takes few others with it. */
  private static final int BATCH = 20;

  private static final int NO_ANSWER = -1;

  private final Map<String, Integer> errnos = new TreeMap<>();
  private boolean changed;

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

  int errno(Probe probe) {
    return errnos.getOrDefault(probe.key(), NO_ANSWER);
  }

  /** Runs those probes that have not been run. */
  void ask(Collection<Probe> probes, ProgramExecutor guest) throws InterruptedException {
    Deque<Probe> open = new ArrayDeque<>(new LinkedHashSet<>(probes));
    open.removeIf(probe -> errnos.containsKey(probe.key()));
    for (List<Probe> batch : Iterables.partition(open, BATCH)) {
      List<Call> calls =
          IntStream.range(0, batch.size()).mapToObj(i -> batch.get(i).toCall(i)).toList();
      Result result = guest.run(new Program(calls), RunOptions.PLAIN.withFresh(true));
      for (int i = 0; i < batch.size(); i++) {
        CallResult call = result.answered() ? result.calls().get(i) : CallResult.NOT_RUN;
        boolean finished = call.state() == CallResult.State.FINISHED;
        errnos.put(batch.get(i).key(), finished ? call.errno() : NO_ANSWER);
      }
      changed = true;
    }
  }
}
