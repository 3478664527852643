package syzdiff.describe.netlink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import syzdiff.describe.kernel.Description;
import syzdiff.describe.kernel.PatchedKernel;
import syzdiff.patchfocus.focus.KernelFiles;
import syzdiff.patchfocus.focus.PatchFocus;
import syzdiff.prog.program.Arg;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.DataArg;
import syzdiff.prog.program.NumberArg;
import syzdiff.prog.program.Program;
import syzdiff.prog.program.StructArg;
import syzdiff.prog.program.UnionArg;
import syzdiff.prog.syzlang.DescriptionSet;
import syzdiff.prog.syzlang.Descriptions;
import syzdiff.prog.text.ProgramText;
import syzdiff.prog.text.Strictness;
import syzdiff.prog.types.Syscall;
import syzdiff.prog.types.Target;

class NetlinkFamilyTest {
  private static final String LAMP = "net/lamp/lamp.c";
  private static final String GATE = "net/sched/sch_gate.c";
  private static final String OTHER = "net/core/other.c";

  private static PatchedKernel kernel;

  @BeforeAll
  static void compile(@TempDir Path folder) throws Exception {
    Path sources = Path.of(System.getProperty("syzdiff.testdata"), "netlink").toRealPath();
    String flags =
        "-O1 -g -fno-pie -no-pie -static -nostdlib -Iinclude -fsanitize-coverage=trace-pc";
    List<String> command = new ArrayList<>(List.of(("gcc " + flags).split(" ")));
    command.addAll(List.of("-Wl,--unresolved-symbols=ignore-all,-e,unrelated"));
    command.addAll(List.of("-o", folder.resolve("vmlinux").toString()));
    command.addAll(List.of(LAMP, GATE, OTHER, "net/sched/sch_plain.c"));
    Process gcc =
        new ProcessBuilder(command).directory(sources.toFile()).redirectErrorStream(true).start();
    String output = new String(gcc.getInputStream().readAllBytes(), UTF_8);
    assertThat(gcc.waitFor()).as(output).isZero();
    KernelFiles files = new KernelFiles(folder, sources);
    kernel =
        new PatchedKernel(
            files, PatchFocus.analyse(null, files, null, List.of()), DescriptionSet.BUNDLED);
  }

  @Test
  void eachCaseOfASwitchGetsTheAttributesThatItNeedsAndNoneThatItRefuses() {
    List<Map<String, Long>> messages = messages(LAMP, "lamp_new", "lamp_cmd_new");

    assertThat(messages).extracting(message -> message.get("lamp_a_mode")).containsOnly(11L, 13L);
    assertThat(messages)
        .allSatisfy(message -> {
          boolean dimmed = message.get("lamp_a_mode") == 11;
          assertThat(message.containsKey("lamp_a_level")).isEqualTo(dimmed);
          assertThat(message.containsKey("lamp_a_colour")).isEqualTo(!dimmed);
          assertThat(message.getOrDefault("lamp_a_level", 5L)).isBetween(5L, 90L);
          assertThat(message).doesNotContainKey("lamp_a_old");
        });
  }

  @Test
  void aValueIsFollowedOutOfANestAndAHelperToItsCheck() {
    Description description = describe(LAMP, "lamp_new");
    List<Long> seconds =
        messages(LAMP, "lamp_new", "lamp_cmd_new").stream()
            .filter(message -> message.containsKey("lamp_a_timer"))
            .map(message -> message.get("timer_a_seconds"))
            .toList();

    assertThat(seconds).isNotEmpty().allSatisfy(value -> assertThat(value).isBetween(1L, 60L));
    assertThat(description.syzlang())
        .containsPattern("timer_a_seconds +inl_attr\\[1, flags\\[\\w+, int32be]]")
        .containsPattern("inl_auto_timer_a_seconds = .*\\b60\\b");
  }

  @Test
  void anErrorAfterASwitchRefusesWhatNoCaseReturnsFor() {
    assertThat(messages(LAMP, "lamp_dim", "lamp_cmd_dim"))
        .extracting(message -> message.get("lamp_a_level"))
        .containsOnly(7L, 70L);
  }

