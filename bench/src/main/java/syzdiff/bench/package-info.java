/**
 * The benchmark. {@link syzdiff.bench.Bench} lists the measures, and {@link syzdiff.bench.Table}
 * prints them.
 */
@NullMarked
package syzdiff.bench;

import org.jspecify.annotations.NullMarked;
