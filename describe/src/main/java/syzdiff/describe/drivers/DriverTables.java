package syzdiff.describe.drivers;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import syzdiff.describe.drivers.DeviceId.NamedBus;
import syzdiff.describe.drivers.DeviceId.UsbClass;
import syzdiff.describe.kernel.StaticValue;
import syzdiff.patchfocus.binary.KernelBinary;
import syzdiff.patchfocus.dwarf.DebugTypes;
import syzdiff.patchfocus.dwarf.Range;
import syzdiff.patchfocus.source.DriverSources;
import syzdiff.patchfocus.source.SourceTree;
import syzdiff.prog.api.Internal;

/** Reads the drivers of some source files from vmlinux, with the ids that they match. */
@Internal
public final class DriverTables {
  /** A variable of the fake device helper. */
  private static final String HELPER = "fake_window";

  private static final int MAX_DRIVERS = 4;
  private static final int MAX_ROWS = 2000;

  /** Each costs a search for the answers that its probe wants. */
  private static final int MAX_KINDS = 8;

  private static final long ANY = 0xffffffffL;

  /** For an id that the driver leaves open. Linux has no quirk for these. */
  private static final long SOME_VENDOR = 0x1d3f;

  private static final long SOME_PRODUCT = 0x7a51;

  private static final long VENDOR_SPECIFIC = 0xff;
  private static final long USB_MATCHES_VENDOR = 1;
  private static final long USB_MATCHES_PRODUCT = 2;
  private static final long USB_MATCHES_INTERFACE_CLASS = 0x80;
  private static final UsbClass HID_CLASS = new UsbClass(3, 0, 0);
  private static final Set<Long> HID_BUSES_OF_USB = Set.of(3L, 0xffffL);

  private DriverTables() {}

  public static boolean hasHelper(KernelBinary binary) {
    return binary.symbols().named(HELPER).isPresent();
  }

  /** None if the kernel lacks the fake device helper. */
  public static List<Driver> read(
      KernelBinary binary, SourceTree source, Collection<String> changedFiles) {
    if (!hasHelper(binary)) {
      return List.of();
    }
    DebugTypes types = new DebugTypes(binary.debugInfo());
    DriverSources sources = new DriverSources(source);
    List<Driver> drivers = new ArrayList<>();
    for (String file : sources.of(changedFiles)) {
      List<String> parts = sources.partsOf(file);
      List<Range> code =
          binary.debugInfo().units().stream()
              .filter(unit -> parts.contains(unit.path()))
              .flatMap(unit -> unit.ranges().stream())
              .toList();
      types.ofFile(file).stream()
          .flatMap(unit -> unit.variables().stream())
          .flatMap(variable -> driver(file, StaticValue.of(binary, variable), code).stream())
          .forEach(drivers::add);
    }
    // A chip's drivers for two buses share a name, and one of them is enough to run its core.
    Set<String> names = new HashSet<>();
    return drivers.stream().filter(each -> names.add(each.name())).limit(MAX_DRIVERS).toList();
  }

