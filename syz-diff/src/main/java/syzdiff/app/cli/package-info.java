/** The command line. Start at {@link Main}; each subcommand has a class of its own. */
@NullMarked
package syzdiff.app.cli;

import org.jspecify.annotations.NullMarked;
