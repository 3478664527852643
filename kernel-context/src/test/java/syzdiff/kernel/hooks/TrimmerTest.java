package syzdiff.kernel.hooks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import syzdiff.patchfocus.binary.KernelBinary;
import syzdiff.patchfocus.binary.Symbol;

/** Trims a miniature kernel, each of whose files has one function that calls each hook once. */
class TrimmerTest {
  private static final List<String> FILES =
      List.of(
          "net/core/dev.c",
          "fs/ext4/inode.c",
          "lib/list_debug.c",
          "mm/memory.c",
          "kernel/locking/lockdep.c");
  private static final List<String> HOOKS =
      List.of(
          "__sanitizer_cov_trace_pc",
          "__asan_load8_noabort",
          "lock_acquire",
          "__sanitizer_cov_trace_cmp4");

  @TempDir static Path tree;
  private static KernelBinary binary;

  private final byte[] ram = new byte[32 << 20];
  private final GuestMemory memory =
      new GuestMemory() {
        @Override
        public byte[] read(int address, int size) {
          return Arrays.copyOfRange(ram, address, address + size);
        }

        @Override
        public void write(int address, byte[] bytes) {
          System.arraycopy(bytes, 0, ram, address, bytes.length);
        }
      };

  @BeforeAll
  static void build() throws Exception {
    Files.writeString(
        tree.resolve("hooks.c"),
        "int debug_locks = 1;"
            + HOOKS.stream()
                .map("void %s(void) { asm(\"test $0xff0100, %%eax\"); }"::formatted)
                .collect(Collectors.joining()));
    for (String file : FILES) {
      Files.createDirectories(tree.resolve(file).getParent());
      // The constant spells a call of the first hook, as an operand may by chance.
      Files.writeString(
          tree.resolve(file),
          HOOKS.stream().map("void %s(void);"::formatted).collect(Collectors.joining())
              + "void f%d(void) {".formatted(FILES.indexOf(file))
              + HOOKS.stream().map("%s();"::formatted).collect(Collectors.joining())
              + "asm(\".byte 0x48, 0xb8; call __sanitizer_cov_trace_pc; .byte 0, 0, 0\"); }");
    }
    String command =
        "gcc -g -fno-pie -no-pie -static -nostdlib -mcmodel=kernel -Wl,-Ttext=0xffffffff81000000,-e,f0 -o vmlinux hooks.c "
            + String.join(" ", FILES);
    Process gcc =
        new ProcessBuilder(command.split(" "))
            .directory(tree.toFile())
            .redirectErrorStream(true)
            .start();
    String output = new String(gcc.getInputStream().readAllBytes(), UTF_8);
    assertThat(gcc.waitFor()).as(output).isZero();
    binary = KernelBinary.open(tree.resolve("vmlinux"));
  }

  private void load() throws IOException {
    for (var section : binary.image().sections()) {
      if (Set.of(".text", ".data").contains(section.name())) {
        byte[] bytes = new byte[(int) section.size()];
        section.bytes().get(0, bytes);
        memory.write(TextEdits.physical(section.address()), bytes);
      }
    }
  }

  private static long address(String symbol) {
    return binary.symbols().named(symbol).orElseThrow().address();
  }

  /**
   * For each file: C, K, L and H for each call of KCOV, KASAN, lockdep and the comparison hook that
   * is left.
   */
  private String left(Trimmer trimmer, CheckLevel level) throws IOException {
    load();
    trimmer.edits(level).apply(memory);
    ByteBuffer words = ByteBuffer.wrap(ram).order(ByteOrder.LITTLE_ENDIAN);
    List<String> all = new ArrayList<>();
    for (int file = 0; file < FILES.size(); file++) {
      Symbol function = binary.symbols().named("f" + file).orElseThrow();
      StringBuilder calls = new StringBuilder();
      for (long at = function.address(); at < function.end(); at++) {
        long target = at + 5 + words.getInt(TextEdits.physical(at) + 1);
        for (int hook = 0; hook < HOOKS.size(); hook++) {
          if (ram[TextEdits.physical(at)] == (byte) 0xe8 && target == address(HOOKS.get(hook))) {
            calls.append("CKLH".charAt(hook));
          }
        }
      }
      assertThat(calls.toString()).as("the operand stays").endsWith("C");
      all.add(calls.substring(0, calls.length() - 1));
    }
    return String.join(" ", all);
  }

