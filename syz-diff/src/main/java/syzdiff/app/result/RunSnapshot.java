package syzdiff.app.result;

/** A run at one moment. */
public record RunSnapshot(RunResult result, RunDetails details) {}
