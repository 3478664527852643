/**
 * Compiled descriptions: types, resources and system calls for linux/amd64. Start at {@link
 * syzdiff.prog.types.Target} and {@link syzdiff.prog.types.Type}.
 */
@NullMarked
package syzdiff.prog.types;

import org.jspecify.annotations.NullMarked;
