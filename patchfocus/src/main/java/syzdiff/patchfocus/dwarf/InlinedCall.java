package syzdiff.patchfocus.dwarf;

import syzdiff.prog.api.Internal;

/** A call that the compiler replaced with the callee's code. */
@Internal
public record InlinedCall(String callee, SourceLine from) {}
