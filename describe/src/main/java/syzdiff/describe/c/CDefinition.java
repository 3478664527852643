package syzdiff.describe.c;

import java.util.List;
import syzdiff.prog.api.Internal;

/**
 * A function's definition. A parameter's value is unparsed.
 *
 * @param unit the unit that it is compiled in, which gives its names their meanings
 */
@Internal
public record CDefinition(
    CUnit unit, String name, List<CStatement.Local> parameters, CStatement.Block body) {}
