package syzdiff.app.cli;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import syzdiff.describe.starting.ProgramOutline;
import syzdiff.executor.csource.CReproducer;
import syzdiff.executor.guest.Environment;
import syzdiff.executor.guest.Feature;
import syzdiff.executor.guest.Sandbox;
import syzdiff.executor.request.CallResult;
import syzdiff.executor.request.ReproOptions;
import syzdiff.executor.request.RunOptions;
import syzdiff.prog.encoding.BundledText;
import syzdiff.prog.program.Program;
import syzdiff.prog.text.ProgramText;
import syzdiff.prog.text.Strictness;

/** The starting programs for USB, Bluetooth, Wi-Fi, KVM and netdevsim, on a real kernel. */
@Tag("drivers")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class DeviceCallsTest {
  private static final String KEPT_FILE = "/dev/shm/kept";

  private InterfaceGuest guest;

  @BeforeAll
  void boot(@TempDir Path folder) throws Exception {
    guest = new InterfaceGuest(folder, "");
  }

  @AfterAll
  void stop() {
    guest.close();
  }

  @Test
  void theKernelHasEveryFamily() {
    assertThat(guest.report.features())
        .contains(Feature.USB_GADGETS, Feature.BLUETOOTH, Feature.WIFI, Feature.KVM);
    assertThat(guest.report.unsupportedCalls().keySet())
        .noneMatch(call -> call.name().matches("syz_(usb|kvm|80211|emit_vhci|open_dev.usb).*"));
  }

  @ParameterizedTest
  @CsvSource({
    "usb, A device with two, 0, hub_event",
    "usb, A device with two, 1, usb_disconnect",
    "usb, A HID mouse, 2, usbhid_start",
    "usb, Reports go both ways, 6, hid_irq_in",
    "bluetooth, A peer connects, 4, l2cap_chan_ready",
    "bluetooth, An LE channel, 5, l2cap_ecred_recv",
    "bluetooth, SMP, 0, smp_chan_create",
    "bluetooth, SCO, 6, sco_recv_scodata",
    "bluetooth, HCI events, 1, hci_le_adv_report_evt",
    "wifi, IBSS, 3, ieee80211_ibss_add_sta",
    "wifi, A station scans, 10, ieee80211_rx_mgmt_assoc_resp",
    "wifi, An access point, 6, ieee80211_deliver_skb",
    "wifi, An interface leaves, 3, ieee80211_ibss_join",
    "kvm, A guest in long mode, 4, kvm_emulate_cpuid",
    "kvm, The interrupt controllers, 6, pit_ioport_write",
    "kvm, Nested SVM, 4, nested_svm_vmexit",
    "kvm, Memory slots, 5, cr_interception",
    "kvm, Real mode and SMM, 4, enter_smm",
    "netdevsim, The simulated switch, 1, dev_ioctl",
  })
  void allCallsSucceedAndOneReaches(String file, String comment, int call, String function)
      throws InterruptedException {
    List<CallResult> results = guest.run(starting(file, comment));

    assertThat(results).allMatch(CallResult::succeeded);
    assertThat(guest.functions(results.get(call))).contains(function);
  }

  /** The guest's code is cpuid and an invalid opcode, whose handler halts. */
  @ParameterizedTest
  @CsvSource({"8, 0", "8, 4", "8, 19", "16, 8", "32, 1", "32, 11", "64, 8", "32, 65", "64, 64"})
  void aKvmGuestRunsInEveryMode(int width, int flags) throws InterruptedException {
    String outline =
        """
        openat$kvm(nil, nil, nil, nil)
        ioctl$KVM_CREATE_VM(nil, nil, nil)
        ioctl$KVM_CREATE_VCPU(nil, nil, nil)
        syz_kvm_setup_cpu$text(nil, nil, nil, &AUTO={%d, &AUTO="0fa20f0b", nil}, nil, %d, 0, nil)
        ioctl$KVM_RUN(nil, nil, nil)
        """
            .formatted(width, flags);

    CallResult run = guest.run(ProgramOutline.complete(guest.target, outline)).getLast();

    assertThat(guest.functions(run)).contains("kvm_emulate_cpuid", "kvm_emulate_halt");
  }

  @Test
  void whileFuzzingNoProgramTakesTheDevicesOfTheNext() throws InterruptedException {
    Program plugged = starting("usb", "A HID mouse");
    List<Program> programs =
        Stream.of(
                new Program(plugged.calls().subList(0, plugged.size() - 1)),
                starting("bluetooth", "A peer connects"),
                starting("wifi", "An access point"))
            .flatMap(program -> Stream.of(program, program))
            .toList();

    assertThat(guest.run(programs, RunOptions.FUZZ))
        .hasSize(6)
        .allSatisfy(result -> assertThat(result.calls()).allMatch(CallResult::succeeded));
  }

  @Test
  void aReproducerGetsAReportFromItsUsbDevice() throws Exception {
    assertThat(readByReproducer(starting("usb", "Reports go both ways"), 7, 3)).isEqualTo("syz!");
  }

  @Test
  void aReproducerGetsDataFromABluetoothPeer() throws Exception {
    assertThat(readByReproducer(starting("bluetooth", "An LE channel"), 6, 4)).startsWith("syz");
  }

  /** What a C reproducer reads, after so many calls, from the descriptor that one has returned. */
  private String readByReproducer(Program program, int calls, int opener) throws Exception {
    String start = ProgramText.format(new Program(program.calls().subList(0, calls + 1)));
    List<String> lines = start.lines().limit(calls).toList();
    String text =
        String.join("\n", lines)
            + """

            read(%s, &(0x7f0000200000)=""/4, 0x4)
            r99 = creat(&(0x7f0000201000)='./kept\\x00', 0x1b6)
            write(r99, &(0x7f0000200000)="", 0x4)
            """
                .formatted(lines.get(opener).split(" ")[0]);
    // No program may name a file outside its directory, which the reproducer removes.
    String source =
        CReproducer.source(
                ProgramText.parse(guest.target, text, Strictness.STRICT),
                new ReproOptions(true, false, Sandbox.NONE),
                Environment.DEFAULT)
            .replace(
                "static void program(void)\n{\n",
                "static void program(void)\n{\n\tsymlink(\"" + KEPT_FILE + "\", \"kept\");\n");
    guest.machine.restore();
    return new String(
        guest
            .machine
            .runForFile(CReproducer.compile(source), Duration.ofMinutes(1), KEPT_FILE, () -> false)
            .file(),
        US_ASCII);
  }

  private Program starting(String file, String comment) {
    return guest.program(
        BundledText.of(ProgramOutline.class, "programs/" + file + ".txt"), comment);
  }
}
