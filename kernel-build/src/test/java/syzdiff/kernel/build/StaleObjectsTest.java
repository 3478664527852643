package syzdiff.kernel.build;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StaleObjectsTest {
  @TempDir Path tree;
  @TempDir Path obj;

  @BeforeEach
  void record() throws IOException {
    record("net/ipv4/raw.o", "net/ipv4/raw.c", "net/ipv4/../core/dev.h", "kernel/sched/sched.h");
    record("net/ipv6/raw.o", "net/ipv6/raw.c");
    record("net/core/dev.o", "net/core/dev.c", "net/core/dev.h");
    record("arch/x86/kvm/../../../virt/kvm/main.o", "virt/kvm/main.c");
    record("kernel/sched/offsets.s", "kernel/sched/sched.h");
    Files.writeString(tree.resolve("net/ipv4/Makefile"), "");
  }

  @Test
  void aFileMakesStaleOnlyTheObjectsThatNameIt() throws IOException {
    StaleObjects stale = of("net/ipv4/raw.c", "Documentation/raw.rst").orElseThrow();

    assertThat(stale.objects()).containsExactly("net/ipv4/raw.o");
    assertThat(stale.folders()).containsExactlyInAnyOrder(".", "init", "net", "net/ipv4");
  }

  @Test
  void aHeaderCountsByWhateverPathItIsIncluded() throws IOException {
    assertThat(of("net/core/dev.h").orElseThrow().objects())
        .containsExactlyInAnyOrder("net/ipv4/raw.o", "net/core/dev.o");
  }

  @Test
  void makeEntersTheFolderThatBuildsAnObjectFromElsewhere() throws IOException {
    assertThat(of("virt/kvm/main.c").orElseThrow().folders()).contains("arch/x86/kvm");
  }

  @Test
  void whatTheRecordsCannotVouchForNeedsAWholeWalk() throws IOException {
    assertThat(of("net/ipv4/raw.c", "net/ipv4/Makefile")).isEmpty();
    assertThat(of("net/ipv4/raw.c", "net/ipv4/deleted.h")).isEmpty();
    assertThat(of("kernel/sched/sched.h")).isEmpty();
  }

  @Test
  void anObjectThatMakeDidNotGetToIsNoticed() throws IOException {
    StaleObjects stale = of("net/ipv4/raw.c").orElseThrow();
    Path object = Files.createFile(obj.resolve("net/ipv4/raw.o"));
    Files.setLastModifiedTime(object, FileTime.fromMillis(2000));

    assertThat(stale.rebuiltSince(FileTime.fromMillis(1000))).isTrue();
    assertThat(stale.rebuiltSince(FileTime.fromMillis(3000))).isFalse();
  }

  private Optional<StaleObjects> of(String... changed) throws IOException {
    return StaleObjects.of(tree, obj, List.of(changed));
  }

  private void record(String target, String... inputs) throws IOException {
    StringBuilder text = new StringBuilder("savedcmd_" + target + " := gcc\n\ndeps := \\\n");
    for (String input : inputs) {
      Path file = tree.resolve(input).normalize();
      Files.createDirectories(file.getParent());
      Files.writeString(file, "");
      text.append("  ").append(tree.resolve(input)).append(" \\\n");
    }
    Path product = obj.resolve(target).normalize();
    Files.createDirectories(product.getParent());
    Files.writeString(product.resolveSibling("." + product.getFileName() + ".cmd"), text);
  }
}
