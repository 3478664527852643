package syzdiff.app.single;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import syzdiff.prog.api.Internal;
import syzdiff.prog.error.UserException;

/** An executable of the user's that can run in a guest, which has no libraries. */
@Internal
public record GuestBinary(String name, byte[] bytes) {
  /** The agent takes 32 MiB in one command. */
  private static final int MAX_BYTES = 31 << 20;

  private static final byte[] MAGIC = {0x7f, 'E', 'L', 'F'};
  private static final int E_MACHINE = 18;
  private static final int E_PHOFF = 32;
  private static final int E_PHENTSIZE = 54;
  private static final int E_PHNUM = 56;
  private static final int EM_X86_64 = 62;
  private static final int PT_INTERP = 3;

  /** A pipe counts as none, since a look would take its first bytes away. */
  public static boolean isElf(Path file) {
    if (!Files.isRegularFile(file)) {
      return false;
    }
    try (InputStream in = Files.newInputStream(file)) {
      return Arrays.equals(in.readNBytes(MAGIC.length), MAGIC);
    } catch (IOException e) {
      throw new UserException("cannot read " + file + ": " + e, e);
    }
  }

  public static GuestBinary read(Path file) {
    try {
      if (Files.size(file) > MAX_BYTES) {
        throw new UserException(file + " is larger than " + (MAX_BYTES >> 20) + " MiB. Strip it.");
      }
      byte[] bytes = Files.readAllBytes(file);
      requireStatic(file, ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN));
      return new GuestBinary(file.toString(), bytes);
    } catch (IOException e) {
      throw new UserException("cannot read " + file + ": " + e, e);
    } catch (IndexOutOfBoundsException | ArithmeticException e) {
      throw new UserException(file + " is a damaged executable.", e);
    }
  }

  private static void requireStatic(Path file, ByteBuffer elf) {
    if (elf.getShort(E_MACHINE) != EM_X86_64 || elf.getChar(E_PHNUM) == 0) {
      throw new UserException(file + " is not an x86-64 executable.");
    }
    for (long i = 0; i < elf.getChar(E_PHNUM); i++) {
      if (elf.getInt(Math.toIntExact(elf.getLong(E_PHOFF) + i * elf.getChar(E_PHENTSIZE)))
          == PT_INTERP) {
        throw new UserException(
            file + " needs shared libraries, and the guest has none. Link it with -static.");
      }
    }
  }
}
