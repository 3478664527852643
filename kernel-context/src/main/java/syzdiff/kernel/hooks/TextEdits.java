package syzdiff.kernel.hooks;

import com.google.common.base.Preconditions;
import java.io.IOException;
import java.util.Arrays;
import java.util.OptionalInt;
import syzdiff.patchfocus.binary.Section;
import syzdiff.prog.api.Internal;

/**
 * Calls to take out of a kernel's text. Each is replaced by instructions of the same size, and a
 * task can be stopped only before or after it, so the guest may be in any state. It must not run
 * meanwhile, and the emulator must translate its code anew afterwards.
 */
@Internal
public final class TextEdits {
  /** Without KASLR, the kernel's image lies at its linked address less this. */
  static final long KERNEL_MAP = 0xffffffff80000000L;

  static final int CALL_SIZE = 5;

  /**
   * {@code mov $1, %eax}. Most hooks return nothing, but {@code __kasan_check_read} says whether
   * the access is valid, and the {@code ksize} of Linux 5.10 acts on that.
   */
  private static final byte[] RETURN_TRUE = {(byte) 0xb8, 0x01, 0x00, 0x00, 0x00};

  /** {@code xor %eax, %eax}, padded. */
  private static final byte[] RETURN_ZERO = {0x31, (byte) 0xc0, 0x0f, 0x1f, 0x00};

  /** The text is edited in pieces of about this size, which keeps the heap small. */
  private static final int PIECE = 256 << 10;

  private final Section text;
  private final int[] removed;
  private final int[] zeroed;
  private final int[] cleared;
  private final OptionalInt debugLocks;

  /**
   * @param zeroed calls whose result is to be 0
   * @param cleared single bytes that are to be 0
   * @param debugLocks the address of that variable, if it is to be cleared. That cannot be undone.
   */
  TextEdits(Section text, int[] removed, int[] zeroed, int[] cleared, OptionalInt debugLocks) {
    this.text = text;
    this.removed = Arrays.stream(removed).sorted().toArray();
    this.zeroed = Arrays.stream(zeroed).sorted().toArray();
    this.cleared = cleared.clone();
    this.debugLocks = debugLocks;
  }

  static int physical(long address) {
    return (int) (address - KERNEL_MAP);
  }

  /** Whether the guest has this kernel's text in place: a boot gets there after decompressing. */
  public boolean fits(GuestMemory memory) throws IOException {
    for (int site :
        removed.length == 0 ? removed : new int[] {removed[0], removed[removed.length - 1]}) {
      if (!Arrays.equals(memory.read(site, CALL_SIZE), original(site))) {
        return false;
      }
    }
    return removed.length > 0;
  }

  /** Leaves alone any call that the kernel has itself rewritten. */
  public void apply(GuestMemory memory) throws IOException {
    rewrite(memory, false);
    if (debugLocks.isPresent()) {
      memory.write(debugLocks.getAsInt(), new byte[Integer.BYTES]);
    }
  }

  public void undo(GuestMemory memory) throws IOException {
    Preconditions.checkState(debugLocks.isEmpty(), "lockdep cannot be turned on again");
    rewrite(memory, true);
  }

  private void rewrite(GuestMemory memory, boolean undo) throws IOException {
    rewrite(memory, removed, RETURN_TRUE, undo);
    rewrite(memory, zeroed, RETURN_ZERO, undo);
    for (int site : cleared) {
      memory.write(site, new byte[] {undo ? original(site)[0] : 0});
    }
  }

  private void rewrite(GuestMemory memory, int[] sites, byte[] replacement, boolean undo)
      throws IOException {
    for (int next = 0; next < sites.length; ) {
      int start = sites[next];
      int offset = start - physical(text.address());
      byte[] built = new byte[Math.min(PIECE, text.bytes().limit() - offset)];
      text.bytes().get(offset, built);
      byte[] code = memory.read(start, built.length);
      for (; next < sites.length && sites[next] - start + CALL_SIZE <= code.length; next++) {
        int at = sites[next] - start;
        if (undo && Arrays.equals(code, at, at + CALL_SIZE, replacement, 0, CALL_SIZE)) {
          System.arraycopy(built, at, code, at, CALL_SIZE);
        } else if (!undo && Arrays.equals(code, at, at + CALL_SIZE, built, at, at + CALL_SIZE)) {
          System.arraycopy(replacement, 0, code, at, CALL_SIZE);
        }
      }
      memory.write(start, code);
    }
  }

  private byte[] original(int site) {
    byte[] call = new byte[CALL_SIZE];
    text.bytes().get(site - physical(text.address()), call);
    return call;
  }
}
