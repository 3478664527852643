package syzdiff.describe.drivers;

import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import syzdiff.prog.syzlang.Descriptions;
import syzdiff.prog.types.Resource;
import syzdiff.prog.types.Target;

/** Writes the descriptions of the devices of some drivers. */
final class DeviceSyzlang {
  private static final String NULL = "const[0, intptr]";

  private DeviceSyzlang() {}

  static String of(List<Driver> drivers, Target given) {
    StringBuilder text = new StringBuilder(DriverResources.text("common.txt")).append('\n');
    Set<String> known = resources(given);
    Set<String> bundled = resources(Descriptions.bundled());
    for (List<String> row : DriverResources.rows("nodes.tsv")) {
      String variant = row.getFirst().replace('-', '_');
      for (String resource : row.subList(1, row.size())) {
        if (!known.contains(resource) && bundled.contains(resource)) {
          // The borrowed calls share it.
          text.append("resource %s[fd]\n".formatted(resource));
        }
        if (known.contains(resource) || bundled.contains(resource)) {
          String name = resource.equals(row.get(1)) ? variant : variant + "_" + resource;
          text.append(opening(name, row.getFirst(), resource));
        }
      }
    }
    for (Driver driver : drivers) {
      driver.ids().forEach(id -> text.append(device(driver, id, hasReportTypes(given))));
    }
    return text.toString();
  }

  /** The bundled descriptions have types for HID report descriptors. */
  static boolean hasReportTypes(Target given) {
    return given.syscall("syz_hid_create").isPresent();
  }

  private static Set<String> resources(Target target) {
    return target.syscalls().stream()
        .flatMap(call -> call.inputs().stream())
        .map(Resource::name)
        .collect(Collectors.toSet());
  }

  private static String opening(String variant, String subsystem, String resource) {
    return "ioctl$device_open_%s(device fd_device, command const[0xfa06], node ptr[in, device_node[string[\"%s\"]]]) %s (timeout[100])\n"
        .formatted(variant, subsystem, resource);
  }

  private static String device(Driver driver, DeviceId id, boolean hasReportTypes) {
    boolean hid = id instanceof DeviceId.Usb usb && usb.hid();
    String reports = hasReportTypes ? "array[hid_application, 1:3]" : "array[int8]";
    return """

    # For %2$s: %1$s.
    %3$s(request ptr[in, device_%4$s]) fd_device (timeout[200])

    device_%4$s {
    \tbus              const[%5$d, int32]
    \texact_endpoints  %6$s
    \tdriver           %7$s
    \tchild_driver     %8$s
    \tname             %9$s
    \tcompatible       %10$s
    \tidentity         ptr[in, %11$s]
    \tidentity_size    bytesize[identity, int64]
    \thid_report       ptr[in, %12$s]
    \thid_report_size  bytesize[hid_report, int64]
    }
    """
        .formatted(
            id.label(),
            driver.file(),
            driver.addCall(id),
            driver.identifier(id),
            bus(id),
            id instanceof DeviceId.Usb ? "bool32" : "const[0, int32]",
            string(driver.parent()),
            string(driver.parent().equals(driver.name()) ? "" : driver.name()),
            string(id instanceof DeviceId.Named named ? named.name() : ""),
            string(id instanceof DeviceId.Named named ? named.compatible() : ""),
            identity(id),
            hid ? reports : NULL);
  }

  private static int bus(DeviceId id) {
    return switch (id) {
      case DeviceId.Usb usb -> 0;
      case DeviceId.Named named ->
          switch (named.bus()) {
            case I2C -> 1;
            case SPI -> 2;
            case PLATFORM -> 3;
          };
      case DeviceId.Pci pci -> 4;
      case DeviceId.Emulated emulated -> 5;
    };
  }

  private static String identity(DeviceId id) {
    return switch (id) {
      case DeviceId.Usb usb ->
          "device_usb[%#x, %#x, %#x, %#x, %#x, %#x, %s]"
              .formatted(
                  usb.vendor(),
                  usb.product(),
                  usb.release(),
                  usb.deviceClass().code(),
                  usb.deviceClass().subclass(),
                  usb.deviceClass().protocol(),
                  usb.hid() ? "device_usb_hid_descriptor" : "device_usb_class_descriptors");
      case DeviceId.Named named -> "device_board";
      case DeviceId.Pci pci ->
          "device_pci[%#x, %#x, %#x, %#x, %#x]"
              .formatted(
                  pci.vendor(),
                  pci.device(),
                  pci.subsystemVendor(),
                  pci.subsystemDevice(),
                  pci.classCode());
      case DeviceId.Emulated model ->
          "device_pci[%#x, %#x, 0, 0, 0]".formatted(model.vendor(), model.device());
    };
  }

  private static String string(String text) {
    return text.isEmpty()
        ? NULL
        : "ptr[in, string[\"%s\"]]".formatted(text.replaceAll("[^ -~]|[\"\\\\]", "?"));
  }
}
