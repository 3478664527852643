/** Keeps untrusted text harmless. Patches, mail headers and consoles may hold anything. */
@NullMarked
package syzdiff.app.text;

import org.jspecify.annotations.NullMarked;
