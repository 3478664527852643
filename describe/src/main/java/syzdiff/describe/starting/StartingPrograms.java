package syzdiff.describe.starting;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.Predicate;
import syzdiff.describe.kernel.Description;
import syzdiff.describe.kernel.Family;
import syzdiff.describe.kernel.PatchedKernel;
import syzdiff.kernel.cache.Caches;
import syzdiff.prog.api.Internal;
import syzdiff.prog.program.Program;
import syzdiff.prog.syzlang.BorrowedCalls;
import syzdiff.prog.syzlang.DescriptionSet;
import syzdiff.prog.syzlang.Descriptions;
import syzdiff.prog.text.ProgramText;

/** Chooses the starting programs for a patch. They are written with the bundled calls. */
@Internal
public final class StartingPrograms implements Family {
  /** Each costs some dozens of runs if it brings new coverage. */
  private static final int MAX_FROM_LIBRARY = 24;

  private static final int MAX_HID_PROGRAMS = 16;

  private final DescriptionSet given;

  public StartingPrograms(DescriptionSet given) {
    this.given = given;
  }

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
      Description found = choose(nearness, HidIdentity.near(kernel, nearness), maker, isBuilt);
      return given.syzkaller() == null ? found : withBorrowedCalls(found);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("interrupted while making disk images");
    }
  }

  static Description choose(
      PatchDistances nearness,
      List<HidIdentity> identities,
      ImageMaker maker,
      Predicate<String> isBuilt)
      throws InterruptedException {
    ImagePrograms images = new ImagePrograms(maker);
    List<Program> seeds = new ArrayList<>();
    images.outlines(nearness, isBuilt).forEach(outline -> seeds.add(complete(outline)));
    seeds.addAll(hidPrograms(identities));
    nearness.nearest(ProgramLibrary.all()).stream()
        .limit(MAX_FROM_LIBRARY)
        .forEach(entry -> seeds.add(complete(entry.outline())));
    return new Description(
        "", seeds.stream().map(ProgramText::format).distinct().toList(), images.notices());
  }

  /** For a checkout's descriptions, which lack these calls or give them other layouts. */
  static Description withBorrowedCalls(Description found) {
    return new Description(
        BorrowedCalls.directives(found.seeds()),
        found.seeds().stream().map(BorrowedCalls::rename).toList(),
        found.notices());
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
}
