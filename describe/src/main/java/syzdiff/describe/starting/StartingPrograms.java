package syzdiff.describe.starting;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.function.Predicate;
import syzdiff.describe.kernel.Description;
import syzdiff.describe.kernel.Family;
import syzdiff.describe.kernel.PatchedKernel;
import syzdiff.kernel.cache.Caches;
import syzdiff.prog.api.Internal;
import syzdiff.prog.program.Program;
import syzdiff.prog.syzlang.Descriptions;
import syzdiff.prog.text.ProgramSyntaxException;
import syzdiff.prog.text.ProgramText;
import syzdiff.prog.text.Strictness;
import syzdiff.prog.types.Target;

/** Chooses the starting programs for a patch. They use the bundled calls, and add none. */
@Internal
public final class StartingPrograms implements Family {
  /** Each costs some dozens of runs if it brings new coverage. */
  private static final int MAX_FROM_LIBRARY = 24;

  private static final int MAX_HID_PROGRAMS = 16;

  @Override
  public String name() {
    return "starting";
  }

  @Override
  public Description describe(PatchedKernel kernel) {
    PatchDistances nearness = PatchDistances.of(kernel.focus());
    ImageMaker maker =
        new ImageMaker(Caches.root().resolve("images"), ProgramLibrary.resource("make-image.sh"));
    Predicate<String> isBuilt =
        path ->
            kernel.binary().debugInfo().units().stream().anyMatch(u -> u.path().startsWith(path));
    try {
      return choose(nearness, HidIdentity.near(kernel, nearness), maker, isBuilt, kernel.given());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("interrupted while making disk images");
    }
  }

  static Description choose(
      PatchDistances nearness,
      List<HidIdentity> identities,
      ImageMaker maker,
      Predicate<String> isBuilt,
      Target given)
      throws InterruptedException {
    List<String> seeds = new ArrayList<>();
    ImagePrograms images = new ImagePrograms(maker);
    for (String outline : images.outlines(nearness, isBuilt)) {
      adapted(complete(outline), given).ifPresent(seeds::add);
    }
    hidPrograms(identities).forEach(program -> unchanged(program, given).ifPresent(seeds::add));
    nearness.nearest(ProgramLibrary.all()).stream()
        .flatMap(entry -> unchanged(complete(entry.outline()), given).stream())
        .limit(MAX_FROM_LIBRARY)
        .forEach(seeds::add);
    return new Description("", seeds.stream().distinct().toList(), images.notices());
  }

  /** Every identity gets a device, and every kind of device an identity. */
  private static List<Program> hidPrograms(List<HidIdentity> identities) {
    List<ProgramLibrary.Entry> devices = ProgramLibrary.read("hid.txt");
    List<Program> programs = new ArrayList<>();
    int count = identities.isEmpty() ? 0 : Math.max(identities.size(), devices.size());
    for (int i = 0; i < Math.min(count, MAX_HID_PROGRAMS); i++) {
      Program device = complete(devices.get(i % devices.size()).outline());
      programs.add(identities.get(i % identities.size()).givenTo(device));
    }
    return programs;
  }

  private static Program complete(String outline) {
    return ProgramOutline.complete(Descriptions.bundled(), outline);
  }

  /** Empty if the given descriptions lack one of its calls, or describe it in another way. */
  private static Optional<String> unchanged(Program program, Target given) {
    return parse(ProgramText.format(program), given, Strictness.STRICT).map(ProgramText::format);
  }

  /** An image is worth having under any descriptions that can mount it, even with fewer calls. */
  private static Optional<String> adapted(Program program, Target given) {
    String known = ProgramOutline.withKnownCalls(given, ProgramText.format(program));
    return given
        .syscall(program.call(0).syscall().name())
        .flatMap(mount -> parse(known, given, Strictness.LENIENT))
        .map(ProgramText::format);
  }

  private static Optional<Program> parse(String text, Target given, Strictness strictness) {
    try {
      return Optional.of(ProgramText.parse(given, text, strictness));
    } catch (ProgramSyntaxException describedOtherwise) {
      return Optional.empty();
    }
  }
}
