package syzdiff.describe.starting;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import syzdiff.describe.kernel.Description;
import syzdiff.prog.program.DataArg;
import syzdiff.prog.program.Images;
import syzdiff.prog.program.Program;
import syzdiff.prog.syzlang.BorrowedCalls;
import syzdiff.prog.syzlang.DescriptionSet;
import syzdiff.prog.syzlang.Descriptions;
import syzdiff.prog.text.ProgramText;
import syzdiff.prog.text.Strictness;
import syzdiff.prog.types.Target;

class StartingProgramsTest {
  private static final Target BUNDLED = Descriptions.bundled();
  private static final String NAMING_SCRIPT = "printf %s \"$1\" >image";

  @TempDir Path folder;

  @Test
  void everyProgramParsesStrictlyBeforeAndAfterItIsCompleted() {
    List<String> outlines =
        Stream.of(
                ProgramLibrary.all(),
                ProgramLibrary.read("image-reading.txt"),
                ProgramLibrary.read("image-writing.txt"))
            .flatMap(entries -> entries.stream().map(ProgramLibrary.Entry::outline))
            .toList();

    assertThat(outlines).hasSizeGreaterThan(100);
    for (String outline : outlines) {
      Program program = ProgramOutline.complete(BUNDLED, outline);
      assertThat(program.size()).as(outline).isBetween(1, Program.MAX_CALLS / 2);
      assertThat(parse(BUNDLED, ProgramText.format(program))).as(outline).isEqualTo(program);
    }
  }

  @Test
  void theIndexListsEveryFileOfProgramsThatNeedNoImage() throws IOException {
    try (var files = Files.list(Path.of("src/main/resources/syzdiff/describe/starting/programs"))) {
      assertThat(
              files
                  .map(file -> "" + file.getFileName())
                  .filter(name -> !name.matches("index|image-.*")))
          .containsExactlyInAnyOrderElementsOf(
              ProgramLibrary.resource("programs/index").lines().toList());
    }
    assertThat(ProgramLibrary.all()).allMatch(entry -> !entry.paths().isEmpty());
  }

  @Test
  void whatAnOutlineLeavesOpenBecomesTheFirstValueOrTheNewestResource() {
    Program program =
        ProgramOutline.complete(
            BUNDLED,
            """
            socket$inet_tcp(nil, nil, nil)
            socket$inet_udp(nil, 0x802, nil)
            listen$inet(nil, nil)
            write(nil, nil, nil)
            """);

    assertThat(ProgramText.format(program))
        .startsWith(
            """
            r0 = socket$inet_tcp(0x2, 0x1, 0x0)
            r1 = socket$inet_udp(0x2, 0x802, 0x0)
            listen$inet(r0, 0x0)
            write(r1, &\
            """)
        .endsWith(", 0x40)\n");
  }

  @Test
  void programsAreChosenByTheChangedFileAndOrderedByItsFunctions() throws Exception {
    List<String> seeds = choose(Map.of("net/sctp/socket.c", 0), Set.of("peeloff")).seeds();

    assertThat(seeds).hasSizeGreaterThan(5).allMatch(seed -> seed.contains("sctp"));
    assertThat(seeds.getFirst()).contains("PEELOFF");
  }

  @Test
  void aFileThatLeadsToTheChangeCountsAfterNearerOnes() throws Exception {
    var distances = Map.of("lib/unheard.c", 0, "ipc/msg.c", 40, "security/keys/key.c", 11);

    List<String> seeds = choose(distances, Set.of()).seeds();

    assertThat(seeds.getFirst()).contains("add_key");
    assertThat(seeds.getLast()).contains("mq_open");
    assertThat(choose(Map.of("ipc/msg.c", 90, "security/keys/key.c", 11), Set.of()).seeds())
        .containsExactly(seeds.getFirst());
    assertThat(choose(Map.of("lib/unheard.c", 0), Set.of()).seeds()).isEmpty();
  }

  @Test
  void everyImageOfAChangedFileSystemIsMounted() throws Exception {
    List<String> seeds = choose(Map.of("fs/udf/inode.c", 0), Set.of()).seeds();

    assertThat(seeds.stream().map(seed -> imageOf(parse(BUNDLED, seed))).distinct())
        .containsExactlyInAnyOrder("udf", "udf-old", "udf-sparing", "udf-virtual", "udf-bridge");
  }

