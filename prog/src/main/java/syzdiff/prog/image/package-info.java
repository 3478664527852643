/**
 * Edits the disk images that programs mount, and keeps their checksums right. See {@link
 * syzdiff.prog.image.SparseImage}.
 */
@NullMarked
package syzdiff.prog.image;

import org.jspecify.annotations.NullMarked;
