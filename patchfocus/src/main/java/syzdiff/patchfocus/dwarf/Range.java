package syzdiff.patchfocus.dwarf;

/** The addresses from {@code start} up to, but without, {@code end}. */
public record Range(long start, long end) {
  public boolean contains(long address) {
    return address >= start && address < end;
  }
}
