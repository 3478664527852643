package syzdiff.app.result;

import java.util.List;

/**
 * The patch of a series with which a bug appears.
 *
 * @param finding the finding's id
 * @param patch counted from 1
 * @param of the number of patches in the series
 * @param skipped the steps just before it that could not be built or booted, so that the bug may
 *     have come with one of them
 */
public record Blame(String finding, int patch, int of, String subject, List<Integer> skipped) {}
