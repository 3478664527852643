/**
 * Programs as text, in the syntax that syzkaller reads and writes. Start at {@link
 * syzdiff.prog.text.ProgramText}; execution logs and test programs build on it.
 */
@NullMarked
package syzdiff.prog.text;

import org.jspecify.annotations.NullMarked;
