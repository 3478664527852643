package syzdiff.kernel.build;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.abort;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import syzdiff.kernel.kconfig.KernelConfiguration;
import syzdiff.patchfocus.series.Patch;
import syzdiff.patchfocus.series.PatchReader;
import syzdiff.prog.error.UserException;

/** Runs real make, patch and bubblewrap on a toy tree, whose "C files" are shell scripts. */
class KernelBuilderTest {
  private static final String MAKEFILE =
      """
      # As Kbuild does, distrust an object that has no record.
      $(if $(O),$(shell cd $(O) && for o in a.o b.o; do test -e .$$o.cmd || rm -f $$o; done))
      tinyconfig:
      \t@echo CONFIG_X86=y | cat - $(wildcard tiny.config) > $(O)/.config
      olddefconfig:
      \t@sed -i /CONFIG_PICKY=/d $(O)/.config
      \t@test ! -e drop.sh || sh drop.sh $(O)/.config
      mrproper:
      \t@rm .config
      bzImage: $(O)/a.o $(O)/b.o
      \t@cd $(O) && mkdir -p arch/x86/boot && cat $^ | tee vmlinux System.map > arch/x86/boot/bzImage
      $(O)/%.o: %.c
      \t@echo "  CC      $*.o"; sh $< > $@ && touch $(O)/.$*.o.cmd
      .DELETE_ON_ERROR:
      """;

  @TempDir Path temp;
  private final List<BuildProgress> progress = new CopyOnWriteArrayList<>();
  private Path tree;
  private BuildSpec base;
  private KernelBuilder builder;

  @BeforeEach
  void makeTree() throws IOException {
    try {
      Toolchain.require(new BuildTools(KernelCompiler.GCC, Map.of()), Toolchain.searchPath());
    } catch (UserException e) {
      abort(e.getMessage());
    }
    tree = Files.createDirectory(temp.resolve("linux"));
    Files.writeString(tree.resolve("Makefile"), MAKEFILE);
    Files.writeString(tree.resolve("Kconfig"), "");
    Files.writeString(tree.resolve("a.c"), "echo a\n");
    Files.writeString(tree.resolve("b.c"), "echo b\n");
    base = spec(KernelSource.at(tree));
    builder = new KernelBuilder(temp.resolve("cache"), progress::add);
  }

  private static BuildSpec spec(KernelSource source) {
    return new BuildSpec(
        source, KernelConfiguration.parse("c", "CONFIG_A=y"), KernelCompiler.GCC, List.of());
  }

  private static List<Patch> patch(String file, String from, String to) {
    String diff = "--- a/%s\n+++ b/%s\n@@ -1 +1 @@\n-%s\n+%s\n".formatted(file, file, from, to);
    return PatchReader.parse("fix.diff", diff.getBytes(UTF_8)).patches();
  }

  private String vmlinux(BuildSpec spec) throws Exception {
    progress.clear();
    return Files.readString(builder.build(spec).obj().resolve("vmlinux")).replace("\n", "");
  }

  private long compiled() {
    return progress.stream().filter(step -> step.objects() > 0).count();
  }

  @Test
  void aPatchedKernelCompilesOnlyWhatChangedAndSharesNothingWithBase() throws Exception {
    assertThat(vmlinux(base)).isEqualTo("ab");
    BuildSpec patched = base.plus(patch("a.c", "echo a", "echo A"));
    assertThat(vmlinux(patched)).isEqualTo("Ab");
    assertThat(compiled()).isEqualTo(1);
    assertThat(vmlinux(base.plus(patch("b.c", "echo b", "echo B")))).isEqualTo("aB");

    assertThat(vmlinux(base)).isEqualTo("ab");
    assertThat(progress).isEmpty();
    assertThat(builder.build(patched).src().resolve("a.c")).hasContent("echo A");
    assertThat(builder.build(base).src().resolve("a.c")).hasContent("echo a");
    assertThat(tree.resolve("a.c")).hasContent("echo a");
    assertThat(tree.toFile().list()).hasSize(4);
  }

