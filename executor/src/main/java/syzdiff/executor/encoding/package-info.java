/**
 * Turns a program into what a machine does for it: stores, calls and loads. {@link Lowering} makes
 * the steps, and {@link Bytecode} packs them for the agent.
 */
@NullMarked
package syzdiff.executor.encoding;

import org.jspecify.annotations.NullMarked;
