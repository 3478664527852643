package syzdiff.describe.c;

import java.util.List;
import syzdiff.prog.api.Internal;

/** A function's definition. A parameter's value is unparsed. */
@Internal
public record CDefinition(
    CUnit unit, String name, List<CStatement.Local> parameters, CStatement body) {}
