package syzdiff.patchfocus.focus;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DisagreementsTest {
  private static KernelFiles base;

  @TempDir private Path folder;
  private TinyKernel kernel;

  @BeforeAll
  static void buildBase(@TempDir Path baseFolder) throws Exception {
    base = new TinyKernel(baseFolder).build();
  }

  @BeforeEach
  void copySources() throws Exception {
    kernel = new TinyKernel(folder);
  }

  @ParameterizedTest
  @CsvSource({
    "device.h, QUEUE_LIMIT 40, QUEUE_LIMIT 50",
    "device.h, long level;, int level;",
    "device.c, '30, 45', '30, 46'",
    "device.c, notify(2), notify(77)",
    "Makefile, += device.o, += device.o extra.o",
    "Kconfig, bool, tristate"
  })
  void oneBuildOnBothSidesClearsNoChange(String file, String from, String to) throws Exception {
    kernel.edit(file, from, to);
    Files.copy(base.vmlinux(), folder.resolve("vmlinux"));

    for (Path obj : List.of(base.obj(), folder)) {
      PatchFocus focus = analyse(new KernelFiles(obj, folder));
      assertThat(focus.disagreements()).singleElement().asString().contains(file, "same build");
      assertThat(focus.identicalReason()).hasValue(focus.disagreements().getFirst());
    }
  }

  @ParameterizedTest
  @CsvSource({
    "README, miniature, tiny",
    "Kconfig, Say Y., Say N.",
    "Kconfig, A device, One device",
    "Makefile, 'obj-$(CONFIG_EXTRA)', '# More.\nobj-$(CONFIG_EXTRA)'",
    "device.c, '#include', '/* One\n * more. */\n#include'",
  })
  void aPatchWithNoCodeClearsOnlyKernelsThatAreEqual(String file, String from, String to)
      throws Exception {
    PatchFocus honest = analyse(kernel.edit(file, from, to).build());
    Path source = folder.resolve("device.c");
    Files.writeString(source, Files.readString(source).replace("notify(2)", "notify(77)"));
    PatchFocus other = analyse(kernel.build());

    assertThat(honest.disagreements()).isEmpty();
    assertThat(honest.identicalReason()).hasValue("the patch changes no code");
    assertThat(other.disagreements()).singleElement().asString().contains("differ in device_write");
    assertThat(other.identicalReason()).isEmpty();
  }

  @Test
  void aDifferenceInAFileThatThePatchLeavesAloneIsNamed() throws Exception {
    assertThat(
            analyse(kernel.edit("device.c", "notify(2)", "warn(\"2\", 2)").build()).disagreements())
        .isEmpty();
    Path source = folder.resolve("calls.c");
    Files.writeString(source, Files.readString(source).replace("notify(11)", "notify(12)"));

    assertThat(analyse(kernel.build()).disagreements())
        .singleElement()
        .asString()
        .contains("does not touch: __x64_sys_control.");
  }

  @Test
  void aMacroThatNothingUsesMayGoWithoutATrace() throws Exception {
    kernel.edit("device.h", "#define SPARE_LIMIT 60", "");
    Files.copy(base.vmlinux(), folder.resolve("vmlinux"));
    PatchFocus focus = analyse(new KernelFiles(folder, folder));

    assertThat(focus.disagreements()).isEmpty();
    assertThat(focus.coverage(point -> null).gaps(1)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "extra.h, LIMIT 5, LIMIT 6, EXTRA_LIMIT",
    "device.h, SPARE_LIMIT 60, SPARE_LIMIT 61, SPARE_LIMIT",
    "device.h, int count;, long count;, extra_state"
  })
  void aDefinitionThatOnlyUnbuiltCodeUsesIsNotBuilt(
      String file, String from, String to, String name) throws Exception {
    PatchFocus focus = analyse(kernel.edit(file, from, to).build());

    assertThat(focus.coverage(point -> null).gaps(0))
        .containsExactly(
            new CoverageGap(
                CoverageGap.Kind.NOT_BUILT,
                "changed code is not built: %s (no built code uses %s)".formatted(file, name)));
  }

  @Test
  void aFunctionIsComparedWhateverItsName() throws Exception {
    PatchFocus focus = analyse(kernel.edit("checks.c", "probe(9)", "probe(900)").build());

    assertThat(focus.changedFunctions()).containsExactly("kallsyms_count");
  }

  @Test
  void aConstantNearItsOwnLineNumberIsStillAChange() throws Exception {
    KernelFiles near =
        new TinyKernel(folder.resolve("near")).edit("device.c", "notify(2)", "notify(23)").build();
    Files.copy(
        near.src().resolve("device.c"),
        folder.resolve("device.c"),
        StandardCopyOption.REPLACE_EXISTING);
    // The constant even moves by as much as its line.
    kernel.edit("device.c", "#include", "\n#include").edit("device.c", "notify(23)", "notify(24)");

    assertThat(
            PatchFocus.analyse(kernel.series(), kernel.build(), near, List.of()).changedFunctions())
        .containsExactly("device_write");
  }

  @ParameterizedTest
  @ValueSource(strings = {"- 1 + 0x80000000", "+ 0xfff", "+ 0x1fffff"})
  void anAddressComputedFromAMovedLabelIsNoChange(String offset) throws Exception {
    String[] flags = {"-mcmodel=kernel", "-Wl,-Ttext-segment=0xffffffff81000000"};
    TinyKernel before = new TinyKernel(folder.resolve("before"));
    for (TinyKernel side : List.of(before, kernel)) {
      side.edit(
          "calls.c", "notify(11);", "extern char _edata[];\nnotify((long)_edata " + offset + ");");
    }
    kernel.edit("device.c", "thresholds[4]", "thresholds[40]");

    assertThat(
            PatchFocus.analyse(null, kernel.build(flags), before.build(flags), List.of())
                .changedFunctions())
        .containsExactly("thresholds");
  }

  @ParameterizedTest
  @ValueSource(strings = {"notify(11);", "find_device(13);"})
  void aNewStaticVariableLeavesItsNamesakesUnchanged(String neighbour) throws Exception {
    String message = "{ static const char text[] = \"%s\"; warn(text, 0); }";
    TinyKernel before = new TinyKernel(folder.resolve("before"));
    for (TinyKernel side : List.of(before, kernel)) {
      side.edit("calls.c", "warn(\"two\", 0);", message.formatted("old"));
    }
    kernel.edit("calls.c", neighbour, message.formatted("newer"));

    assertThat(
            PatchFocus.analyse(null, kernel.build(), before.build(), List.of()).changedFunctions())
        .containsExactly("__x64_sys_control");
  }

  private PatchFocus analyse(KernelFiles patched) {
    return PatchFocus.analyse(kernel.series(), patched, base, List.of());
  }
}
