/** One result in the forms that people and bots read. Start at {@link Reports}. */
@NullMarked
package syzdiff.app.report;

import org.jspecify.annotations.NullMarked;
