package syzdiff.kernel.build;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import syzdiff.prog.error.UserException;

class BuildToolsTest {
  @ParameterizedTest
  @CsvSource({
    "LLVM=1, CLANG, clang, ld.lld",
    "LLVM=-19, CLANG, clang-19, ld.lld-19",
    "LLVM=/opt/llvm/bin/, CLANG, /opt/llvm/bin/clang, /opt/llvm/bin/ld.lld",
    "CC=clang-19, CLANG, clang-19, ld",
    "CC=gcc-14 LD=ld.lld, GCC, gcc-14, ld.lld",
    "LLVM=1 CC=gcc, GCC, gcc, ld.lld",
    "CROSS_COMPILE=x86_64-linux-, GCC, x86_64-linux-gcc, x86_64-linux-ld"
  })
  void variablesSelectTheToolsAsKbuildDoes(
      String words, KernelCompiler family, String compiler, String linker) {
    BuildTools tools = BuildTools.parse(null, List.of(words.split(" ")));
    assertThat(tools.compiler()).isEqualTo(family);
    assertThat(tools.linker()).isEqualTo(linker);
    assertThat(tools.makeArguments()).contains(words.split(" ")).containsOnlyOnce("CC=" + compiler);
  }

  @Test
  void aPlainCompilerNeedsNoVariable() {
    assertThat(BuildTools.parse("Clang", List.of()))
        .isEqualTo(new BuildTools(KernelCompiler.CLANG, Map.of()));
    assertThat(BuildTools.parse(null, List.of("CC=gcc")))
        .isEqualTo(BuildTools.parse(null, List.of()));
  }

  @Test
  void theUsersFlagsComeAfterOurs() {
    assertThat(BuildTools.parse("clang", List.of("KCFLAGS=-Wno-error")).makeArguments())
        .containsOnlyOnce("KCFLAGS=-pipe -Wno-error");
  }

  @ParameterizedTest
  @CsvSource({"O=build, O cannot be set", "CC=ccache gcc, pass -ccache", "x.patch, follow -patch"})
  void whatCannotWorkIsRefused(String word, String why) {
    assertThatThrownBy(() -> BuildTools.parse(null, List.of(word)))
        .isInstanceOf(UserException.class)
        .hasMessageContaining(why);
  }

  @Test
  void aMissingVersionIsNamedWithItsPackages(@TempDir Path empty) {
    assertThatThrownBy(
            () -> Toolchain.require(BuildTools.parse(null, List.of("LLVM=-19")), List.of(empty)))
        .hasMessageContainingAll(" clang-19", " lld-19");
  }
}
