/** Where results that outlive a run are kept, and the locks that let runs share them. */
@NullMarked
package syzdiff.kernel.cache;

import org.jspecify.annotations.NullMarked;
