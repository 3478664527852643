/**
 * The HTML page, live or as one file, with its JSON API and metrics. The script in the resources
 * draws it. Start at {@link PageServer}.
 */
@NullMarked
package syzdiff.app.page;

import org.jspecify.annotations.NullMarked;
