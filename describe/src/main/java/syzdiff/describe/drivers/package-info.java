/**
 * Gives a changed hardware driver a device. {@link syzdiff.describe.drivers.DriverTables} reads the
 * driver's id tables from vmlinux, and {@link syzdiff.describe.drivers.Drivers} describes a device
 * for each kind of id, with programs that use it.
 */
@NullMarked
package syzdiff.describe.drivers;

import org.jspecify.annotations.NullMarked;
