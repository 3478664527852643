/**
 * Loadable modules of a kernel that the user built: which ones a patch changes, and how they become
 * part of the kernel under test. Start at {@link syzdiff.kernel.modules.KernelModules}.
 */
@NullMarked
package syzdiff.kernel.modules;

import org.jspecify.annotations.NullMarked;
