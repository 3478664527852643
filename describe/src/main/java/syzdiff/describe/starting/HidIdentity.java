package syzdiff.describe.starting;

import static java.util.Map.Entry.comparingByValue;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import syzdiff.describe.kernel.PatchedKernel;
import syzdiff.describe.kernel.StaticValue;
import syzdiff.prog.program.NumberArg;
import syzdiff.prog.program.Program;
import syzdiff.prog.program.Site;

/** What a HID device says it is, which decides the driver that gets it. */
record HidIdentity(long bus, long vendor, long product) {
  private static final String DRIVERS = "drivers/hid/";
  private static final long ANY_BUS = 0xffff;
  private static final long BUS_USB = 3;
  private static final long ANY_ID = 0xffffffffL;
  private static final int MAX_TABLE_ROWS = 1000;

  /** One for each variant of device that the driver nearest to the change tells apart. */
  static List<HidIdentity> near(PatchedKernel kernel, PatchDistances nearness) {
    boolean inCore =
        nearness.distanceOf(List.of(DRIVERS + "hid-core.c", DRIVERS + "hid-input.c")).orElse(1)
            == 0;
    if (inCore || nearness.distanceOf(List.of(DRIVERS)).orElse(1) != 0) {
      return List.of();
    }
    return nearness.distances().entrySet().stream()
        .filter(file -> file.getKey().startsWith(DRIVERS))
        .sorted(comparingByValue())
        .flatMap(file -> drivers(kernel, Path.of(file.getKey()).getFileName().toString()))
        .findFirst()
        .map(driver -> variants(driver.field("id_table").target()))
        .orElse(List.of());
  }

  private static Stream<StaticValue> drivers(PatchedKernel kernel, String fileName) {
    return kernel.binary().symbols().variables().stream()
        .filter(variable -> variable.file().equals(fileName))
        .flatMap(variable -> kernel.value(variable).stream())
        .filter(value -> value.structName().equals("hid_driver"));
  }

  private static List<HidIdentity> variants(StaticValue table) {
    Map<Long, HidIdentity> byDriverData = new LinkedHashMap<>();
    for (int i = 0; i < MAX_TABLE_ROWS && table.at(i).field("bus").number() != 0; i++) {
      StaticValue row = table.at(i);
      long bus = row.field("bus").number();
      if (row.field("vendor").number() != ANY_ID) {
        byDriverData.putIfAbsent(
            row.field("driver_data").number(),
            new HidIdentity(
                bus == ANY_BUS ? BUS_USB : bus,
                row.field("vendor").number(),
                row.field("product").number()));
      }
    }
    return List.copyOf(byDriverData.values());
  }

  /** The program, with this identity for the devices that it makes. */
  Program givenTo(Program program) {
    Map<String, Long> fields = Map.of("bus", bus, "vendor", vendor, "product", product);
    return new Program(
        program.calls().stream()
            .map(call ->
                Site.rewrite(
                    call,
                    site ->
                        site.arg() instanceof NumberArg number
                            ? number.withValue(
                                fields.getOrDefault(site.fieldName(), number.value()))
                            : site.arg()))
            .toList());
  }
}
