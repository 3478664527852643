package syzdiff.app.campaign;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;
import syzdiff.executor.request.Result;
import syzdiff.prog.program.Program;
import syzdiff.prog.text.ProgramText;

/** For some coverage points of one kernel, the shortest program that hit each. */
final class Witnesses {
  private static final int ID_DIGITS = 12;

  private final LongSet points;

  @GuardedBy("this")
  private final Long2ObjectMap<Program> shortest = new Long2ObjectOpenHashMap<>();

  Witnesses(LongSet points) {
    this.points = points;
  }

  /** All the watched points of a run. */
  static LongSet hitBy(Result result) {
    LongSet hit = new LongOpenHashSet(result.background().watched());
    result.calls().forEach(call -> hit.addAll(LongArrayList.wrap(call.watched())));
    return hit;
  }

  /** Returns those of the points that no program had hit before. */
  synchronized LongSet add(Program program, LongSet hit) {
    LongSet fresh = new LongOpenHashSet();
    for (long point : hit.longStream().filter(points::contains).toArray()) {
      Program earlier = shortest.get(point);
      if (earlier == null) {
        fresh.add(point);
      }
      if (earlier == null || program.size() < earlier.size()) {
        shortest.put(point, program);
      }
    }
    return fresh;
  }

  synchronized boolean hasAll(LongSet wanted) {
    return shortest.keySet().containsAll(wanted);
  }

  /** From a point to the id of its program, whose text is put into {@code texts} under that id. */
  LongFunction<@Nullable String> ids(Map<String, String> texts) {
    Long2ObjectMap<Program> known;
    synchronized (this) {
      known = new Long2ObjectOpenHashMap<>(shortest);
    }
    IdentityHashMap<Program, String> ids = new IdentityHashMap<>();
    return point -> {
      Program program = known.get(point);
      return program == null ? null : ids.computeIfAbsent(program, each -> name(each, texts));
    };
  }

  private static String name(Program program, Map<String, String> texts) {
    String text = ProgramText.format(program);
    String id = Hashing.sha256().hashString(text, UTF_8).toString().substring(0, ID_DIGITS);
    texts.put(id, text);
    return id;
  }
}
