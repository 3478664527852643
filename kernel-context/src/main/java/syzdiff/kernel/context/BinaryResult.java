package syzdiff.kernel.context;

import syzdiff.prog.api.Internal;

/**
 * What came of a binary that writes a file.
 *
 * @param file empty if there is none, or the guest did not live to give it; untrusted
 */
@Internal
public record BinaryResult(Trial trial, byte[] file) {}
