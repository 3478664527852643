package syzdiff.executor.encoding;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import syzdiff.prog.program.ArgPaths;
import syzdiff.prog.program.ArrayArg;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.PointerArg;
import syzdiff.prog.program.Site;
import syzdiff.prog.program.StructArg;
import syzdiff.prog.types.ChecksumType;
import syzdiff.prog.types.Direction;

/** Works out what each checksum of a call covers. The guest adds it up, since it has the values. */
final class Checksums {
  private static final String SOURCE = "src_ip";
  private static final String DESTINATION = "dst_ip";

  private Checksums() {}

  /** Last field first, so that a packet's sum takes in the finished sums of its payload. */
  static List<Step.Checksum> of(Call call) {
    List<Step.Checksum> sums = new ArrayList<>();
    for (Site site : Site.all(call).reversed()) {
      if (site.arg().type() instanceof ChecksumType type
          && site.arg().direction() != Direction.OUT) {
        ArgPaths.resolve(site, List.of(type.target()))
            .flatMap(target -> checksum(site, type, ArgPaths.content(target)))
            .ifPresent(sums::add);
      }
    }
    return sums;
  }

  private static Optional<Step.Checksum> checksum(Site field, ChecksumType type, Site target) {
    Step.Range packet = range(target);
    if (type.kind() == ChecksumType.Kind.INET) {
      return Optional.of(new Step.Checksum(address(field), 0, List.of(packet)));
    }
    Site header = ipHeader(field);
    if (header == null) {
      return Optional.empty();
    }
    // The pseudo-headers of IPv4 and IPv6 differ only in zeros, which add nothing.
    int seed = swapped(type.protocol()) + swapped(packet.size()) + swapped(packet.size() >>> 16);
    List<Step.Range> ranges =
        List.of(range(member(header, SOURCE)), range(member(header, DESTINATION)), packet);
    return Optional.of(new Step.Checksum(address(field), seed, ranges));
  }

  /** The nearest struct with addresses: one around the field, or a direct member of such a one. */
  private static @Nullable Site ipHeader(Site field) {
    for (Site outer = field.parent(); outer != null; outer = outer.parent()) {
      if (hasAddresses(outer)) {
        return outer;
      }
      if (outer.arg() instanceof StructArg struct) {
        for (int i = 0; i < struct.fields().size(); i++) {
          if (hasAddresses(outer.child(i))) {
            return outer.child(i);
          }
        }
      }
    }
    return null;
  }

  private static boolean hasAddresses(Site site) {
    return site.arg() instanceof StructArg struct
        && struct.type().indexOf(SOURCE) >= 0
        && struct.type().indexOf(DESTINATION) >= 0;
  }

  private static Site member(Site struct, String name) {
    return struct.child(((StructArg) struct.arg()).type().indexOf(name));
  }

  private static Step.Range range(Site site) {
    return new Step.Range(address(site), site.arg().size());
  }

  private static long address(Site site) {
    Site parent = site.parent();
    if (parent == null) {
      return 0;
    }
    return switch (parent.arg()) {
      case PointerArg pointer -> pointer.guestAddress();
      case StructArg struct -> address(parent) + struct.layout().offset(site.index());
      case ArrayArg array ->
          address(parent)
              + array.elements().stream().limit(site.index()).mapToLong(arg -> arg.size()).sum();
      default -> address(parent);
    };
  }

  private static int swapped(long word) {
    return Short.toUnsignedInt(Short.reverseBytes((short) word));
  }
}
