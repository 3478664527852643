package syzdiff.executor.encoding;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Set;
import org.junit.jupiter.api.Test;
import syzdiff.executor.Programs;
import syzdiff.executor.guest.Agent;
import syzdiff.executor.guest.Environment;

class EffectTest {
  private static Set<Effect> effects(String text) {
    return Effect.of(Lowering.lower(Programs.parse(text), Environment.DEFAULT));
  }

  @Test
  void descriptorsNeedNoSpecialCare() {
    assertThat(effects("r0 = eventfd(0x0)\nclose(r0)")).isEmpty();
  }

  @Test
  void onlySocketsBeyondUnixCanChangeTheNetwork() {
    assertThat(effects("socket$unix(0x1, 0x1, 0x0)")).isEmpty();
    assertThat(effects("socket$inet_tcp(0x2, 0x1, 0x0)")).containsExactly(Effect.NETWORK);
  }

  @Test
  void aMappingSpoilsTheAddressSpaceOnlyIfItCanLeaveTheDataArea() {
    String mapping = "munmap(&(0x7f0000001000/0x1000)=nil, %s)";

    assertThat(effects(mapping.formatted("0x1000"))).containsExactly(Effect.MAPPINGS);
    assertThat(effects(mapping.formatted("0x1000000"))).contains(Effect.ADDRESS_SPACE);
    assertThat(effects(mapping.formatted("0xffffffffffffffff"))).contains(Effect.ADDRESS_SPACE);
  }

  @Test
  void aFileNameCallsForCleaning() {
    assertThat(effects("mkdir(&(0x7f0000000000)='./d\\x00', 0x0)")).containsExactly(Effect.FILES);
  }

  @Test
  void aBluetoothSocketGetsAControllerUnlessTheProgramBringsOne() {
    String socket = "syz_init_net_socket$hci(0x1f, 0x3, 0x1)\n";
    String own =
        "openat$vhci(0xffffffffffffff9c, &(0x7f0000000000)='/dev/vhci\\x00', 0x802, 0x0)\n";

    assertThat(effects(socket)).contains(Effect.BLUETOOTH);
    assertThat(effects(own + socket)).doesNotContain(Effect.BLUETOOTH);
    assertThat(effects(own + "syz_emit_vhci$data(0x0, 0x0)")).contains(Effect.BLUETOOTH);
  }

  @Test
  void namingARadioMakesItExceptInTheInitialNamespace() {
    String request = "(0xffffffffffffffff, 0x8914, &(0x7f0000000000)={'wlan0\\x00', 0x1})";

    assertThat(effects("ioctl$wifi_flags" + request)).contains(Effect.WIFI);
    assertThat(effects("ioctl$wext_flags" + request)).doesNotContain(Effect.WIFI);
  }

  @Test
  void theAgentHasTheSameBits() {
    String header = Agent.source("runtime/effects.h").orElseThrow();
    for (Effect effect : Effect.values()) {
      assertThat(header).contains("EFFECT_" + effect + " = " + Effect.mask(Set.of(effect)) + ",");
    }
  }
}