  @Test
  void anEditedTreeIsANewKernelButAnIncrementalBuild() throws Exception {
    Files.writeString(tree.resolve(".config"), "left by a build in the tree");
    assertThat(vmlinux(base)).isEqualTo("ab");
    Files.writeString(tree.resolve("b.c"), "echo edited\n");
    assertThat(vmlinux(base)).isEqualTo("aedited");
    assertThat(compiled()).isEqualTo(1);
    assertThat(tree.resolve(".config")).exists();
  }

  @Test
  void aSimilarConfigStartsFromTheObjectsOfAnother() throws Exception {
    BuiltKernel first = builder.build(base);
    progress.clear();
    BuiltKernel second = builder.build(base.with(base.kconfig().with(Map.of("B", "y"))));
    assertThat(compiled()).isZero();
    assertThat(first.obj().resolve(".config")).hasContent("CONFIG_X86=y\nCONFIG_A=y");
    assertThat(second.obj().resolve(".config")).hasContent("CONFIG_X86=y\nCONFIG_A=y\nCONFIG_B=y");
  }

  @Test
  void aConfigIsFittedToTheChangedFilesAsFarAsKconfigAgrees() throws Exception {
    Files.writeString(
        tree.resolve("Kconfig"),
        """
        config BUS
          bool "Bus"
        config DRIVER
          bool "Driver"
          depends on BUS
        config FOREIGN
          bool "Foreign"
          depends on ARM
        config PICKY
          bool "Picky"
        """);
    Path drivers = Files.createDirectory(tree.resolve("drivers"));
    List<Patch> patches = new ArrayList<>();
    StringBuilder rules = new StringBuilder();
    for (String name : List.of("DRIVER", "FOREIGN", "PICKY")) {
      rules.append("obj-$(CONFIG_%s) += %s.o\n".formatted(name, name));
      Files.writeString(drivers.resolve(name + ".c"), "int old;\n");
      patches.addAll(patch("drivers/" + name + ".c", "int old;", "int fresh;"));
    }
    Files.writeString(drivers.resolve("Makefile"), rules);
    builder.build(base);

    progress.clear();
    assertThat(builder.fit(base, patch("a.c", "echo a", "echo A")).kconfig())
        .isEqualTo(base.kconfig());
    assertThat(progress).isEmpty();

    FittedConfig fitted = builder.fit(base, patches);
    assertThat(fitted.enabled()).containsExactly("CONFIG_BUS", "CONFIG_DRIVER");
    assertThat(fitted.kconfig().options()).containsOnlyKeys("A", "BUS", "DRIVER");
    assertThat(fitted.failures())
        .satisfiesExactly(
            why -> assertThat(why).contains("CONFIG_FOREIGN", "drivers/FOREIGN.c", "dependencies"),
            why -> assertThat(why).contains("CONFIG_PICKY", "leaves it off"));
  }

