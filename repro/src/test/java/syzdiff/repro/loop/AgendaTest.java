package syzdiff.repro.loop;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class AgendaTest {
  private final AtomicInteger now = new AtomicInteger();
  private final Agenda agenda = new Agenda(now::get);

  @Test
  void takesACrashInChangedCodeBeforeOlderOnes() throws Exception {
    agenda.add("retry", Agenda.Urgency.SPARE, Duration.ZERO);
    agenda.add("hang", Agenda.Urgency.VAGUE, Duration.ZERO);
    agenda.add("in patch", Agenda.Urgency.IN_PATCH, Duration.ZERO);

    assertThat(List.of(agenda.take(), agenda.take(), agenda.take()))
        .containsExactly("in patch", "hang", "retry");
  }

  @Test
  void passesOverAnEntryUntilItIsDue() throws Exception {
    agenda.add("later", Agenda.Urgency.NEW, Duration.ofSeconds(10));
    agenda.add("now", Agenda.Urgency.SHARED, Duration.ZERO);
    assertThat(agenda.take()).isEqualTo("now");
    now.set(10);
    assertThat(agenda.take()).isEqualTo("later");
  }

  @Test
  void aRetryDoesNotKeepARunFromEnding() throws Exception {
    agenda.add("retry", Agenda.Urgency.SPARE, Duration.ZERO);
    agenda.drain(Duration.ofDays(1));
    assertThat(agenda.isBusy()).isFalse();
  }
}
