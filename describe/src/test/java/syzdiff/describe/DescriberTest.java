package syzdiff.describe;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import syzdiff.describe.kernel.Description;
import syzdiff.describe.kernel.Family;
import syzdiff.describe.kernel.PatchedKernel;
import syzdiff.prog.error.UserException;
import syzdiff.prog.syzlang.DescriptionSet;
import syzdiff.prog.syzlang.Descriptions;
import syzdiff.prog.text.ProgramText;
import syzdiff.prog.text.Strictness;
import syzdiff.prog.types.Target;

class DescriberTest {
  private static final String BOX = "drivers/box/box.c";
  private static final String TOY = "net/toy/toy.c";

  private static ToyKernel kernel;
  private static Inferred store;

  @BeforeAll
  static void build(@TempDir Path folder) throws Exception {
    kernel = new ToyKernel(folder);
    store = infer(BOX, "work(request.id)");
  }

  @Test
  void aDeviceHasItsNodeAndTheCommandsThatAreBuilt() {
    assertThat(text(store))
        .contains("string[\"/dev/toys/box\"]")
        .contains(
            "ioctl$device_BOX_CREATE(fd fd_box$device, command const[0xc00c6201], argument ptr[inout, ")
        .contains("ioctl$device_BOX_WATCH(fd fd_box$device, command const[0x6203], argument fd)")
        .doesNotContain("BOX_LEGACY");
  }

  @Test
  void aStructHasItsPointersLengthsHandlesAndPadding() {
    assertThat(text(store))
        .contains(
            """
            box_store$device {
            \tid\tbox_id$device\t(in)
            \tat_4\tarray[int8, 4]
            \twhere\tptr[in, array[int8, 0:128]]
            \tbytes\tbytesize[where, int32]
            \tpad\tconst[0x0, int32]
            } [packed]
            """)
        .contains("\tid\tbox_id$device\t(out)", "flags_values$device = 0x0, 0x1, 0x4");
  }

  @Test
  void theFirstSeedPassesTheChecksAndHandsOnTheHandle() {
    assertThat(store.seeds().getFirst())
        .containsSubsequence(
            "r0 = openat$device_box(",
            "ioctl$device_BOX_CREATE(r0, 0xc00c6201, &AUTO={@any=0x2, 0x0, <r1=>0x0})",
            "ioctl$device_BOX_STORE(r0, 0x40186202, &AUTO={r");
  }

  @Test
  void aWrittenMessageHasOneCallForEachKind() {
    assertThat(text(store))
        .contains("write$device_BOX_PING(", "write$device_BOX_ROUTE(", "\tport\tint16be");
  }

  @Test
  void anAnonymousFileIsReachedThroughTheIoctlThatReturnsIt() throws IOException {
    assertThat(infer(BOX, "arg * box_spin").seeds())
        .anySatisfy(seed ->
            assertThat(seed)
                .containsPattern(
                    "(?s)(r\\d) = ioctl\\$device_BOX_OPEN_LID.*LID_TURN\\(\\1, 0x6205"));
  }

  @Test
  void aParameterThatTheChangedCodeReadsIsWritten() throws IOException {
    assertThat(infer(BOX, "arg * box_spin").seeds())
        .anySatisfy(seed ->
            assertThat(seed).contains("/sys/module/box/parameters/spin", "write$setting_spin("));
  }

  @Test
  void aSocketOptionIsTriedAtTheLargestValueThatItAccepts() throws IOException {
    assertThat(infer(TOY, "speeds[number]").seeds().getFirst())
        .contains(
            "r0 = socket$socket_toy(0x2, 0x2, 0xfd)",
            "setsockopt$socket_TOY_SPEED(r0, 0xfd, 0x1, &AUTO=@any=0x3, AUTO)")
        .doesNotContain("@any=0x4", "TOY_COLOUR");
  }

  @Test
  void aChangedSysctlIsWrittenAtItsLimitAndBeyond() throws IOException {
    Inferred inferred = infer(TOY, ".extra2");

    assertThat(text(inferred)).contains("/proc/sys/net/toy/limit").doesNotContain("toy/other");
    assertThat(String.join("", inferred.seeds())).contains("&AUTO='12'", "&AUTO='13'");
  }

