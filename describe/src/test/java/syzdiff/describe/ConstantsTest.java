package syzdiff.describe;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import syzdiff.describe.c.CUnit;
import syzdiff.describe.kernel.PatchedKernel;
import syzdiff.patchfocus.focus.KernelFiles;
import syzdiff.patchfocus.focus.PatchFocus;
import syzdiff.prog.syzlang.DescriptionSet;

class ConstantsTest {
  private static CUnit unit;

  @BeforeAll
  static void compile(@TempDir Path folder) throws Exception {
    KernelFiles files = new ToyKernel(folder).files();
    PatchedKernel kernel =
        new PatchedKernel(
            files, PatchFocus.analyse(null, files, null, List.of()), DescriptionSet.BUNDLED);
    unit = kernel.units().of(kernel.types().ofFile("drivers/box/box.c").orElseThrow());
  }

  /** The first four are how the kernel spells UINT_MAX, INT_MAX, U8_MAX and U64_MAX. */
  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "(~0U); 4294967295",
        "((int)(~0U >> 1)); 2147483647",
        "((u8)~0U); 255",
        "((u64)~0ULL); -1",
        "(unsigned short)-1; 65535",
        "GENMASK(7, 4); 240",
        "sizeof(u16[3]); 6"
      })
  void aConstantHasTheValueThatACompilerGivesIt(String text, long value) {
    assertThat(unit.constant(text)).hasValue(value);
  }
}
