package syzdiff.selftests.seeds;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import syzdiff.prog.linux.Neutralizer;
import syzdiff.prog.program.Arg;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.Conditions;
import syzdiff.prog.program.Lengths;
import syzdiff.prog.program.ResourceArg;
import syzdiff.prog.program.Validation;
import syzdiff.prog.types.CallAttributes;
import syzdiff.prog.types.Resource;
import syzdiff.prog.types.Syscall;
import syzdiff.selftests.record.RecordedCall;

/** Finds the best variant for each recorded call, in their order, and links their resources. */
final class CallFitter {
  private record Variant(Call call, int score) {}

  private final ListMultimap<String, Syscall> variants;
  private final KnownResources resources = new KnownResources();

  CallFitter(Collection<Syscall> enabled) {
    // By id, so that a tie is settled alike in every run.
    variants =
        Multimaps.index(
            enabled.stream().sorted(Comparator.comparingInt(Syscall::id)).iterator(),
            Syscall::callName);
  }

  /** Empty if no variant fits, or the call works on a descriptor that the program cannot have. */
  Optional<Call> fit(RecordedCall recorded) {
    List<Syscall> candidates = variants.get(recorded.name());
    Optional<Call> best =
        candidates.stream()
            .flatMap(syscall -> variant(syscall, recorded).stream())
            .sorted(Comparator.comparingInt(Variant::score).reversed())
            .map(variant -> Neutralizer.apply(Lengths.assign(Conditions.fix(variant.call()))))
            .filter(call -> Validation.problem(call).isEmpty())
            .findFirst()
            .filter(call -> call.args().stream().noneMatch(CallFitter::isStrayDescriptor));
    if (recorded.name().equals("close") && !resources.close(recorded.arg(0), recorded.thread())) {
      return Optional.empty();
    }
    boolean opens = candidates.stream().anyMatch(CallFitter::returnsDescriptor);
    if (best.isPresent()) {
      resources.accept(best.get(), opens);
    } else if (opens && candidates.stream().allMatch(CallFitter::returnsDescriptor)) {
      resources.forget(recorded.result());
    }
    return best;
  }

  private Optional<Variant> variant(Syscall syscall, RecordedCall recorded) {
    boolean maySquash = !syscall.attributes().has(CallAttributes.Flag.NO_SQUASH);
    List<Fit> fits = new ArgDecoder(recorded, resources, maySquash).parameters(syscall.args());
    if (fits == null) {
      return Optional.empty();
    }
    Call call = new Call(syscall, Fit.args(fits));
    Resource result = syscall.result();
    if (result != null && recorded.succeeded()) {
      call = call.withResult(resources.propose(result, recorded.result(), recorded.thread()));
    }
    return Optional.of(new Variant(call, Fit.score(fits)));
  }

  private static boolean returnsDescriptor(Syscall syscall) {
    Resource result = syscall.result();
    return result != null && result.root().name().equals(KnownResources.DESCRIPTOR);
  }

  /** Such as standard output. A negative number is a test of the error path, or AT_FDCWD. */
  private static boolean isStrayDescriptor(Arg arg) {
    return arg instanceof ResourceArg use
        && use.type().resource().root().name().equals(KnownResources.DESCRIPTOR)
        && !use.usesVariable()
        && (int) use.value() >= 0;
  }
}
