/**
 * The config of one kernel: syzkaller's manager config, as JSON or YAML. Start at {@link
 * ConfigReader}, which gives a {@link KernelConfig} or every mistake at once.
 */
@NullMarked
package syzdiff.kernel.config;

import org.jspecify.annotations.NullMarked;
