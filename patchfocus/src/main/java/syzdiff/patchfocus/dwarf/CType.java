package syzdiff.patchfocus.dwarf;

import com.google.common.base.Suppliers;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import syzdiff.prog.api.Internal;

/** A C type, without its qualifiers and with its typedefs resolved. */
@Internal
public sealed interface CType {
  /** In bytes; 0 for void, a function, a flexible array and a struct that is only declared. */
  long size();

  /** Void, or a type that C programs cannot pass around. */
  record Opaque() implements CType {
    @Override
    public long size() {
      return 0;
    }
  }

  /**
   * @param name as the source has it: the outermost typedef, such as "__u32" or "bool"
   * @param bigEndian whether it is one of the kernel's __be types
   */
  record Int(String name, long size, boolean signed, boolean bigEndian) implements CType {}

  /** The constants are in the order of the source. */
  record Enumeration(String name, long size, Map<String, Long> constants) implements CType {}

  record Pointer(CType target) implements CType {
    @Override
    public long size() {
      return Long.BYTES;
    }
  }

  /** {@code count} is 0 for a flexible array. */
  record Array(CType element, long count) implements CType {
    @Override
    public long size() {
      return count * element.size();
    }
  }

  record Signature(CType result, List<CType> parameters) implements CType {
    @Override
    public long size() {
      return 0;
    }
  }

  /**
   * @param name empty for an anonymous struct or union
   * @param bits 0 unless it is a bit field
   */
  record Member(String name, CType type, long bitOffset, int bits) {
    public long offset() {
      return bitOffset / 8;
    }
  }

  /** A struct or a union. Each unit has its own, so compare them by name. */
  final class Struct implements CType {
    private final String name;
    private final long size;
    private final boolean union;
    private final Supplier<List<Member>> members;

    Struct(String name, long size, boolean union, Supplier<List<Member>> members) {
      this.name = name;
      this.size = size;
      this.union = union;
      this.members = Suppliers.memoize(members::get);
    }

    /** Its tag, or else its typedef's name, or else empty. */
    public String name() {
      return name;
    }

    @Override
    public long size() {
      return size;
    }

    public boolean isUnion() {
      return union;
    }

    public List<Member> members() {
      return members.get();
    }

    /** The members that C can name: those of anonymous structs and unions stand in their place. */
    public List<Member> namedMembers() {
      List<Member> named = new ArrayList<>();
      for (Member member : members()) {
        if (member.name().isEmpty() && member.type() instanceof Struct inner) {
          for (Member part : inner.namedMembers()) {
            long at = member.bitOffset() + part.bitOffset();
            named.add(new Member(part.name(), part.type(), at, part.bits()));
          }
        } else {
          named.add(member);
        }
      }
      return named;
    }

    public Optional<Member> member(String wanted) {
      return namedMembers().stream().filter(member -> member.name().equals(wanted)).findFirst();
    }

    @Override
    public String toString() {
      return (union ? "union " : "struct ") + name;
    }
  }
}
