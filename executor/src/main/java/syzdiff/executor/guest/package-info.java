/**
 * What is inside a guest: the agent binary, the initramfs around it, the environment that it sets
 * up and the features that it finds. Start at {@link Agent}.
 */
@NullMarked
package syzdiff.executor.guest;

import org.jspecify.annotations.NullMarked;
