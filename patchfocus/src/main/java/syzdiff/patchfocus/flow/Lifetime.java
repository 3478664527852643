package syzdiff.patchfocus.flow;

import syzdiff.patchfocus.binary.KernelBinary;
import syzdiff.patchfocus.binary.Section;
import syzdiff.patchfocus.binary.Symbol;
import syzdiff.prog.api.Internal;

/** When a function can run. Modules are loaded during the boot, and stay. */
@Internal
public enum Lifetime {
  /** While programs do. */
  RUNTIME,
  /** Only before init starts. */
  BOOT,
  /** Never: it would unload a module. */
  EXIT;

  /** Goes by the section alone. {@link CallGraph#lifetime} also looks at the callers. */
  public static Lifetime of(KernelBinary binary, Symbol symbol) {
    Section section = binary.image().sectionAt(symbol.address());
    if (section == null || !section.isBootOnly()) {
      return RUNTIME;
    }
    return section.name().startsWith(".exit") ? EXIT : BOOT;
  }
}
