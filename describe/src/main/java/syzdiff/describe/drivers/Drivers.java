package syzdiff.describe.drivers;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import syzdiff.describe.kernel.Description;
import syzdiff.describe.kernel.Family;
import syzdiff.describe.kernel.PatchedKernel;
import syzdiff.describe.starting.ProgramOutline;
import syzdiff.patchfocus.source.DriverSources;
import syzdiff.prog.api.Internal;
import syzdiff.prog.linux.DeviceCalls;
import syzdiff.prog.syzlang.BorrowedCalls;
import syzdiff.prog.syzlang.DescriptionSet;
import syzdiff.prog.syzlang.Descriptions;
import syzdiff.prog.text.ProgramSyntaxException;
import syzdiff.prog.text.ProgramText;
import syzdiff.prog.types.Target;

/**
 * Describes devices for the changed drivers. Its seeds are each shape of device alone, and each use
 * on the first of them; the fuzzer moves the uses to the devices that the driver accepts.
 */
@Internal
public final class Drivers implements Family {
  private static final String WHEN = "when: ";

  private final List<Driver> drivers;
  private final DescriptionSet given;

  public Drivers(List<Driver> drivers, DescriptionSet given) {
    this.drivers = List.copyOf(drivers);
    this.given = given;
  }

  @Override
  public String name() {
    return "drivers";
  }

  @Override
  public Description describe(PatchedKernel kernel) {
    DriverSources sources = new DriverSources(kernel.source());
    String code =
        Stream.concat(
                kernel.leads().changedFiles().stream(),
                drivers.stream().flatMap(driver -> sources.partsOf(driver.file()).stream()))
            .distinct()
            .map(kernel.source()::text)
            .collect(joining("\n"));
    return describe(kernel.given().alone(), code);
  }

  /**
   * @param code the drivers' source, which shows what kinds of node they make
   */
  public Description describe(Target known, String code) {
    boolean borrows = given.syzkaller() != null;
    List<String> uses = uses(code);
    String syzlang =
        DeviceSyzlang.of(drivers, known) + (borrows ? BorrowedCalls.directives(uses) : "");
    boolean passedBack = known.syscall(DeviceCalls.BIND).isPresent();
    Target target = passedBack ? known : Descriptions.load(given, Map.of(name() + ".txt", syzlang));
    List<List<String>> shapes = new ArrayList<>();
    for (Driver driver : drivers) {
      for (DeviceId id : driver.ids()) {
        shapes.add(ProbeOutlines.of(driver, id, DeviceSyzlang.hasReportTypes(known)));
      }
    }
    List<String> probes = Description.inTurn(shapes);
    return new Description(
        syzlang,
        Stream.concat(
                probes.stream(),
                uses.stream()
                    .map(use -> probes.getFirst() + (borrows ? BorrowedCalls.rename(use) : use)))
            .flatMap(outline -> complete(target, outline).stream())
            .toList(),
        List.of());
  }

  /** A paragraph that starts with {@code when:} says for which source the ones after it are. */
  private static List<String> uses(String code) {
    List<String> uses = new ArrayList<>();
    boolean wanted = false;
    for (String paragraph : Splitter.on("\n\n").split(DriverResources.text("uses.txt"))) {
      if (paragraph.startsWith(WHEN)) {
        wanted = Pattern.compile(paragraph.substring(WHEN.length())).matcher(code).find();
      } else if (wanted) {
        uses.add(paragraph.strip() + "\n");
      }
    }
    return uses.reversed();
  }

  /** A file that a person has edited may lack some of the calls, or have other forms. */
  private static Optional<String> complete(Target target, String outline) {
    String known = ProgramOutline.withKnownCalls(target, outline);
    try {
      return Optional.of(ProgramText.format(ProgramOutline.complete(target, known)));
    } catch (ProgramSyntaxException describedOtherwise) {
      return Optional.empty();
    }
  }
}
