package syzdiff.kernel.kconfig;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KconfigRulesTest {
  private static final String KCONFIG =
      """
      config BUS
      \tbool "A bus, if you like"
      \thelp
      \t  It really
      \t  depends on NOTHING.

      config COMPILE_TEST
      \tbool "Test"
      menu "Drivers"
      \tdepends on BUS
      source "arch/$(SRCARCH)/Kconfig"
      endmenu
      config LIBRARY
      \tbool
      config DERIVED
      \tdef_bool y
      \tdepends on DRIVER
      config FOREIGN
      \tbool "Foreign"
      \tdepends on ARM || COMPILE_TEST
      config EXCLUDED
      \tbool "Excluded"
      \tdepends on !(NET || ARM)
      config EITHER
      \tbool "Either"
      \tdepends on DRIVER || NET=y
      menu "Hidden"
      \tvisible if ARM
      config HIDDEN_CORE
      \ttristate "Core"
      \tdefault NET
      config HIDDEN_EXTRA
      \tbool "Extra"
      endmenu
      config LOOP
      \tbool "Loop" if LOOP
      """;

  private static final String SOURCED =
      """
      source "Kconfig"
      if NET
      config DRIVER
      \ttristate "Driver" # with a comment
      \tdepends on (IPV6 || IPV6=n) && \\
      \t\t$(cc-option,-fa$(comma)b)
      \tselect LIBRARY if NET
      endif
      """;

  @ParameterizedTest
  @CsvSource({
    "NET, ''",
    "DRIVER, BUS DRIVER",
    "LIBRARY, BUS DRIVER LIBRARY",
    "DERIVED, BUS DRIVER DERIVED",
    "EITHER, EITHER",
    "FOREIGN,",
    "EXCLUDED,",
    "HIDDEN_CORE, HIDDEN_CORE",
    "HIDDEN_EXTRA,",
    "LOOP,",
    "UNKNOWN,"
  })
  void proposesAnOptionWithItsDependencies(String option, String expected, @TempDir Path tree)
      throws Exception {
    Files.writeString(tree.resolve("Kconfig"), KCONFIG);
    Files.writeString(
        Files.createDirectories(tree.resolve("arch/x86")).resolve("Kconfig"), SOURCED);
    assertThat(
            KconfigRules.of(tree)
                .toEnable(option, KernelConfiguration.parse("c", "CONFIG_NET=y"))
                .map(options -> String.join(" ", options))
                .orElse(null))
        .isEqualTo(expected);
  }

  @Test
  void aDependencyThatMayBeOffIsBuiltInIfItIsAModule(@TempDir Path tree) throws Exception {
    Files.writeString(
        tree.resolve("Kconfig"),
        """
        config IPV6
        \ttristate "IPv6"
        config BRIDGE
        \ttristate "Bridge"
        \tdepends on IPV6 || IPV6=n
        config RIVAL
        \ttristate "Rival"
        \tdepends on IPV6 != y
        """);
    KconfigRules rules = KconfigRules.of(tree);
    KernelConfiguration modular = KernelConfiguration.parse("c", "CONFIG_IPV6=m");

    assertThat(rules.toEnable("BRIDGE", modular).orElseThrow()).containsExactly("IPV6", "BRIDGE");
    assertThat(rules.toEnable("RIVAL", modular).orElseThrow()).containsExactly("RIVAL");
  }
}
