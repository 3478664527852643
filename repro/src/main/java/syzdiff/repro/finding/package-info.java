/**
 * What a run has found, as plain values that the result, the page and the reports show. Start at
 * {@link Finding}; {@link Findings} is the ledger that holds them.
 */
@NullMarked
package syzdiff.repro.finding;

import org.jspecify.annotations.NullMarked;
