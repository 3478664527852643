package syzdiff.kernel.vm;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.ByteChannel;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A VM that somebody else runs. It cannot be restarted from here; its runner just joins again. */
final class ExternalVm implements Vm {
  private static final Logger log = LoggerFactory.getLogger(ExternalVm.class);

  private final Optional<Path> consoleFile;
  private @Nullable InputStream console;

  /**
   * @param consoleFile a growing file that the VM's serial port is written to
   */
  ExternalVm(Optional<Path> consoleFile) {
    this.consoleFile = consoleFile;
  }

  @Override
  public synchronized InputStream boot() throws IOException {
    stop();
    if (consoleFile.isEmpty()) {
      return InputStream.nullInputStream();
    }
    FileInputStream file = new FileInputStream(consoleFile.get().toFile());
    console = file;
    file.skipNBytes(file.available());
    return file;
  }

  @Override
  public Optional<ByteChannel> connect() {
    return Optional.empty();
  }

  @Override
  public boolean reallyBoots() {
    return false;
  }

  @Override
  public Health health() {
    return Health.RUNNING;
  }

  @Override
  public synchronized void stop() {
    try {
      if (console != null) {
        console.close();
      }
    } catch (IOException e) {
      log.debug("cannot close {}", consoleFile, e);
    }
  }
}
