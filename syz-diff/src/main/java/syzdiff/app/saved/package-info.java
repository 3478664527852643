/**
 * A finished run, read back from its workdir wherever that now lies. Start at {@link
 * syzdiff.app.saved.SavedRun}.
 */
@NullMarked
package syzdiff.app.saved;

import org.jspecify.annotations.NullMarked;