  @Test
  void whatLeadsToTheChangedFilesIsEnabledTooAndTheNextSeriesFindsThatBase() throws Exception {
    write(
        "Kconfig",
        Stream.of(
                "LAMP",
                "LAMP_SYSFS",
                "LAMP_DEBUG",
                "LAMP_CORE_HOOK",
                "LAMP_DUMMY",
                "LAMP_PCI",
                "DUMMY")
            .map(name ->
                "config %s\n  bool \"x\"\n%s"
                    .formatted(name, name.startsWith("LAMP_") ? "  depends on LAMP\n" : ""))
            .collect(Collectors.joining()));
    write("include/linux/fs.h", "#ifdef CONFIG_LAMP_CORE_HOOK\n#endif\n");
    write(
        "net/lamp/Makefile",
        """
        obj-$(CONFIG_LAMP) += lamp.o
        lamp-y := core.o glow.o
        lamp-$(CONFIG_LAMP_SYSFS) += sysfs.o
        lamp-$(CONFIG_LAMP_DEBUG) += debug.o
        lamp-$(CONFIG_LAMP_CORE_HOOK) += hook.o
        obj-$(CONFIG_LAMP_PCI) += pci.o
        """);
    write("net/lamp/core.c", "int old;\n");
    write("net/lamp/glow.c", "int old;\n");

    FittedConfig fitted = builder.fit(base, patch("net/lamp/core.c", "int old;", "int a;"));
    assertThat(fitted.enabled())
        .containsExactly("CONFIG_LAMP", "CONFIG_DUMMY", "CONFIG_LAMP_SYSFS", "CONFIG_LAMP_DUMMY");
    assertThat(fitted.failures()).isEmpty();

    builder.build(base.with(fitted.kconfig()));
    progress.clear();
    assertThat(builder.fit(base, patch("net/lamp/glow.c", "int old;", "int b;"))).isEqualTo(fitted);
    assertThat(builder.fit(base, patch("a.c", "echo a", "echo A"))).isEqualTo(fitted);
    assertThat(progress).isEmpty();
  }

  @Test
  void aChipsCoreGetsItsBusDriverAndTheNodeOfThatBus() throws Exception {
    write(
        "Kconfig",
        """
        config I2C
          bool "x"
        config I2C_CHARDEV
          bool "x"
        config LAMP
          bool "x"
          depends on I2C
        config LAMP_I2C
          bool "x"
        """);
    write(
        "drivers/leds/Makefile",
        "obj-$(CONFIG_LAMP) += lamp.o\nobj-$(CONFIG_LAMP_I2C) += lamp-i2c.o\n");
    write("drivers/leds/lamp.c", "int old;\n");
    write("drivers/leds/lamp-i2c.c", "#include \"lamp.h\"\nstruct i2c_driver lamp = {};\n");
    List<Patch> patch = patch("drivers/leds/lamp.c", "int old;", "#include \"lamp.h\"");

    assertThat(builder.hardwareDrivers(base, patch)).containsExactly("drivers/leds/lamp-i2c.c");
    assertThat(builder.fit(base, patch).enabled())
        .containsExactly("CONFIG_I2C", "CONFIG_LAMP", "CONFIG_LAMP_I2C", "CONFIG_I2C_CHARDEV");
  }

  @Test
  void theFakeDeviceHelperAppliesWholeToAnyTree() throws Exception {
    Path source = builder.build(base.plus(List.of(FakeDeviceHelper.patch()))).src();

    assertThat(source.resolve("drivers/Kbuild")).content().contains("syz_diff/");
    assertThat(source.resolve("drivers/syz_diff").toFile().list())
        .containsExactlyInAnyOrder(
            Path.of(FakeDeviceHelper.class.getResource("helper").toURI()).toFile().list());
  }

  @Test
  void aBaseWithAnotherDetectorIsNotTakenInPlaceOfTheOneAskedFor() throws Exception {
    builder.build(base.with(base.kconfig().with(Map.of("DEBUG_KMEMLEAK", "y"))));

    assertThat(builder.fit(base, patch("a.c", "echo a", "echo A")).kconfig())
        .isEqualTo(base.kconfig());
  }

  @Test
  void aDetectorThatTheSmallestAllocatorDropsIsMended() throws Exception {
    withKasanOnlyOnSlub();

    assertThat(builder.build(asking("CONFIG_KASAN=y")).obj().resolve(".config"))
        .content()
        .contains("CONFIG_KASAN=y", "CONFIG_SLUB=y", "CONFIG_SYSFS=y")
        .doesNotContain("CONFIG_SLOB=y");
  }

