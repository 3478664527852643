package syzdiff.patchfocus.focus;

import java.nio.file.Path;
import java.util.List;

/**
 * A focus area from the user's config: the union of three filters. With none, the whole kernel.
 *
 * @param files unanchored RE2 expressions for the paths of compilation units
 * @param functions unanchored RE2 expressions for function names
 * @param pcFiles files with one hexadecimal address on each line
 */
public record AreaFilter(
    String name, double weight, List<String> files, List<String> functions, List<Path> pcFiles) {}
