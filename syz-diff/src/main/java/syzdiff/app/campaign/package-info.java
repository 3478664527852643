/**
 * The main job: joins the fuzzer, two kernels and the repro loop, and gives the verdict. Start at
 * {@link Campaign}.
 */
@NullMarked
package syzdiff.app.campaign;

import org.jspecify.annotations.NullMarked;
