package syzdiff.kernel.kconfig;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import syzdiff.prog.error.UserException;

class KernelConfigurationTest {
  @Test
  void onlyAFragmentThatChoosesNoPreemptionModelGetsOne() {
    assertThat(KernelConfiguration.parse("c", "CONFIG_SMP=y").missingForFuzzing())
        .containsEntry("PREEMPT", "y");
    assertThat(KernelConfiguration.parse("c", "CONFIG_PREEMPT_NONE=y").missingForFuzzing())
        .doesNotContainKey("PREEMPT");
    assertThat(KernelConfiguration.parse("c", "CONFIG_X86=y").missingForFuzzing())
        .doesNotContainKey("PREEMPT");
  }

  @Test
  void commentsAndOverriddenValuesLeaveNoTrace() {
    KernelConfiguration config =
        KernelConfiguration.parse(
            "c", "CONFIG_A=y\r\n# why\nCONFIG_B=\"x\"\n# CONFIG_A is not set\n");
    assertThat(config.text()).isEqualTo("CONFIG_B=\"x\"\n# CONFIG_A is not set\n");
    assertThat(config.fragment()).isTrue();
    assertThat(KernelConfiguration.parse("c", "CONFIG_X86=y").fragment()).isFalse();
  }

  @Test
  void anotherKindOfFileIsRefusedAtItsLine() {
    assertThatThrownBy(() -> KernelConfiguration.parse("my.cfg", "# c\n{\"target\": 1}"))
        .isInstanceOf(UserException.class)
        .hasMessageStartingWith("my.cfg:2:");
  }

  @Test
  void theBundledConfigsCanBeFuzzedAsTheyAre() {
    assertThat(KernelConfiguration.lean().missingForFuzzing()).isEmpty();
    assertThat(KernelConfiguration.review().withLeakChecks().missingForFuzzing()).isEmpty();
  }

  @Test
  void aUsersConfigGainsCoverageButNoDetector() {
    KernelConfiguration given =
        KernelConfiguration.parse(
            "c", "CONFIG_X86=y\nCONFIG_DEBUG_INFO_NONE=y\nCONFIG_VIRTIO_PCI=m");
    assertThat(given.missingForFuzzing())
        .containsEntry("KCOV", "y")
        .containsEntry("VIRTIO_PCI", "y")
        .containsEntry("DEBUG_INFO_NONE", "n")
        .containsEntry("DEBUG_INFO_DWARF_TOOLCHAIN_DEFAULT", "y")
        .doesNotContainKey("KASAN");
  }
}
