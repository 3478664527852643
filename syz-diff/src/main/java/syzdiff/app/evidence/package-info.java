/**
 * What a run has shown, beside its findings and its coverage: typed facts that result.json keeps
 * and that nothing here judges. Start at {@link syzdiff.app.evidence.RunEvidence}.
 */
@NullMarked
package syzdiff.app.evidence;

import org.jspecify.annotations.NullMarked;
