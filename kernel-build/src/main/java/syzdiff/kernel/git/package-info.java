/** Reads revisions and ranges of commits from a repository, and never writes to it. */
@NullMarked
package syzdiff.kernel.git;

import org.jspecify.annotations.NullMarked;
