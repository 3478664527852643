/** Measures of syz-diff. Most run the real command, through {@link syzdiff.bench.ours.OurRun}. */
@NullMarked
package syzdiff.bench.ours;

import org.jspecify.annotations.NullMarked;
