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
  private final Agenda agenda = new Agenda(now::get, true);

  @Test
  void takesACrashInChangedCodeBeforeOlderOnes() throws Exception {
    agenda.add("retry", Agenda.Urgency.SPARE, Duration.ZERO);
    agenda.add("hang", Agenda.Urgency.VAGUE, Duration.ZERO);
    agenda.add("in patch", Agenda.Urgency.IN_PATCH, Duration.ZERO);

    assertThat(List.of(agenda.take().title(), agenda.take().title(), agenda.take().title()))
        .containsExactly("in patch", "hang", "retry");
  }

  @Test
  void passesOverAnEntryUntilItIsDue() throws Exception {
    agenda.add("later", Agenda.Urgency.NEW, Duration.ofSeconds(10));
    agenda.add("now", Agenda.Urgency.SHARED, Duration.ZERO);
    assertThat(agenda.take().title()).isEqualTo("now");
    now.set(10);
    assertThat(agenda.take().title()).isEqualTo("later");
  }

  @Test
  void workOnBasesOwnBugsWaitsForItsShareAndStopsWhenThatIsUsedUp() throws Exception {
    agenda.add("second look", Agenda.Urgency.SECOND_LOOK, Duration.ZERO);
    agenda.add("base only", Agenda.Urgency.BASE_ONLY, Duration.ZERO);
    agenda.add("retry", Agenda.Urgency.SPARE, Duration.ZERO);
    assertThat(agenda.take().title()).isEqualTo("retry");
    agenda.done(0);

    now.set(100);
    assertThat(agenda.take().title()).isEqualTo("second look");
    assertThat(agenda.isOutOfTime()).isFalse();
    now.set(106);
    assertThat(agenda.isOutOfTime()).isTrue();
  }

  @Test
  void theReplayOfABaseOnlyCrashDoesNotKeepARunFromEnding() throws Exception {
    agenda.add("base only", Agenda.Urgency.BASE_ONLY, Duration.ZERO);
    now.set(100);
    agenda.take();
    agenda.drain(Duration.ofDays(1));
    assertThat(agenda.isOutOfTime()).isTrue();
  }

  @Test
  void aRetryDoesNotKeepARunFromEnding() throws Exception {
    agenda.add("retry", Agenda.Urgency.SPARE, Duration.ZERO);
    agenda.drain(Duration.ofDays(1));
    assertThat(agenda.isBusy()).isFalse();
  }
}
