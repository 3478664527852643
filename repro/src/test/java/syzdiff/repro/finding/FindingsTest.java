package syzdiff.repro.finding;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import syzdiff.repro.fake.MemoryStore;

class FindingsTest {
  private final MemoryStore store = new MemoryStore();
  private final Findings findings = new Findings(store);

  private static Finding finding(String title, Status status) {
    return Finding.builder(title, 1).status(status, "Why.", 2.0).build();
  }

  @Test
  void listsTheMostSeriousFirst() {
    findings.put(finding("a", Status.AFFECTS_BOTH));
    findings.put(finding("b", Status.PATCHED_ONLY));
    assertThat(findings.all()).map(Finding::title).containsExactly("b", "a");
  }

  @Test
  void tellsListenersOnlyOfRealChanges() {
    List<Status> heard = new ArrayList<>();
    findings.addListener(finding -> heard.add(finding.status()));
    findings.put(finding("a", Status.PATCHED_ONLY));
    findings.put(finding("a", Status.PATCHED_ONLY));
    findings.put(finding("a", Status.AFFECTS_BOTH));
    assertThat(heard).containsExactly(Status.PATCHED_ONLY, Status.AFFECTS_BOTH);
  }

  @Test
  void aFullDiskLosesNothing() {
    Finding finding = finding("a", Status.PATCHED_ONLY);
    store.full = true;
    findings.writeFile(finding.id(), "repro.prog", "getpid()");
    findings.put(finding);

    assertThat(findings.storeFailure()).contains("the disk is full");
    assertThat(findings.all()).containsExactly(finding);
    assertThat(findings.file(finding.id(), "repro.prog")).contains("getpid()");

    store.full = false;
    findings.flush();
    assertThat(findings.storeFailure()).isEmpty();
    assertThat(store.load()).containsExactly(finding);
    assertThat(store.readFile(finding.id(), "repro.prog")).contains("getpid()");
  }
}
