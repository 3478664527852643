/**
 * What it means to run one program: a {@link Request} goes in, a {@link Result} comes out. VMs pull
 * requests from a {@link Source}. Start at {@link Request}.
 */
@NullMarked
package syzdiff.executor.request;

import org.jspecify.annotations.NullMarked;