  @Test
  void everyFormatHasAMountCallAndARecipeForEachImage() {
    String script = ProgramLibrary.resource("make-image.sh");
    for (DiskFormat format : DiskFormat.all()) {
      assertThat(BUNDLED.syscall("syz_mount_image$" + format.type())).isPresent();
      format
          .images()
          .forEach(name -> assertThat(script).containsPattern("(?m)(^|\\| )" + name + "[ )]"));
    }
  }

  @Test
  void aMissingToolGivesANoticeThatNamesItsPackage() throws Exception {
    ImageMaker maker = new ImageMaker(folder, "mkfs.absent image");
    PatchDistances nearness = new PatchDistances(Map.of("fs/xfs/xfs_file.c", 0), Set.of());

    Description found = StartingPrograms.choose(nearness, List.of(), maker, path -> true);

    assertThat(found.seeds()).isEmpty();
    assertThat(found.notices()).singleElement().asString().contains("mkfs.absent", "xfsprogs");
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void anImageIsMadeOnce() throws Exception {
    ImageMaker maker = new ImageMaker(folder, "head -c 64 /dev/urandom >image");

    assertThat(maker.image("any")).isEqualTo(maker.image("any")).isNotEqualTo(maker.image("other"));
  }

  @Test
  void aRealImageHasItsSuperblock() throws Exception {
    assumeTrue(Files.exists(Path.of("/usr/sbin/mke2fs")), "e2fsprogs is not installed");
    ImageMaker maker = new ImageMaker(folder, ProgramLibrary.resource("make-image.sh"));

    byte[] image = Images.inflate(maker.image("ext2")).orElseThrow();

    assertThat(new byte[] {image[1080], image[1081]}).containsExactly(0x53, 0xef);
  }

  @Test
  void aHidDeviceGetsTheIdentityThatItsDriverWants() throws Exception {
    PatchDistances nearness = new PatchDistances(Map.of("drivers/hid/hid-some.c", 0), Set.of());
    List<HidIdentity> identities = List.of(new HidIdentity(5, 0x1234, 0xabcd));
    ImageMaker maker = new ImageMaker(folder, NAMING_SCRIPT);

    Description found = StartingPrograms.choose(nearness, identities, maker, path -> true);

    assertThat(found.seeds().getFirst()).contains("0x5, 0x1234, 0xabcd");
  }

  @Test
  void everyProgramRunsBesideSyzkallersDescriptions() throws Exception {
    String checkout = System.getenv("SYZ_DIFF_TEST_SYZKALLER");
    assumeTrue(checkout != null, "SYZ_DIFF_TEST_SYZKALLER names no checkout");
    List<String> seeds = new ArrayList<>(choose(Map.of("fs/ext4/inode.c", 0), Set.of()).seeds());
    ProgramLibrary.all()
        .forEach(entry ->
            seeds.add(ProgramText.format(ProgramOutline.complete(BUNDLED, entry.outline()))));

    Description found = StartingPrograms.withBorrowedCalls(new Description("", seeds, List.of()));

    Target target =
        Descriptions.load(
            new DescriptionSet(Path.of(checkout), DescriptionSet.Mode.MANUAL, List.of()),
            Map.of("starting.txt", found.syzlang()));
    assertThat(found.seeds().stream().map(seed -> ProgramText.format(parse(target, seed))))
        .containsExactlyElementsOf(seeds.stream().map(BorrowedCalls::rename).toList());
  }

  private Description choose(Map<String, Integer> distances, Set<String> words)
      throws InterruptedException {
    ImageMaker maker = new ImageMaker(folder, NAMING_SCRIPT);
    return StartingPrograms.choose(
        new PatchDistances(distances, words), List.of(), maker, path -> true);
  }

  private static Program parse(Target target, String text) {
    return ProgramText.parse(target, text, Strictness.STRICT);
  }

  private static String imageOf(Program program) {
    DataArg image = program.call(0).find(DataArg.class).getLast();
    return image.withData(Images.inflate(image.data()).orElseThrow()).text();
  }
}
