package syzdiff.executor.rpc;

/**
 * How a binary ended in the guest.
 *
 * @param status its exit code, or 128 plus the number of the fatal signal
 * @param output the start of what it printed; untrusted text
 */
public record BinaryRun(boolean timedOut, int status, String output) {}
