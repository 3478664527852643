/** The command line. Start at {@link Main}. */
@NullMarked
package syzdiff.cluster.cli;

import org.jspecify.annotations.NullMarked;