  private static Trimmer trimmer(String changed) {
    return Trimmer.of(binary, List.of(changed)).orElseThrow();
  }

  private byte debugLocks() {
    return ram[TextEdits.physical(address("debug_locks"))];
  }

  @Test
  void aFullGuestKeepsKasanAndLockdepOutsideTheDetectorsOwnCode() throws IOException {
    assertThat(left(trimmer("net/ipv4/tcp.c"), CheckLevel.FULL)).isEqualTo("CKL CKL KL KL L");
    assertThat(debugLocks()).isOne();
  }

  @Test
  void aLightGuestHasNoLockdepAndNoKasanInTheCore() throws IOException {
    assertThat(left(trimmer("net/ipv4/tcp.c"), CheckLevel.LIGHT)).isEqualTo("CK CK K  ");
    assertThat(debugLocks()).isZero();
  }

  @Test
  void aCheckThatIsTakenOutAnswersThatTheAccessIsValid() throws IOException {
    load();
    trimmer("net/ipv4/tcp.c").edits(CheckLevel.LIGHT).apply(memory);
    HookCalls core =
        HookCalls.in(binary).stream()
            .filter(calls -> calls.file().endsWith("mm/memory.c"))
            .findFirst()
            .orElseThrow();

    assertThat(memory.read(core.sites().get(Hook.KASAN).getInt(0), TextEdits.CALL_SIZE))
        .as("mov $1, %%eax")
        .containsExactly(0xb8, 1, 0, 0, 0);
  }

  @Test
  void aPatchInTheCoreKeepsItsSubsystemWhole() throws IOException {
    assertThat(left(trimmer("mm/mmap.c"), CheckLevel.LIGHT)).isEqualTo("CK CK K CK ");
    assertThat(left(trimmer("kernel/locking/lockdep.c"), CheckLevel.LIGHT))
        .isEqualTo("CKL CKL KL L CKLH");
  }

  @Test
  void aWatchedFunctionKeepsItsHooksAnywhere() throws IOException {
    Trimmer trimmer = trimmer("include/linux/mm.h");
    trimmer.keep(new long[] {address("f3") + 1});
    assertThat(left(trimmer, CheckLevel.LIGHT)).isEqualTo("CK CK K CKH ");
  }

  @Test
  void aBootChecksNearThePatchOrEverywhereForAHeader() throws IOException {
    assertThat(left(trimmer("net/ipv4/tcp.c"), CheckLevel.BOOT)).isEqualTo("KL L L L L");
    assertThat(left(trimmer("include/linux/mm.h"), CheckLevel.BOOT)).isEqualTo("KL KL KL KL L");
  }

  @Test
  void undoingGivesTheKernelAsBuiltAndKeepsItsOwnChanges() throws IOException {
    TextEdits edits = trimmer("net/ipv4/tcp.c").edits(CheckLevel.BOOT);
    assertThat(edits.fits(memory)).isFalse();
    load();
    assertThat(edits.fits(memory)).isTrue();
    byte[] expected = ram.clone();
    edits.apply(memory);
    int patchedByKernel = TextEdits.physical(address("f1"));
    ram[patchedByKernel] = 0x42;
    expected[patchedByKernel] = 0x42;

    edits.undo(memory);

    assertThat(Arrays.mismatch(ram, expected)).isEqualTo(-1);
  }

  @Test
  void comparisonsAreTracedOnlyInTheChangedFiles() throws IOException {
    assertThat(left(trimmer("net/core/dev.c"), CheckLevel.FULL)).isEqualTo("CKLH CKL KL KL L");
  }

  @Test
  void kcovAloneStopsTestingForASoftirq() throws IOException {
    load();
    byte[] built = ram.clone();
    TextEdits edits = trimmer("net/ipv4/tcp.c").edits(CheckLevel.FULL);
    edits.apply(memory);
    assertThat(HOOKS.stream().map(this::contextMask))
        .containsExactly(0xff0000, 0xff0100, 0xff0100, 0xff0000);
    edits.undo(memory);
    assertThat(Arrays.mismatch(ram, built)).isEqualTo(-1);
  }

  private int contextMask(String hook) {
    int at = TextEdits.physical(address(hook));
    while (ram[at] != (byte) 0xa9) {
      at++;
    }
    return ByteBuffer.wrap(ram).order(ByteOrder.LITTLE_ENDIAN).getInt(at + 1);
  }
}
