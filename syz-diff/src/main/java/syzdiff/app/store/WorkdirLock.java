package syzdiff.app.store;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Path;
import syzdiff.prog.error.UserException;

/**
 * Keeps two runs out of one workdir. The kernel drops the lock when its process dies, so none is
 * ever stale. The file stays: deleting it would let two runs lock two different files.
 */
final class WorkdirLock implements AutoCloseable {
  private static final int MAX_PID_BYTES = 20;

  private final FileChannel channel;

  private WorkdirLock(FileChannel channel) {
    this.channel = channel;
  }

  static WorkdirLock acquire(Path workdir) throws IOException {
    FileChannel channel = FileChannel.open(workdir.resolve("lock"), CREATE, READ, WRITE);
    try {
      if (!tryLock(channel)) {
        throw new UserException(
            "workdir %s is in use by another run%s; wait for it, or choose another workdir"
                .formatted(workdir, holder(channel)));
      }
      channel.truncate(0);
      channel.write(US_ASCII.encode(ProcessHandle.current().pid() + "\n"));
      return new WorkdirLock(channel);
    } catch (IOException | RuntimeException e) {
      channel.close();
      throw e;
    }
  }

  private static boolean tryLock(FileChannel channel) throws IOException {
    try {
      return channel.tryLock() != null;
    } catch (OverlappingFileLockException e) {
      return false;
    }
  }

  private static String holder(FileChannel channel) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(MAX_PID_BYTES);
    channel.read(bytes, 0);
    String pid = US_ASCII.decode(bytes.flip()).toString().strip();
    return pid.matches("[0-9]+") ? " (process " + pid + ")" : "";
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }
}