  @Test
  void onlyAFileThatThePatchAddsIsKeptFromTheComparisonWithBase() throws IOException {
    assertThat(text(infer(TOY, "\"limit\""))).contains("fd_limit$setting (breaks_returns)");
    assertThat(text(infer(BOX, "box_fops = {")))
        .contains("glob[\"/dev/toys/box\"]", "fd_box$device (breaks_returns)");
    assertThat(text(infer(TOY, ".extra2")) + text(store)).doesNotContain("breaks_returns");
  }

  @Test
  void aDebugFileGetsTheWordsThatItsHandlerKnows() throws IOException {
    assertThat(infer(TOY, "turbo").seeds())
        .anySatisfy(
            seed -> assertThat(seed).contains("/sys/kernel/debug/**/toy_mode", "&AUTO='turbo'"));
  }

  @Test
  void theDescriptionsCompileOnSyzkallersToo() throws IOException {
    String checkout = System.getenv("SYZ_DIFF_TEST_SYZKALLER");
    assumeTrue(checkout != null, "SYZ_DIFF_TEST_SYZKALLER names no syzkaller checkout");
    Map<String, String> files = new HashMap<>(infer(TOY, "speeds[number]").files());
    files.putAll(store.files());

    Target target =
        Descriptions.load(
            new DescriptionSet(Path.of(checkout), DescriptionSet.Mode.MANUAL, List.of()), files);

    assertThat(store.seeds())
        .isNotEmpty()
        .allSatisfy(seed ->
            assertThat(ProgramText.parse(target, seed, Strictness.STRICT).calls()).isNotEmpty());
  }

  @Test
  void anEditedFileTakesThePlaceOfTheInferredOne(@TempDir Path edited) throws IOException {
    Files.writeString(edited.resolve("box.txt"), store.files().get("inferred_devices.txt"));
    DescriptionSet given = new DescriptionSet(null, DescriptionSet.Mode.MANUAL, List.of(edited));

    Inferred again = Describer.infer(kernel.files(), kernel.adding(BOX, "work(request.id)"), given);

    assertThat(again.files()).doesNotContainKey("inferred_devices.txt");
    assertThat(again.seeds()).isEqualTo(store.seeds());
    assertThat(again.notices()).isEmpty();
  }

  @Test
  void aMistakeInTheGivenDescriptionsIsAnError(@TempDir Path own) throws Exception {
    Files.writeString(own.resolve("own.txt"), "dup$own(fd no_such_type)\n");
    DescriptionSet given = new DescriptionSet(null, DescriptionSet.BUNDLED.mode(), List.of(own));

    assertThatThrownBy(() -> Describer.infer(kernel.files(), kernel.adding(TOY, "turbo"), given))
        .isInstanceOf(UserException.class)
        .hasMessageContaining("no_such_type");
  }

  @Test
  void aFamilyThatFailsCostsANoticeAndNothingElse() throws IOException {
    List<Family> families =
        List.of(
            new Fixed(
                "thrown",
                () -> {
                  throw new IllegalStateException("lost");
                }),
            new Fixed(
                "wrong",
                () ->
                    new Description(
                        "dup$wrong(fd no_such_type)\n", List.of("dup$wrong(0x0)"), List.of())),
            new Fixed(
                "right",
                () -> new Description("dup$right(fd fd)\n", List.of("dup$right(0x0)"), List.of())));

    Inferred inferred =
        Describer.infer(
            new PatchedKernel(kernel.files(), kernel.adding(TOY, "turbo"), DescriptionSet.BUNDLED),
            families);

    assertThat(inferred.files()).containsOnlyKeys("inferred_right.txt");
    assertThat(inferred.seeds()).containsExactly("dup$right(0x0)");
    assertThat(inferred.notices())
        .satisfiesExactly(
            first -> assertThat(first).contains("thrown", "lost"),
            second -> assertThat(second).contains("wrong", "no_such_type"));
  }

  private record Fixed(String name, Supplier<Description> result) implements Family {
    @Override
    public Description describe(PatchedKernel patched) {
      return result.get();
    }
  }

  private static Inferred infer(String path, String line) throws IOException {
    Inferred inferred =
        Describer.infer(kernel.files(), kernel.adding(path, line), DescriptionSet.BUNDLED);
    assertThat(inferred.notices()).isEmpty();
    return inferred;
  }

  private static String text(Inferred inferred) {
    return String.join("\n", inferred.files().values());
  }
}
