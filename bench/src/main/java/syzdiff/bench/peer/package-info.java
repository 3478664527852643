/** Measures of syzkaller's syz-diff, unmodified. Start at {@link syzdiff.bench.peer.PeerRun}. */
@NullMarked
package syzdiff.bench.peer;

import org.jspecify.annotations.NullMarked;
