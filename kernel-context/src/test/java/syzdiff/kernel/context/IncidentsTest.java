package syzdiff.kernel.context;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import syzdiff.kernel.context.Incident.Kind;

class IncidentsTest {
  @Test
  void aFloodOfOneKindIsCountedInFullAndCrowdsOutNoOther() {
    Incidents incidents = new Incidents();
    for (int i = 0; i < 1000; i++) {
      incidents.add(Kind.VM_BROKE, "reason " + i);
    }
    incidents.add(Kind.VM_BROKE, "reason 0");
    incidents.add(Kind.BOOT_OOPS, "WARNING in x");

    assertThat(incidents.list())
        .hasSize(Incidents.MAX_DETAILS + 2)
        .contains(
            new Incident(Kind.BOOT_OOPS, "WARNING in x", 1),
            new Incident(Kind.VM_BROKE, "reason 0", 2),
            new Incident(Kind.VM_BROKE, Incidents.OTHERS, 1000 - Incidents.MAX_DETAILS));
  }
}
