package syzdiff.selftests.choice;

import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import syzdiff.prog.api.Internal;
import syzdiff.prog.program.Program;
import syzdiff.selftests.record.RecordedCall;
import syzdiff.selftests.record.RecorderJob;

/**
 * A test that is ready to be recorded.
 *
 * @param limit how long its commands may run
 * @param programs makes seeds of its record, the most promising first
 */
@Internal
public record ChosenTest(
    String name,
    RecorderJob job,
    Duration limit,
    Function<List<RecordedCall>, List<Program>> programs) {}
