/**
 * Files that hold text: sysctls, module parameters, and those of sysfs, procfs, debugfs, configfs
 * and tracefs. Start at {@link SettingFiles}.
 */
@NullMarked
package syzdiff.describe.settings;

import org.jspecify.annotations.NullMarked;