  @Test
  void aDetectorThatTheConfigRulesOutIsAnErrorBeforeAnythingIsCompiled() throws Exception {
    withKasanOnlyOnSlub();

    assertThatThrownBy(() -> builder.build(asking("CONFIG_KASAN=y\n# CONFIG_SLUB is not set")))
        .isExactlyInstanceOf(UserException.class)
        .hasMessageContaining("CONFIG_KASAN cannot be enabled: it depends on SLUB && SYSFS");
    assertThat(compiled()).isZero();
  }

  @Test
  void aCachedKernelThatLacksItsDetectorIsBuiltAgain() throws Exception {
    BuildSpec spec = asking("CONFIG_KASAN=y");
    Path config = builder.build(spec).obj().resolve(".config");
    Files.writeString(config, "CONFIG_X86=y\n");

    assertThat(builder.build(spec).obj().resolve(".config")).content().contains("CONFIG_KASAN=y");
  }

  @Test
  void anOlderKernelGetsDebugInformationByItsOwnOption() throws Exception {
    write("Kconfig", "config DEBUG_INFO\n  bool \"x\"\n");
    write("drop.sh", "sed -i '/DWARF/d;/PRINTK_CALLER/d' $1");
    BuildSpec spec = asking("CONFIG_DEBUG_INFO_DWARF_TOOLCHAIN_DEFAULT=y\nCONFIG_PRINTK_CALLER=y");

    BuiltKernel kernel = builder.build(spec);

    assertThat(kernel.obj().resolve(".config")).content().contains("CONFIG_DEBUG_INFO=y");
    assertThat(OverruledOptions.notice(spec.kconfig(), kernel)).isEmpty();
  }

  @Test
  void anotherOptionThatIsDroppedIsNamedWithItsDependency() throws Exception {
    write("Kconfig", "config PICKY\n  bool \"x\"\n  depends on A && (BUS || !X86)\n");
    BuildSpec spec = asking("CONFIG_A=y\nCONFIG_PICKY=y");

    assertThat(OverruledOptions.notice(spec.kconfig(), builder.build(spec)))
        .contains(
            "Kconfig overruled the config: CONFIG_PICKY is off (it depends on (BUS || !X86)).");
  }

  @Test
  void aSeriesIsTriedOnTopOfTheBasePatchesBeforeBaseIsBuilt() throws Exception {
    BuildSpec patchedBase = base.plus(patch("a.c", "echo a", "echo 1"));
    List<Patch> series = new ArrayList<>(patch("a.c", "echo 1", "echo 2"));
    builder.requireApplies(patchedBase, series);
    series.addAll(patch("b.c", "echo x", "echo y"));

    assertThatThrownBy(() -> builder.requireApplies(patchedBase, series))
        .hasMessageContaining("hunk 1 of b.c");
    assertThat(compiled()).isZero();
  }

  @Test
  void aRebuildNoticesThatACachedKernelNoLongerBuilds() throws Exception {
    write("a.c", "test ! -e " + "../active/obj/spoilt && echo a\n");
    builder.build(base);
    builder.build(
        base.plus(
            patch(
                "a.c", "test ! -e ../active/obj/spoilt && echo a", "touch ../active/obj/spoilt")));

    assertThat(vmlinux(base)).isEqualTo("ab");
    assertThatThrownBy(() -> builder.rebuild(base)).isInstanceOf(BuildException.class);
  }

  private void withKasanOnlyOnSlub() throws IOException {
    write("tiny.config", "CONFIG_SLOB=y\n# CONFIG_SLUB is not set\n");
    write(
        "Kconfig",
        """
        config SLUB
          bool "x"
        config SYSFS
          bool "x"
        config KASAN
          bool "x"
          depends on SLUB && SYSFS
        """);
    write("drop.sh", "grep -q SLUB=y $1 && grep -q SYSFS=y $1 || sed -i /KASAN/d $1");
  }

  private BuildSpec asking(String options) {
    return base.with(KernelConfiguration.parse("c", options));
  }

  private void write(String file, String text) throws IOException {
    Files.createDirectories(tree.resolve(file).getParent());
    Files.writeString(tree.resolve(file), text);
  }

