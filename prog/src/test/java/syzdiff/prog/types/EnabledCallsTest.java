package syzdiff.prog.types;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;
import syzdiff.prog.testing.Fixtures;

class EnabledCallsTest {
  @Test
  void callsFallWithTheirLastCreatorAndSayWhy() {
    EnabledCalls calls =
        EnabledCalls.resolve(
            Fixtures.target(),
            Map.of(
                Fixtures.call("syz_t_open"),
                "ENOSYS",
                Fixtures.call("syz_t_pair"),
                "ENOSYS",
                Fixtures.call("syz_t_overlay"),
                "ENOSYS"));
    assertThat(calls.disabled().get(Fixtures.call("syz_t_open"))).isEqualTo("ENOSYS");
    assertThat(calls.disabled().get(Fixtures.call("syz_t_use"))).contains("t_handle", "syz_t_open");
    assertThat(calls.disabled().get(Fixtures.call("syz_t_use_special"))).contains("t_special");
    assertThat(calls.enabled()).contains(Fixtures.call("syz_t_nothing"));
  }

  @Test
  void aCreatorThroughAPointerIsEnough() {
    EnabledCalls calls =
        EnabledCalls.resolve(Fixtures.target(), Map.of(Fixtures.call("syz_t_open"), "ENOSYS"));
    assertThat(calls.enabled()).contains(Fixtures.call("syz_t_use_special"));
  }

  @Test
  void aCallCannotSupplyItself() {
    assertThat(EnabledCalls.resolve(Fixtures.target(), Map.of()).disabled())
        .containsKey(Fixtures.call("syz_t_copy"));
  }
}
