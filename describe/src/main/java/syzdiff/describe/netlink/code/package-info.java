/**
 * Reads the bodies of kernel functions and macros as syntax trees, without a preprocessor. Start at
 * {@link KernelCode}.
 */
@NullMarked
package syzdiff.describe.netlink.code;

import org.jspecify.annotations.NullMarked;
