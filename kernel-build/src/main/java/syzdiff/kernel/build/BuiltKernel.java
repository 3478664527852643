package syzdiff.kernel.build;

import java.nio.file.Path;

/**
 * A kernel in the cache. Both folders are for reading only.
 *
 * @param obj serves as {@code kernel_obj}: vmlinux, System.map, .config and arch/x86/boot/bzImage
 * @param src serves as {@code kernel_src}: the whole source, with the patches applied
 */
public record BuiltKernel(Path obj, Path src) {}
