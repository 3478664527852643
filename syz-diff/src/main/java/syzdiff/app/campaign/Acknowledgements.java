package syzdiff.app.campaign;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import syzdiff.app.result.Blame;
import syzdiff.patchfocus.series.Patch;
import syzdiff.repro.finding.ChangeTitles;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.FindingKind;
import syzdiff.repro.finding.Status;

/** The behaviour changes that the patch to blame announces in a trailer. */
record Acknowledgements(List<Patch> patches, List<Blame> blame) {
  private static final Splitter WORDS = Splitter.on(CharMatcher.anyOf(" \t:(,"));

  /** A sentence for the report, if the finding is acknowledged. */
  Optional<String> of(Finding finding) {
    if (finding.status() != Status.BEHAVIOUR_CHANGE) {
      return Optional.empty();
    }
    return culprit(finding)
        .filter(number ->
            patches.get(number - 1).behaviourChanges().stream()
                .anyMatch(trailer -> names(trailer, finding)))
        .map(number ->
            "Patch %d/%d acknowledges \"%s\". %s"
                .formatted(number, patches.size(), finding.title(), finding.reason()));
  }

  /** One patch cannot speak for a change that may be another's. */
  private Optional<Integer> culprit(Finding finding) {
    if (patches.size() == 1) {
      return Optional.of(1);
    }
    return blame.stream()
        .filter(each -> each.finding().equals(finding.id()) && each.skipped().isEmpty())
        .map(Blame::patch)
        .findFirst();
  }

  /** Whoever means to change a function has not thereby meant it to leak. */
  private static boolean names(String trailer, Finding finding) {
    List<String> titles =
        Stream.concat(Stream.of(finding.title()), finding.otherTitles().stream()).toList();
    String name = WORDS.splitToList(trailer).getFirst();
    return titles.stream().anyMatch(Dismissals.parse(trailer)::lists)
        || (finding.kind() != FindingKind.INFORMATION_LEAK
            && titles.stream().anyMatch(title -> ChangeTitles.names(title).contains(name)));
  }
}
