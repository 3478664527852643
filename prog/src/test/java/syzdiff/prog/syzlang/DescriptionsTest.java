package syzdiff.prog.syzlang;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import syzdiff.prog.error.UserException;
import syzdiff.prog.syzlang.DescriptionSet.Mode;
import syzdiff.prog.types.Syscall;
import syzdiff.prog.types.Target;

class DescriptionsTest {
  @TempDir Path root;
  private final List<String> warnings = new ArrayList<>();

  private Path write(String name, String text) throws IOException {
    Path file = root.resolve(name);
    Files.createDirectories(file.resolveSibling(""));
    return Files.writeString(file, text);
  }

  private Target load(Mode mode) {
    return Descriptions.load(new DescriptionSet(root, mode, List.of()), warnings::add);
  }

  private static List<String> names(Target target) {
    return target.syscalls().stream().map(Syscall::name).toList();
  }

  @Test
  void theModeChoosesBetweenManualAndGeneratedCalls() throws IOException {
    write("sys/linux/a.txt", "syz_manual()\nsyz_helper() (automatic_helper)");
    write("sys/linux/auto.txt", "meta automatic\nsyz_auto()");
    assertThat(names(load(Mode.MANUAL))).containsExactly("syz_helper", "syz_manual");
    assertThat(names(load(Mode.AUTO))).containsExactly("syz_auto", "syz_helper");
    assertThat(names(load(Mode.ANY))).containsExactly("syz_auto", "syz_helper", "syz_manual");
  }

  @Test
  void whatAmd64LacksIsLeftOut() throws IOException {
    write(
        "sys/linux/a.txt",
        """
        here(a flags[f], b ptr[in, s])
        here$lacking(a const[GONE])
        elsewhere()
        f = GONE, ONE
        s {
          a array[int8, GONE]
        }
        """);
    write("sys/linux/b.txt", "meta arches[\"arm\"]\nhere$arm()");
    write(
        "sys/linux/a.txt.const",
        "arches = amd64, arm\nONE = 1\nGONE = 2, 386:amd64:???\n__NR_here = 9, amd64:8\n__NR_elsewhere = arm:1");
    write("sys/linux/b.txt.const", "arches = arm\nONE = 5");
    write("sys/linux/c_arm.const", "ONE = 6");
    write("sys/linux/auto.txt.const", "arches = amd64\nONE = 7\nTWO = 2");
    Target target = load(Mode.MANUAL);
    assertThat(names(target)).containsExactly("here");
    assertThat(target.syscalls().getFirst().number()).isEqualTo(8);
    assertThat(target.constants())
        .containsEntry("ONE", 1L)
        .containsEntry("TWO", 2L)
        .doesNotContainKey("GONE");
    assertThat(warnings).isEmpty();
  }

  @Test
  void conflictingConstantsNameBothPlaces() throws IOException {
    write("sys/linux/a.txt", "syz_f()");
    write("sys/linux/a.txt.const", "arches = amd64\nX = 1");
    write("sys/linux/b.txt.const", "arches = amd64\n\nX = 2");
    assertThatThrownBy(() -> load(Mode.MANUAL))
        .hasMessageContainingAll("b.txt.const:3:1: X is 2", "a.txt.const:2:1");
  }

  @Test
  void anUnknownAttributeCostsOneWarning() throws IOException {
    write(
        "sys/linux/a.txt",
        "meta novel\nsyz_f() (shiny[3])\nsyz_g() (shiny)\ns {\n a int8 (cold)\n} [tight]");
    assertThat(names(load(Mode.MANUAL))).containsExactly("syz_f", "syz_g");
    assertThat(warnings)
        .hasSize(4)
        .anyMatch(w -> w.endsWith("a.txt:2:10: unknown call attribute shiny is ignored"));
  }

  @Test
  void anAuthorsFolderBuildsOnTheBundledDescriptions() throws IOException {
    write(
        "mine/new.txt",
        "define FROB _IOW('f', 1, 4)\nioctl$FROB(fd fd, cmd const[FROB])\nfrob(fd fd)");
    write("mine/new.const", "__NR_frob = 999");
    Target target =
        Descriptions.load(
            new DescriptionSet(null, Mode.MANUAL, List.of(root.resolve("mine"))), warnings::add);
    assertThat(names(target)).contains("ioctl$FROB", "frob", "close");
    assertThat(target.constants()).containsEntry("FROB", 0x40046601L);
  }

  @Test
  void wrongFoldersAndHugeFilesAreRefused() throws IOException {
    assertThatThrownBy(() -> load(Mode.MANUAL))
        .isInstanceOf(UserException.class)
        .hasMessageContaining("no folder sys/linux");
    write("sys/linux/notes.md", "");
    assertThatThrownBy(() -> load(Mode.MANUAL)).hasMessageContaining("holds no descriptions");
    write("sys/linux/a.txt", " ".repeat(DescriptionFiles.MAX_FILE_BYTES + 1));
    assertThatThrownBy(() -> load(Mode.MANUAL)).hasMessageContaining("a.txt is over 16 MiB");
    for (String name : List.of("a", "b", "c", "d", "e")) {
      try (var file =
          new RandomAccessFile(root.resolve("sys/linux/" + name + ".txt").toFile(), "rw")) {
        file.setLength(DescriptionFiles.MAX_FILE_BYTES);
      }
    }
    assertThatThrownBy(() -> load(Mode.MANUAL)).hasMessageContaining("over 64 MiB in all");
  }

  @Test
  void callNamesAreCachedUntilAFileChanges() throws IOException {
    DescriptionSet set = new DescriptionSet(root, Mode.MANUAL, List.of());
    Path cache = root.resolve("cache");
    Path file = write("sys/linux/a.txt", "syz_f()");
    FileTime written = Files.getLastModifiedTime(file);
    assertThat(CallNames.of(set, cache, warnings::add)).containsExactly("syz_f");

    Files.setLastModifiedTime(Files.writeString(file, "syz_g()"), written);
    assertThat(CallNames.of(set, cache, warnings::add)).containsExactly("syz_f");

    Files.setLastModifiedTime(file, FileTime.fromMillis(0));
    assertThat(CallNames.of(set, cache, warnings::add)).containsExactly("syz_g");
    assertThat(CallNames.of(set, file.resolve("not a folder"), warnings::add))
        .containsExactly("syz_g");
  }

  @Test
  void aRealCheckoutCompilesInEveryMode() {
    List<String> manual = names(Sources.syzkaller(Mode.MANUAL));
    List<String> auto = names(Sources.syzkaller(Mode.AUTO));
    assertThat(manual)
        .hasSizeGreaterThan(4500)
        .contains("socketpair$unix")
        .noneMatch(name -> name.contains("$auto_"));
    assertThat(auto).anyMatch(name -> name.contains("$auto_")).doesNotContain("socketpair$unix");
    assertThat(names(Sources.syzkaller(Mode.ANY))).containsAll(manual).containsAll(auto);
  }
}
