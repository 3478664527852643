package syzdiff.describe.netlink.message;

import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import syzdiff.describe.c.CDefinition;
import syzdiff.describe.c.CUnit;
import syzdiff.describe.kernel.PatchedKernel;
import syzdiff.patchfocus.binary.Symbol;

/** The functions that a reading may go into: those of the networking code that were compiled. */
record NetworkFunctions(PatchedKernel kernel) {
  /** A subsystem's own and the network's. Other headers are large, and say little of a message. */
  private static final Predicate<String> HEADERS =
      Pattern.compile(
              "(?!include/|arch/).*|include/(uapi/|net/"
                  + "|linux/(net[^d]|if|in[.6]|ip|pkt_|tc_|xfrm|ethtool|rtnet)).*")
          .asMatchPredicate();

  Optional<CDefinition> of(Symbol symbol) {
    return kernel.unitOf(symbol).flatMap(unit -> in(kernel.units().of(unit), symbol.sourceName()));
  }

  /** A function of the unit or of its headers. */
  Optional<CDefinition> in(CUnit unit, String name) {
    return unit.types()
        .function(name)
        .flatMap(compiled -> unit.function(name).or(() -> unit.inlineFunction(name, HEADERS)));
  }

  /** A function that another unit exports, if the path of that unit matches. */
  Optional<CDefinition> exported(String name, String pathPattern) {
    return kernel
        .units()
        .global(name, path -> ("/" + path).contains("/net/") && path.matches(pathPattern));
  }
}