  @Test
  void aTarballBuildsAndAnythingElseIsNamed() throws Exception {
    Path tarball = temp.resolve("linux.tar.xz");
    Command.check("tar", "-cJf", tarball.toString(), "-C", temp.toString(), "linux");
    assertThat(vmlinux(spec(KernelSource.at(tarball)))).isEqualTo("ab");
    assertThatThrownBy(() -> vmlinux(spec(KernelSource.at(tree.resolve("Makefile")))))
        .hasMessageContaining("cannot unpack");
    assertThatThrownBy(() -> KernelSource.at(temp)).hasMessageContaining("neither a kernel tree");
  }

  @Test
  void aPatchThatDoesNotApplyNamesItsHunk() {
    assertThatThrownBy(() -> vmlinux(base.plus(patch("b.c", "echo x", "echo y"))))
        .isExactlyInstanceOf(PatchRejectedException.class)
        .hasMessageContainingAll("fix.diff", "hunk 1 of b.c (at line 1) does not match");
    assertThatThrownBy(() -> vmlinux(base.plus(patch("b.c", "echo x", "echo b"))))
        .hasMessageContaining("is applied already");
    assertThatThrownBy(() -> vmlinux(base.plus(patch("c.c", "echo x", "echo y"))))
        .hasMessageContaining("hunk 1 of c.c (at line 1) has no such file");
  }

  @Test
  void aPatchCannotFollowALinkOutOfTheTree() throws Exception {
    Path outside = Files.createDirectory(temp.resolve("outside"));
    Files.writeString(outside.resolve("f"), "old\n");
    Files.createSymbolicLink(tree.resolve("fs"), outside);
    assertThatThrownBy(() -> vmlinux(base.plus(patch("fs/f", "old", "new"))))
        .hasMessageContaining("outside the tree");
    assertThat(outside.resolve("f")).hasContent("old");
  }

  @Test
  void aFailedBuildCarriesItsLogAndSpoilsNoLaterOne() throws Exception {
    BuildSpec broken = base.plus(patch("a.c", "echo a", "echo 'a.c:1: error: no' >&2; false"));
    assertThatThrownBy(() -> vmlinux(broken))
        .isInstanceOfSatisfying(
            BuildException.class,
            e -> {
              assertThat(e.firstError()).isEqualTo("a.c:1: error: no");
              assertThat(e.log()).contains("Error 1");
            });
    assertThat(vmlinux(base)).isEqualTo("ab");
  }

  @Test
  void aFullDiskIsNotThePatchsFault() {
    assertThat(Toolchain.failure(new Command.Outcome(2, ""), "ld: No space left on device"))
        .isExactlyInstanceOf(UserException.class);
  }

  @Test
  void anInterruptedBuildEndsAndTheNextOneIsWhole() throws Exception {
    CountDownLatch compiling = new CountDownLatch(1);
    KernelBuilder stopped =
        new KernelBuilder(
            temp.resolve("cache"),
            step -> {
              if (step.objects() > 0) {
                compiling.countDown();
              }
            });
    try (ExecutorService pool = Executors.newSingleThreadExecutor()) {
      Future<BuiltKernel> endless =
          pool.submit(() -> stopped.build(base.plus(patch("a.c", "echo a", "tail -f a.c"))));
      assertThat(compiling.await(1, TimeUnit.MINUTES)).isTrue();
      endless.cancel(true);
    }
    assertThat(vmlinux(base)).isEqualTo("ab");
  }

  @Test
  void anObjectThatAKilledBuildWasWritingIsDiscarded() throws Exception {
    Map<String, Integer> seconds =
        Map.of("whole.o", 1, ".whole.o.cmd", 2, ".cut.o.cmd", 2, "cut.o", 99, ".last.o.cmd", 98);
    for (Map.Entry<String, Integer> file : seconds.entrySet()) {
      Files.setLastModifiedTime(
          Files.createFile(temp.resolve(file.getKey())),
          FileTime.from(file.getValue(), TimeUnit.SECONDS));
    }
    ObjectFolders.repair(temp);
    assertThat(temp.toFile().list()).containsExactlyInAnyOrder("linux", "whole.o", ".whole.o.cmd");
  }