  private static Optional<Driver> driver(String file, StaticValue value, List<Range> code) {
    StaticValue table = value.field("id_table");
    List<DeviceId> ids =
        switch (value.structName()) {
          case "usb_driver", "usb_serial_driver" -> usb(table);
          case "hid_driver" -> hid(table);
          case "i2c_driver" -> named(NamedBus.I2C, value);
          case "spi_driver" -> named(NamedBus.SPI, value);
          case "platform_driver" -> named(NamedBus.PLATFORM, value);
          case "pci_driver" -> pci(table);
          case "virtio_driver" -> virtio(table);
          default -> List.of();
        };
    String name =
        (value.field("name").isPresent() ? value : value.field("driver")).field("name").string();
    String parent =
        switch (value.structName()) {
          case "usb_serial_driver" -> "";
          case "hid_driver" -> "usbhid";
          case "virtio_driver" -> "virtio-pci";
          default -> name;
        };
    Stream<Range> probe =
        value.field("probe").symbol().stream().map(each -> new Range(each.address(), each.end()));
    return ids.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new Driver(name, file, parent, ids, Stream.concat(code.stream(), probe).toList()));
  }

  private static List<StaticValue> rows(StaticValue table, Predicate<StaticValue> isUsed) {
    return IntStream.range(0, MAX_ROWS).mapToObj(table::at).takeWhile(isUsed).toList();
  }

  private static Predicate<StaticValue> anyOf(String... fields) {
    return row -> Stream.of(fields).anyMatch(field -> row.field(field).number() != 0);
  }

  /** A driver tells its devices apart by the data in their rows. Without any, it compares ids. */
  private static List<DeviceId> kinds(
      List<StaticValue> rows, String dataField, Function<StaticValue, DeviceId> id) {
    Set<Long> data = new HashSet<>();
    List<StaticValue> distinct =
        rows.stream().filter(row -> data.add(row.field(dataField).number())).toList();
    List<StaticValue> chosen = rows.size() <= MAX_KINDS / 2 ? rows : distinct;
    int count = Math.min(chosen.size(), MAX_KINDS);
    return IntStream.range(0, count)
        .mapToObj(i -> id.apply(chosen.get(i * chosen.size() / count)))
        .distinct()
        .toList();
  }

  private static List<DeviceId> usb(StaticValue table) {
    return kinds(
        rows(
            table,
            anyOf("idVendor", "idProduct", "bDeviceClass", "bInterfaceClass", "driver_info")),
        "driver_info",
        row -> {
          long matches = row.field("match_flags").number();
          return new DeviceId.Usb(
              (matches & USB_MATCHES_VENDOR) == 0 ? SOME_VENDOR : row.field("idVendor").number(),
              (matches & USB_MATCHES_PRODUCT) == 0 ? SOME_PRODUCT : row.field("idProduct").number(),
              row.field("bcdDevice_lo").number(),
              usbClass(row, "bDevice"),
              (matches & USB_MATCHES_INTERFACE_CLASS) == 0
                  ? new UsbClass(VENDOR_SPECIFIC, 0, 0)
                  : usbClass(row, "bInterface"),
              row.field("bInterfaceNumber").number(),
              false);
        });
  }

  private static UsbClass usbClass(StaticValue row, String prefix) {
    return new UsbClass(
        row.field(prefix + "Class").number(),
        row.field(prefix + "SubClass").number(),
        row.field(prefix + "Protocol").number());
  }

  /** The last rows of a table are the ones for any product, whose code is the most general. */
  private static List<DeviceId> hid(StaticValue table) {
    return kinds(
        rows(table, anyOf("bus")).reversed().stream()
            .filter(row -> HID_BUSES_OF_USB.contains(row.field("bus").number()))
            .toList(),
        "driver_data",
        row ->
            new DeviceId.Usb(
                orElse(row.field("vendor"), SOME_VENDOR),
                orElse(row.field("product"), SOME_PRODUCT),
                0,
                new UsbClass(0, 0, 0),
                HID_CLASS,
                0,
                true));
  }

  private static long orElse(StaticValue id, long ifAny) {
    return id.number() == ANY ? ifAny : id.number();
  }

  /** With a device tree, a chip's name is its compatible string without the vendor. */
  private static List<DeviceId> named(NamedBus bus, StaticValue driver) {
    List<DeviceId> ofTree =
        kinds(
            rows(
                driver.field("driver").field("of_match_table"),
                row -> !row.field("compatible").string().isEmpty()),
            "data",
            row -> {
              String compatible = row.field("compatible").string();
              return new DeviceId.Named(bus, compatible.replaceFirst(".*?,", ""), compatible);
            });
    List<DeviceId> byName =
        kinds(
            rows(driver.field("id_table"), row -> !row.field("name").string().isEmpty()),
            "driver_data",
            row -> new DeviceId.Named(bus, row.field("name").string(), ""));
    if (ofTree.isEmpty() && byName.isEmpty()) {
      return List.of(new DeviceId.Named(bus, driver.field("driver").field("name").string(), ""));
    }
    // A driver with both tables may take its data from either, so the names alone do if they are
    // more.
    return ofTree.size() >= byName.size()
        ? ofTree
        : Stream.concat(ofTree.stream().limit(1), byName.stream()).limit(MAX_KINDS).toList();
  }

  private static List<DeviceId> pci(StaticValue table) {
    List<StaticValue> rows = rows(table, anyOf("vendor", "subvendor", "class_mask"));
    return Stream.concat(
            models().filter(model -> rows.stream().anyMatch(row -> matches(row, model))).limit(1),
            kinds(
                rows,
                "driver_data",
                row ->
                    new DeviceId.Pci(
                        orElse(row.field("vendor"), SOME_VENDOR),
                        orElse(row.field("device"), SOME_PRODUCT),
                        orElse(row.field("subvendor"), 0),
                        orElse(row.field("subdevice"), 0),
                        row.field("class_mask").number() == 0
                            ? VENDOR_SPECIFIC << 16
                            : row.field("class").number()))
                .stream())
        .toList();
  }

  private static boolean matches(StaticValue row, DeviceId.Emulated model) {
    return orElse(row.field("vendor"), model.vendor()) == model.vendor()
        && orElse(row.field("device"), model.device()) == model.device()
        && row.field("subvendor").number() == ANY
        && ((row.field("class").number() ^ model.classCode()) & row.field("class_mask").number())
            == 0;
  }

  private static List<DeviceId> virtio(StaticValue table) {
    List<Long> ids =
        rows(table, anyOf("device")).stream().map(row -> row.field("device").number()).toList();
    return models().filter(model -> ids.contains(model.virtioId())).<DeviceId>map(m -> m).toList();
  }

  private static Stream<DeviceId.Emulated> models() {
    return DriverResources.rows("models.tsv").stream()
        .map(row ->
            new DeviceId.Emulated(
                row.getFirst(),
                Long.parseLong(row.get(1), 16),
                Long.parseLong(row.get(2), 16),
                Long.parseLong(row.get(3), 16),
                row.size() > 4 ? Long.parseLong(row.get(4), 16) : 0));
  }
}
