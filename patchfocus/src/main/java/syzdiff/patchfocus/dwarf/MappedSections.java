package syzdiff.patchfocus.dwarf;

import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;

/** The debug sections of one ELF file, which are mapped anew now and then. Thread-safe. */
final class MappedSections {
  /** A page that is read stays resident for as long as its mapping is in use. */
  private static final int USES_PER_MAPPING = 128;

  private final Function<String, ByteBuffer> sectionByName;
  private final AtomicInteger uses = new AtomicInteger();
  private volatile Sections mapped;

  MappedSections(Function<String, ByteBuffer> sectionByName) {
    this.sectionByName = sectionByName;
    mapped = Sections.of(sectionByName);
  }

  Sections get() {
    if (uses.incrementAndGet() % USES_PER_MAPPING == 0) {
      mapped = Sections.of(sectionByName);
    }
    return mapped;
  }
}
