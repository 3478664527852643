package syzdiff.selftests.record;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Bytes;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import syzdiff.executor.guest.Agent;
import syzdiff.prog.api.Internal;

/**
 * What the recorder is to run.
 *
 * @param files are put into its working directory, by name
 * @param commands run one after another, each as its words
 */
@Internal
public record RecorderJob(
    CapturePlan plan, Map<String, byte[]> files, List<List<String>> commands) {
  // As in the recorder's main.c.
  private static final long MAGIC = 0x626f6a2d7a7973L;
  private static final int PLAN = 0;
  private static final int RECORD_TO = 1;
  private static final int LIMIT = 2;
  private static final int FILE = 3;
  private static final int COMMAND = 4;

  /** The recorder with this job appended. The time limit counts from the first command. */
  public byte[] executable(String recordPath, Duration limit) {
    byte[] recorder = Agent.recorder();
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.writeBytes(recorder);
    step(out, PLAN, plan.bytes());
    step(out, RECORD_TO, terminated(recordPath));
    files.forEach((name, data) -> step(out, FILE, Bytes.concat(terminated(name), data)));
    step(out, LIMIT, buffer(Integer.BYTES).putInt((int) Math.max(1, limit.toMillis())).array());
    commands.forEach(words -> step(out, COMMAND, terminated(String.join("\0", words))));
    out.writeBytes(buffer(2 * Long.BYTES).putLong(recorder.length).putLong(MAGIC).array());
    return out.toByteArray();
  }

  private static void step(ByteArrayOutputStream out, int kind, byte[] data) {
    out.writeBytes(buffer(2 * Integer.BYTES).putInt(kind).putInt(data.length).array());
    out.writeBytes(data);
  }

  private static ByteBuffer buffer(int size) {
    return ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN);
  }

  private static byte[] terminated(String text) {
    return (text + "\0").getBytes(UTF_8);
  }
}
