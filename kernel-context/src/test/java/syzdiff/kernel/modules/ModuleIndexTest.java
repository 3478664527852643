package syzdiff.kernel.modules;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.io.MoreFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import syzdiff.prog.error.UserException;

class ModuleIndexTest {
  @TempDir Path obj;

  private void append(String path, String line) throws IOException {
    Path file = obj.resolve(path).normalize();
    MoreFiles.createParentDirectories(file);
    Files.writeString(file, line + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
  }

  /** A module of one object, which has included one header. */
  private void module(String listed, String object, String header) throws IOException {
    append("modules.order", listed);
    append(listed.replaceFirst("\\.k?o$", ".mod"), object);
    append(
        object.replaceFirst("([^/]*)$", ".$1.cmd"),
        "cmd := gcc -DMODULE -c\ndeps := \\\n  /src/linux/" + header + " \\");
  }

  private Set<String> builtFrom(String... files) {
    return new ModuleIndex(obj).builtFrom(List.of(files));
  }

  @Test
  void aSourceFileBelongsToTheModuleThatHasItsObject() throws IOException {
    module("fs/apple/apple-fs.o", "fs/apple/inode.o", "fs/apple/apple.h");
    module("fs/berry/berry.ko", "fs/berry/../shared/tree.o", "fs/berry/berry.h");
    append("fs/.open.o.cmd", "cmd := gcc -c");

    assertThat(builtFrom("fs/apple/inode.c")).containsExactly("apple_fs");
    assertThat(builtFrom("fs/shared/tree.c")).containsExactly("berry");
    assertThat(builtFrom("fs/open.c", "fs/apple/unbuilt.c", "fs/apple/Makefile")).isEmpty();
  }

  @Test
  void aHeaderBelongsToTheModulesThatIncludeItUnlessTheyAreMany() throws IOException {
    module("fs/apple/apple.o", "fs/apple/inode.o", "fs/apple/apple.h");
    module("net/berry.o", "net/berry.o", "include/linux/berry.h");
    for (int i = 0; i <= ModuleIndex.MAX_INCLUDERS; i++) {
      module("lib/user" + i + ".o", "lib/user" + i + ".o", "include/linux/list.h");
    }

    assertThat(builtFrom("fs/apple/apple.h")).containsExactly("apple");
    assertThat(builtFrom("include/linux/berry.h")).containsExactly("berry");
    assertThat(builtFrom("include/linux/list.h")).isEmpty();
  }

  @Test
  void aModuleThatIsListedButNotLinkedAsksForMake() throws IOException {
    module("net/berry.o", "net/berry.o", "net/berry.h");

    assertThat(new ModuleIndex(obj).withDependencies(List.of("only_in_the_other_kernel")))
        .isEmpty();
    assertThatThrownBy(() -> new ModuleIndex(obj).withDependencies(List.of("berry")))
        .isInstanceOf(UserException.class)
        .hasMessageContainingAll("net/berry.ko", "make modules");
  }
}
