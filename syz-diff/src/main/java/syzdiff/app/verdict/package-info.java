/**
 * The only place that turns evidence into a verdict, for one run and for a merge of several. Start
 * at {@link syzdiff.app.verdict.Judgement#of}.
 *
 * <p>To judge several runs as one, join their {@link syzdiff.app.verdict.ReleasedResults#evidenceOf
 * evidence} with {@link syzdiff.app.evidence.RunEvidence#plus}, and their coverage line by line.
 */
@NullMarked
package syzdiff.app.verdict;

import org.jspecify.annotations.NullMarked;