  @Test
  void anErrorThatTheKernelsStateDecidesRulesNoFormOut() {
    assertThat(messages(LAMP, "lamp_move", "lamp_cmd_move"))
        .anyMatch(
            message -> message.containsKey("lamp_a_level") && !message.containsKey("lamp_a_colour"))
        .anyMatch(message -> message.containsKey("lamp_a_colour"));
  }

  @Test
  void aLoopOverAttributesGivesTheirTypes() {
    assertThat(describe(LAMP, "lamp_set").syzlang())
        .containsPattern("step_a_pause +inl_attr\\[1, int32]")
        .containsPattern("step_a_flash +inl_attr\\[2, int8]");
  }

  @Test
  void anAttributeThatIsReadUncheckedIsSometimesLeftOut() {
    assertThat(messages(LAMP, "lamp_peek", "lamp_cmd_peek"))
        .extracting(message -> message.containsKey("lamp_a_colour"))
        .contains(true, false);
  }

  @Test
  void theFirstSeedIsAddressedToTheChangedHandler() {
    Program first = seeds(describe(LAMP, "lamp_set")).getFirst();

    assertThat(first.call(1).find(DataArg.class)).extracting(DataArg::text).containsExactly("lamp");
    assertThat(first.syscalls())
        .extracting(Syscall::name)
        .contains("syz_netlink_send$inl_lamp_cmd_set");
  }

  @Test
  void theMembersOfAStructMeetTheirChecksTogether() {
    assertThat(messages(GATE, "gate_init", "qdisc_gate"))
        .isNotEmpty()
        .allSatisfy(message -> {
          assertThat(message.get("lanes")).isBetween(2L, 5L);
          assertThat(message.get("low")).isLessThan(message.get("high"));
        });
  }

  @Test
  void aQdiscGetsTrafficAndTheOtherKindsAsChildren() {
    List<Program> seeds = seeds(describe(GATE, "gate_init"));

    assertThat(seeds.getFirst().syscalls())
        .extracting(Syscall::name)
        .containsExactly(
            "socket$inl_route",
            "syz_netlink_use$inl_qdisc_gate",
            "syz_netlink_send$inl_tc_dump",
            "syz_netlink_use$inl_qdisc_gate_change",
            "syz_netlink_send$inl_tc_delete");
    assertThat(seeds)
        .extracting(ProgramText::format)
        .anyMatch(text -> text.contains("@grandchild=@plain="));
  }

  @Test
  void aChangeElsewhereGetsNothing() {
    assertThat(describe(OTHER, "unrelated")).isEqualTo(Description.NONE);
  }

  private static Description describe(String file, String function) {
    var symbol = kernel.binary().symbols().named(function).orElseThrow();
    return NetlinkFamily.describe(
        kernel, new Change(Set.of(file), Set.of(function), List.of(symbol)));
  }

  private static List<Program> seeds(Description description) {
    Target target =
        Descriptions.load(DescriptionSet.BUNDLED, Map.of("inferred.txt", description.syzlang()));
    return description.seeds().stream()
        .map(text -> ProgramText.parse(target, text, Strictness.STRICT))
        .toList();
  }

  /** What the seeds send with one call: the values of its fields and attributes, by their names. */
  private static List<Map<String, Long>> messages(String file, String function, String callName) {
    List<Map<String, Long>> messages = new ArrayList<>();
    for (Program seed : seeds(describe(file, function))) {
      for (Call call : seed.calls()) {
        if (call.syscall().name().endsWith("$inl_" + callName)) {
          Map<String, Long> values = new HashMap<>();
          collect(call.args().get(1), "", values);
          messages.add(values);
        }
      }
    }
    return messages;
  }

  private static void collect(Arg arg, String name, Map<String, Long> values) {
    values.putIfAbsent(name, 0L);
    switch (arg) {
      case NumberArg number -> values.put(name, number.value());
      case UnionArg union ->
          collect(union.option(), nameWithin(name, union.field().name()), values);
      case StructArg struct -> {
        for (int i = 0; i < struct.fields().size(); i++) {
          collect(
              struct.fields().get(i),
              nameWithin(name, struct.type().fields().get(i).name()),
              values);
        }
      }
      default -> arg.children().forEach(child -> collect(child, name, values));
    }
  }

  private static String nameWithin(String outer, String field) {
    return field.startsWith("value") ? outer : field;
  }
}
