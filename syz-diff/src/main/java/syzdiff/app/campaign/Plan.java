package syzdiff.app.campaign;

import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import syzdiff.app.result.Options;
import syzdiff.patchfocus.series.Series;
import syzdiff.prog.syzlang.DescriptionSet;

/**
 * What a campaign is asked to do, whichever kernels it is given.
 *
 * @param workdir where the results go
 * @param series null to compare the kernels with no patch in hand
 * @param seriesBase what the series was applied to; empty if the user built the kernels
 * @param known files of reproducers to run on both kernels first
 * @param callStatistics where to write the statistics of each call, if anywhere
 * @param command the arguments of the command line, for the record
 */
public record Plan(
    Path workdir,
    DescriptionSet descriptions,
    @Nullable Series series,
    String seriesBase,
    Options options,
    List<Path> known,
    Dismissals dismissals,
    @Nullable Path callStatistics,
    List<String> command) {}
