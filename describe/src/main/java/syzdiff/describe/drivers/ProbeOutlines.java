package syzdiff.describe.drivers;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import syzdiff.describe.drivers.DeviceId.UsbClass;
import syzdiff.prog.linux.DeviceCalls;

/** Outlines of programs that add a device and bind it, in the shapes that drivers commonly want. */
final class ProbeOutlines {
  private static final long COMMUNICATIONS = 2;
  private static final long WITHOUT_STRINGS = 0x01000000;
  private static final UsbClass COMMUNICATIONS_DATA = new UsbClass(0xa, 0, 0);
  private static final String BULK_IN = endpoint(2, true, 2, 512);
  private static final String BULK_OUT = endpoint(2, false, 2, 512);
  private static final String INTERRUPT_IN = endpoint(1, true, 3, 64);
  private static final String INTERRUPT_OUT = endpoint(1, false, 3, 64);

  /**
   * CDC's header, union, ACM, Ethernet, NCM and MBIM descriptors; the union's interfaces are open.
   */
  private static final String FUNCTIONAL_DESCRIPTORS =
      "[{nil, nil, 0, \"1001\"}, {nil, nil, 6, \"%02x%02x\"}, {nil, nil, 2, \"07\"},"
          + " {nil, nil, 0xf, \"0300000000ea05000000\"}, {nil, nil, 0x1a, \"000100\"},"
          + " {nil, nil, 0x1b, \"000100101080dc0520\"}]";

  private ProbeOutlines() {}

  static List<String> of(Driver driver, DeviceId id, boolean hasReportTypes) {
    Stream<String> shapes =
        switch (id) {
          case DeviceId.Usb usb when usb.hid() -> hid(usb, hasReportTypes);
          case DeviceId.Usb usb -> configurations(usb).stream().map(each -> each + ", nil, nil");
          // The BARs are memory; or the first is ports, as on old cards; or all are.
          case DeviceId.Pci pci ->
              Stream.of(0, 1, 0x3f)
                  .map("&AUTO={nil, nil, nil, nil, nil, 1, %d}, nil, nil"::formatted);
          case DeviceId.Named named -> Stream.of("nil, nil, nil", "&AUTO={1}, nil, nil");
          case DeviceId.Emulated model -> Stream.of("nil, nil, nil");
        };
    return shapes
        .map(shape ->
            "%s(&AUTO={nil, nil, nil, nil, nil, nil, %s, nil})\n%s(nil, nil, nil)\n"
                .formatted(driver.addCall(id), shape, DeviceCalls.BIND))
        .toList();
  }

  private static Stream<String> hid(DeviceId.Usb usb, boolean hasReportTypes) {
    String device =
        device(1, anInterface(0, 0, usb.interfaceClass(), "nil", INTERRUPT_IN, INTERRUPT_OUT));
    Stream<String> reports =
        hasReportTypes
            ? DriverResources.rows("hid-reports.txt").stream().map(List::getFirst)
            : Stream.of("\"05010902a101850109300931150026ff00750895028102c0\"");
    return reports.map(report -> device + ", nil, &AUTO=" + report);
  }

  private static List<String> configurations(DeviceId.Usb usb) {
    long number = usb.interfaceNumber();
    UsbClass kind = usb.interfaceClass();
    List<String> all = new ArrayList<>();
    if (kind.code() == COMMUNICATIONS) {
      all.add(
          device(
              2,
              anInterface(
                  number,
                  0,
                  kind,
                  FUNCTIONAL_DESCRIPTORS.formatted(number, number + 1),
                  INTERRUPT_IN),
              anInterface(number + 1, 0, COMMUNICATIONS_DATA, "[]", BULK_IN, BULK_OUT),
              anInterface(number + 1, 1, COMMUNICATIONS_DATA, "[]", BULK_IN, BULK_OUT)));
    }
    String[] frames = {endpoint(3, true, 1, 64), endpoint(3, false, 1, 64)};
    all.add(
        device(
            2,
            anInterface(number, 0, kind, "[]", INTERRUPT_IN, BULK_IN, BULK_OUT),
            anInterface(number, 1, kind, "[]", INTERRUPT_IN, BULK_IN, BULK_OUT),
            anInterface(number + 1, 0, kind, "[]", frames),
            anInterface(number + 1, 1, kind, "[]", frames)));
    for (String[] endpoints :
        List.of(
            new String[] {BULK_IN, BULK_OUT, INTERRUPT_IN},
            new String[] {BULK_IN, BULK_OUT},
            new String[] {INTERRUPT_IN},
            new String[] {INTERRUPT_IN, INTERRUPT_OUT},
            new String[] {
              BULK_IN, BULK_OUT, endpoint(3, true, 2, 512), endpoint(3, false, 2, 512), INTERRUPT_IN
            })) {
      all.add(device(1, anInterface(number, 0, kind, "[]", endpoints)));
    }
    // A driver that wants a certain product name mostly does without any.
    all.add(
        device(
            WITHOUT_STRINGS,
            1,
            anInterface(number, 0, kind, "[]", BULK_IN, BULK_OUT, INTERRUPT_IN)));
    return all;
  }

  private static String device(int count, String... interfaces) {
    return device(0, count, interfaces);
  }

  private static String device(long strings, int count, String... interfaces) {
    return "&AUTO={%s%#x, {nil, nil, %d, nil, %s}}"
        .formatted("nil, ".repeat(9), strings, count, list(interfaces));
  }

  private static String anInterface(
      long number, int alternate, UsbClass kind, String extra, String... endpoints) {
    return "{nil, %d, %d, nil, %#x, %#x, %#x, nil, %s, %s}"
        .formatted(
            number,
            alternate,
            kind.code(),
            kind.subclass(),
            kind.protocol(),
            extra,
            list(endpoints));
  }

  private static String endpoint(int number, boolean input, int kind, int packetSize) {
    return "{nil, %d, %d, %d, %d, nil}".formatted(number, input ? 1 : 0, kind, packetSize);
  }

  private static String list(String... items) {
    return Stream.of(items).collect(joining(", ", "[", "]"));
  }
}
