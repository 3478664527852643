package syzdiff.patchfocus.binary;

import com.google.common.base.Suppliers;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongList;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import syzdiff.patchfocus.dwarf.DebugInfo;
import syzdiff.prog.api.Internal;
import syzdiff.prog.error.UserException;

/**
 * An x86-64 vmlinux, with any {@link LinkedModules}. All addresses are as linked. A coverage point
 * is the address that KCOV reports: the one after a call to its hook. Thread-safe; the costly parts
 * are read on first use.
 */
public final class KernelBinary {
  private static final byte CALL_OPCODE = (byte) 0xe8;
  private static final int CALL_SIZE = 5;
  private static final int NOTE_BUILD_ID = 3;
  private static final int MAX_BANNER = 512;

  /**
   * The analysis, the VMs and the symboliser all read one kernel. A copy for each would cost a
   * symbol table and a mapping of the file, about 100 MB for a real kernel.
   */
  private static final Cache<FileVersion, KernelBinary> IN_USE =
      CacheBuilder.newBuilder().weakValues().build();

  private record FileVersion(Path path, Map<String, Object> attributes) {
    static FileVersion of(Path path) throws IOException {
      return new FileVersion(path, Files.readAttributes(path, "fileKey,size,lastModifiedTime"));
    }
  }

  private final Path path;
  private final Image image;
  private final Symbols symbols;
  private final Supplier<Conventions> conventions;
  private final Supplier<long[]> points = Suppliers.memoize(this::findPoints);
  private final Supplier<DebugInfo> debugInfo = Suppliers.memoize(this::readDebugInfo);
  private final List<Image> files;
  private final Map<Symbol, ControlFlow> flows = new ConcurrentHashMap<>();

  private KernelBinary(Path path, Image kernel, List<Image> modules) throws IOException {
    this.path = path;
    files = Stream.concat(Stream.of(kernel), modules.stream()).toList();
    Image whole = kernel.plus(modules);
    image = whole;
    Symbols table =
        new Symbols(Symbols.Table.of(kernel), modules.stream().map(Symbols.Table::of).toList());
    symbols = table;
    conventions = Suppliers.memoize(() -> new Conventions(whole, table));
  }

  /** Gives the same instance for as long as it is in use and the file has not changed. */
  public static KernelBinary open(Path vmlinux) {
    try {
      return IN_USE.asMap().computeIfAbsent(FileVersion.of(vmlinux), unused -> read(vmlinux));
    } catch (NoSuchFileException e) {
      throw new UserException(
          vmlinux + " does not exist. Set kernel_obj to the folder where the kernel was built.", e);
    } catch (IOException e) {
      throw unreadable(vmlinux, e);
    }
  }

  private static KernelBinary read(Path vmlinux) {
    try {
      Image image = Image.open(vmlinux);
      if (image.section(".symtab").isEmpty()) {
        throw new UserException(vmlinux + " is stripped. Use the vmlinux that the build left.");
      }
      LinkedModules linked = LinkedModules.beside(vmlinux);
      List<Image> modules = new ArrayList<>();
      for (String name : linked.names()) {
        modules.add(Image.open(linked.linked(name)));
      }
      return new KernelBinary(vmlinux, image, modules);
    } catch (IOException | IndexOutOfBoundsException | IllegalArgumentException e) {
      throw unreadable(vmlinux, e);
    }
  }

  private static UserException unreadable(Path vmlinux, Exception cause) {
    return new UserException("cannot read " + vmlinux + ": " + cause.getMessage() + ".", cause);
  }

  public Image image() {
    return image;
  }

  public Symbols symbols() {
    return symbols;
  }

  /** The source name of the function that holds an address. */
  public Optional<String> functionAt(long address) {
    return Optional.ofNullable(symbols.functionAt(address)).map(Symbol::sourceName);
  }

  public boolean hasKcov() {
    return points.get().length > 0;
  }

  /** Throws a {@link UserException} if the kernel has no coverage points. */
  public void requireKcov() {
    if (!hasKcov()) {
      throw new UserException(
          path
              + " has no KCOV coverage points. Build it with CONFIG_KCOV=y and"
              + " CONFIG_KCOV_INSTRUMENT_ALL=y, or set \"cover\": false to fuzz blind.");
    }
  }

  public int pointCount() {
    return points.get().length;
  }

  /** The coverage points whose calls lie in a range of addresses, ascending. */
  public LongList pointsIn(long start, long end) {
    long[] all = points.get();
    int from = Arrays.binarySearch(all, start + 1);
    int to = Arrays.binarySearch(all, end + 1);
    return LongList.of(Arrays.copyOfRange(all, from < 0 ? -from - 1 : from, to < 0 ? -to - 1 : to));
  }