  @Test
  void concurrentRequestsBuildOnce() throws Exception {
    try (ExecutorService pool = Executors.newFixedThreadPool(2)) {
      Future<BuiltKernel> other = pool.submit(() -> builder.build(base));
      assertThat(builder.build(base)).isEqualTo(other.get());
    }
    assertThat(compiled()).isEqualTo(2);
  }

  @Test
  void aBuildWritesOnlyItsObjectFolder() throws Exception {
    assumeTrue(
        BuildSandbox.probe(new BuildTools(KernelCompiler.GCC, Map.of()))
            .confine(List.of(), temp, temp)
            .contains("bwrap"),
        "bubblewrap does not work here");
    Path stray = temp.resolve("stray");
    String script = "touch " + stray + "; touch Kconfig || echo confined";
    assertThat(vmlinux(base.plus(patch("a.c", "echo a", script)))).isEqualTo("confinedb");
    assertThat(stray).doesNotExist();
  }

  @Test
  void ccacheKeepsObjectsOnlyOnRequestAndGivesTheSameKernels() throws Exception {
    assumeTrue(Toolchain.find("ccache", Toolchain.searchPath()).isPresent(), "needs ccache");
    write("real.c", "int x;\n");
    write("a.c", "gcc -c real.c -o ../active/obj/real.o && echo a\n");
    Path ccache = temp.resolve("cache/kernels/ccache");
    BuiltKernel plain = builder.build(base);
    assertThat(ccache).doesNotExist();

    builder = builder.withCcache();

    assertThat(builder.build(base)).isEqualTo(plain);
    String line = Files.readString(tree.resolve("a.c")).strip();
    assertThat(vmlinux(base.plus(patch("a.c", line, line + "gain")))).isEqualTo("againb");
    assertThat(ccache).isDirectoryRecursivelyContaining("glob:**R");
  }

  @Test
  void missingToolsAreNamedWithTheirPackages() {
    assertThatThrownBy(
            () -> Toolchain.require(new BuildTools(KernelCompiler.CLANG, Map.of()), List.of(temp)))
        .hasMessageContainingAll("apt-get install", "clang", "xz-utils");
  }

  @Test
  void makeVariablesReachMakeAndGiveAnotherKernel() throws Exception {
    Files.writeString(tree.resolve("a.c"), "echo a$WORD\n");
    assertThat(vmlinux(base)).isEqualTo("ab");
    BuildSpec other =
        new BuildSpec(
            base.source(), base.kconfig(), base.compiler(), List.of(), Map.of("WORD", "x"));
    assertThat(vmlinux(other.plus(patch("b.c", "echo b", "echo B")))).isEqualTo("axB");
    assertThat(vmlinux(other)).isEqualTo("axb");
  }

  @Test
  void appArmorIsNamedOnlyWhereItRestrictsNamespaces() throws IOException {
    Path setting = temp.resolve("setting");
    assertThat(BuildSandbox.appArmorAdvice(setting)).isEmpty();
    assertThat(BuildSandbox.appArmorAdvice(Files.writeString(setting, "0\n"))).isEmpty();
    assertThat(BuildSandbox.appArmorAdvice(Files.writeString(setting, "1\n")))
        .contains("apparmor_parser -r");
  }

  @Test
  void aChangeToRustCodeIsToldWhyItIsNotBuilt() throws Exception {
    Files.writeString(tree.resolve("a.rs"), "old\n");
    builder.build(base);
    assertThat(builder.fit(base, patch("a.rs", "old", "new")).failures())
        .singleElement()
        .asString()
        .contains("a.rs is Rust", "CONFIG_RUST=y");
  }
}
