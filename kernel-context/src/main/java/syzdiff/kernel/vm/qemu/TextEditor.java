package syzdiff.kernel.vm.qemu;

import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.kernel.hooks.TextEdits;

/** Makes {@link TextEdits} in one QEMU's guest. Where the host forbids that, it runs as built. */
final class TextEditor {
  private static final Logger log = LoggerFactory.getLogger(TextEditor.class);
  private static final Duration POLL = Duration.ofMillis(20);

  /** Decompressing takes seconds. */
  private static final Duration ARRIVAL_LIMIT = Duration.ofMinutes(1);

  private final QemuProcess qemu;
  private @Nullable TextEdits made;

  TextEditor(QemuProcess qemu) {
    this.qemu = qemu;
  }

  boolean edited() {
    return made != null;
  }

  /** Waits until a booting guest has decompressed its kernel, and edits that before it gets far. */
  void editOnArrival(TextEdits edits) throws IOException, InterruptedException {
    Optional<QemuMemory> opened = open();
    if (opened.isEmpty()) {
      return;
    }
    try (QemuMemory memory = opened.get()) {
      // A kernel that prints has arrived, so it lies somewhere else.
      for (long polls = ARRIVAL_LIMIT.dividedBy(POLL);
          polls > 0 && qemu.console().available() == 0 && !edits.fits(memory);
          polls--) {
        Thread.sleep(POLL);
      }
    }
    qemu.whileStopped(() -> edit(edits));
  }

  /** For a guest that is stopped, and whose text is as built. */
  void edit(@Nullable TextEdits edits) throws IOException, InterruptedException {
    made = null;
    Optional<QemuMemory> opened = edits == null ? Optional.empty() : open();
    if (edits != null && opened.isPresent()) {
      try (QemuMemory memory = opened.get()) {
        if (edits.fits(memory)) {
          edits.apply(memory);
          made = edits;
        }
      }
    }
  }

  /** For a guest that is stopped. */
  void undo() throws IOException, InterruptedException {
    if (made != null) {
      try (QemuMemory memory = qemu.memory()) {
        made.undo(memory);
      }
      made = null;
    }
  }

  private Optional<QemuMemory> open() throws InterruptedException {
    try {
      return Optional.of(qemu.memory());
    } catch (IOException e) {
      log.debug("the kernel runs as built, since its memory is out of reach: {}", e.getMessage());
      return Optional.empty();
    }
  }
}
