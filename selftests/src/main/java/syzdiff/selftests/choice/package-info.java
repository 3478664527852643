/** What tests are chosen by, and what a chosen one is. Start at {@link PatchClues}. */
@NullMarked
package syzdiff.selftests.choice;

import org.jspecify.annotations.NullMarked;
