package syzdiff.app.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import syzdiff.executor.request.CallResult;

/** The pseudo-calls for devices take their arguments as syzkaller's descriptions lay them out. */
@Tag("drivers")
class SyzkallerDeviceCallsTest {
  private static final int EDOM = 33;

  @TempDir Path folder;

  @Test
  void eachFamilyReachesItsSubsystem() throws Exception {
    String checkout = System.getenv("SYZ_DIFF_TEST_SYZKALLER");
    assumeTrue(checkout != null, "SYZ_DIFF_TEST_SYZKALLER names no syzkaller checkout");
    String outlines =
        Files.readString(Invocation.TESTDATA.resolve("interfaces/syzkaller-programs.txt"));

    try (var guest = new InterfaceGuest(folder, "\"syzkaller\": \"" + checkout + "\",")) {
      List<CallResult> usb = guest.run(guest.program(outlines, "A HID device"));
      assertThat(usb).allMatch(CallResult::succeeded);
      assertThat(guest.functions(usb.toArray(CallResult[]::new))).contains("usbhid_parse");

      List<CallResult> bluetooth = guest.run(guest.program(outlines, "The link"));
      assertThat(guest.functions(bluetooth.get(0))).contains("l2cap_send_cmd");
      assertThat(guest.functions(bluetooth.get(1))).contains("hci_conn_del");

      List<CallResult> wifi = guest.run(guest.program(outlines, "The interfaces"));
      assertThat(wifi).allMatch(CallResult::succeeded);
      assertThat(guest.functions(wifi.get(2))).contains("ieee80211_rx_list");
      assertThat(guest.functions(wifi.get(3))).contains("ieee80211_ibss_join");

      List<CallResult> kvm = guest.run(guest.program(outlines, "A guest reports"));
      assertThat(kvm.subList(0, kvm.size() - 1)).allMatch(CallResult::succeeded);
      assertThat(kvm.getLast().errno()).isEqualTo(EDOM);
    }
  }
}
