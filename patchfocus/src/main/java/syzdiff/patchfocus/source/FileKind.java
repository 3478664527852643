package syzdiff.patchfocus.source;

import java.util.regex.Pattern;
import syzdiff.prog.api.Internal;

/** What a file of the kernel's tree is to the build. */
@Internal
public enum FileKind {
  /** Has no part in vmlinux: documents, tests and tools for user space. */
  DOCUMENT,
  /** Is compiled or included, if the config asks for it. */
  SOURCE,
  MAKEFILE,
  KCONFIG,
  /** May shape the code in some other way, as a linker script or a generator does. */
  OTHER;

  private static final Pattern DOCUMENTS =
      Pattern.compile(
          "(Documentation|LICENSES|tools(?!/objtool/))/.*|.*\\.(rst|txt|yaml|md)"
              + "|(.*/)?(MAINTAINERS|CREDITS|COPYING|README|TODO|\\.[^/]*)");
  private static final Pattern SOURCES = Pattern.compile("(?!tools/|scripts/).*\\.(c|h|S|rs)");
  private static final Pattern MAKEFILES =
      Pattern.compile("(?!tools/)(.*/)?(Makefile|Kbuild)[^/]*");
  private static final Pattern KCONFIGS = Pattern.compile("(?!scripts/)(.*/)?Kconfig[^/]*");

  public static FileKind of(String path) {
    if (DOCUMENTS.matcher(path).matches()) {
      return DOCUMENT;
    }
    if (SOURCES.matcher(path).matches()) {
      return SOURCE;
    }
    if (MAKEFILES.matcher(path).matches()) {
      return MAKEFILE;
    }
    return KCONFIGS.matcher(path).matches() ? KCONFIG : OTHER;
  }
}
