package syzdiff.prog.hints;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import syzdiff.prog.api.Internal;
import syzdiff.prog.program.Allocator;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.DataArg;
import syzdiff.prog.program.Lengths;
import syzdiff.prog.program.Program;
import syzdiff.prog.program.Site;
import syzdiff.prog.random.Dice;
import syzdiff.prog.types.BufferType;

/**
 * Hints for what the kernel compares in one call but was given before: in an earlier call, such as
 * a rule that a packet now meets, or in a disk image.
 */
@Internal
public final class StoredInputs {
  /** {@code weight} grows with the bytes that matched, since a short match is often chance. */
  private record Choice(Supplier<Program> mutant, double weight) {}

  private record Image(int call, Site site, DataArg data, ImageFields fields) {}

  private static final int EARLIER_CALL_WEIGHT = 64;

  private final Program program;
  private final int call;
  private final List<Image> images = new ArrayList<>();

  public StoredInputs(Program program, int call) {
    this.program = program;
    this.call = call;
    for (int index = 0; index <= call; index++) {
      for (Site site : Site.all(program.call(index))) {
        if (site.arg() instanceof DataArg data
            && data.type().kind() == BufferType.Kind.COMPRESSED_IMAGE) {
          images.add(new Image(index, site, data, new ImageFields(data.data())));
        }
      }
    }
  }

  /** At most {@code count} programs that each differ in one stored value. */
  public List<Program> mutants(Dice dice, List<Operands> comparisons, int count) {
    // Zero is everywhere, so it says nothing about where an operand came from.
    List<Operands> telling = comparisons.stream().filter(each -> each.seen() != 0).toList();
    List<Choice> choices = new ArrayList<>();
    for (int index = 0; index < call && !telling.isEmpty(); index++) {
      for (Program mutant : Hints.mutants(program, index, telling)) {
        choices.add(new Choice(() -> mutant, EARLIER_CALL_WEIGHT));
      }
    }
    Replacements replacements = new Replacements(telling);
    for (Image image : images) {
      for (ImageFields.Change change : image.fields().changes(replacements)) {
        choices.add(new Choice(() -> with(image, change), Math.pow(change.width(), 2)));
      }
    }
    List<Program> mutants = new ArrayList<>();
    while (mutants.size() < count && !choices.isEmpty()) {
      Choice choice = dice.pickWeighted(choices, Choice::weight);
      choices.remove(choice);
      mutants.add(choice.mutant().get());
    }
    return mutants;
  }

  private Program with(Image image, ImageFields.Change change) {
    Call changed = image.site().replace(image.data().withData(image.fields().with(change)));
    // The stream has a new size, and may no longer fit where it was.
    return program.withCall(image.call(), new Allocator().place(Lengths.assign(changed)));
  }
}
