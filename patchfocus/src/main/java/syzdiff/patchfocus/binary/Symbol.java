package syzdiff.patchfocus.binary;

import it.unimi.dsi.fastutil.HashCommon;

/**
 * A function or a variable.
 *
 * @param file for a static symbol, the base name of its source file; otherwise empty
 */
public record Symbol(String name, String file, long address, long size, boolean function) {
  /** The name in the source, without suffixes of the compiler's such as .isra.0 and .cold. */
  public String sourceName() {
    int dot = name.indexOf('.', 1);
    return dot < 0 ? name : name.substring(0, dot);
  }

  /** Symbols are keys in a walk over the whole kernel, and an address is nearly unique. */
  @Override
  public int hashCode() {
    return HashCommon.mix((int) address);
  }

  public long end() {
    return address + size;
  }

  public boolean contains(long at) {
    return at >= address && at < end();
  }
}
