package syzdiff.repro.finding;

/**
 * One line of a behaviour change's table.
 *
 * @param call the call's line in the reproducer, or its name if only one kernel supports it
 * @param patched what it gave on the patched kernel, such as {@code EINVAL} or {@code returns 8}
 * @param base the same on base
 * @param differs whether this is a confirmed difference
 */
public record CallRow(String call, String patched, String base, boolean differs) {}