  public LongList pointsOf(Symbol function) {
    LongList found = new LongArrayList();
    symbols.parts(function).forEach(part -> found.addAll(pointsIn(part.address(), part.end())));
    return found;
  }

  /** Whether a number in an instruction or a variable points into the kernel. */
  public boolean isAddress(long value) {
    // Nothing is linked within a mebibyte of zero, and most numbers are that small. A label may
    // mark the end of a section.
    return Math.abs(value) >= 1 << 20 && (image.sectionAt(value) != null || symbols.isLabel(value));
  }

  @Internal
  public boolean isInModule(long address) {
    return files.stream().skip(1).anyMatch(module -> module.sectionAt(address) != null);
  }

  /** Whether the code at an address is gone by the time that programs run. */
  public boolean isBootOnly(long address) {
    Section section = image.sectionAt(address);
    return section == null || section.isBootOnly();
  }

  /** The blocks of a function, which are kept for the next caller. */
  public ControlFlow flow(Symbol function) {
    return flows.computeIfAbsent(function, this::scan);
  }

  /** The same without keeping them, for a pass over the whole kernel. */
  public ControlFlow scan(Symbol function) {
    return new FunctionScanner(this, conventions.get(), function).scan();
  }

  /** Whether this is a function that the compiler calls of its own accord, such as KASAN's. */
  boolean isPlumbing(long function) {
    return conventions.get().isPlumbing(function);
  }

  /** Has no units if the kernel was built without debug information. */
  public DebugInfo debugInfo() {
    return debugInfo.get();
  }

  /** Throws a {@link UserException} if the kernel has no line tables. */
  public void requireDebugInfo() {
    if (debugInfo().units().isEmpty()) {
      throw new UserException(
          path
              + " has no debug information, so source lines cannot be found in it. Build it with"
              + " CONFIG_DEBUG_INFO_DWARF_TOOLCHAIN_DEFAULT=y.");
    }
  }

  /** The "Linux version" line that the kernel prints first. */
  public Optional<String> banner() {
    return symbols.named("linux_banner").map(s -> image.stringAt(s.address(), MAX_BANNER).strip());
  }

  /** The GNU build id, in hexadecimal. */
  public Optional<String> buildId() {
    return buildIdOf(files.getFirst());
  }

  /** That of vmlinux and those of its modules. */
  @Internal
  public List<String> buildIds() {
    return files.stream().flatMap(file -> buildIdOf(file).stream()).toList();
  }

  private static Optional<String> buildIdOf(Image image) {
    for (Section section : image.sections()) {
      ByteBuffer notes = section.bytes();
      for (int at = 0; section.name().startsWith(".note") && at + 12 <= notes.limit(); ) {
        int value = at + 12 + ((notes.getChar(at) + 3) & ~3);
        int size = notes.getChar(at + 4);
        if (notes.getInt(at + 8) == NOTE_BUILD_ID
            && Image.string(notes, at + 12, 4).equals("GNU")) {
          byte[] id = new byte[size];
          notes.get(value, id);
          return Optional.of(HexFormat.of().formatHex(id));
        }
        at = value + ((size + 3) & ~3);
      }
    }
    return Optional.empty();
  }

  /** Searches bytes rather than decoding: five of them do not spell this call by chance. */
  private long[] findPoints() {
    long hook = conventions.get().tracePc();
    LongArrayList found = new LongArrayList();
    for (Section section : image.sections()) {
      ByteBuffer code = section.bytes();
      int last = section.isCode() && hook != 0 ? code.limit() - CALL_SIZE : -1;
      for (int at = 0; at <= last; at++) {
        long next = section.address() + at + CALL_SIZE;
        if (code.get(at) == CALL_OPCODE && next + code.getInt(at + 1) == hook) {
          found.add(next);
        }
      }
    }
    found.unstableSort(null);
    return found.toLongArray();
  }

  private DebugInfo readDebugInfo() {
    try {
      return new DebugInfo(
          files.stream().<Function<String, ByteBuffer>>map(file -> file::bytesOf).toList());
    } catch (IndexOutOfBoundsException
        | IllegalArgumentException
        | ArithmeticException
        | UncheckedIOException e) {
      throw new UserException(
          "cannot read the debug information of %s: %s. Build it with DWARF 4 or 5, not split."
              .formatted(path, e.getMessage()),
          e);
    }
  }
}
