package syzdiff.cluster.job;

import syzdiff.kernel.crash.Report;

/**
 * A crash that a base kernel has shown.
 *
 * @param job the id of the job that saw it
 */
public record BaseCrash(Report report, String job) {}
