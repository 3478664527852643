package syzdiff.kernel.heap;

import com.google.common.base.Splitter;
import java.util.Optional;
import java.util.stream.Stream;
import syzdiff.patchfocus.binary.KernelBinary;
import syzdiff.patchfocus.binary.Symbol;
import syzdiff.patchfocus.dwarf.CType;
import syzdiff.patchfocus.dwarf.DebugTypes;
import syzdiff.patchfocus.dwarf.UnitTypes;

/** Symbols, structs and constants of a vmlinux. Decoded units are large, so do not keep this. */
final class KernelFacts {
  /** A member, which may lie in a nested struct. */
  record Place(int offset, int size, long bitOffset, int bits) {
    /** The value of this bit field, given the aligned 32 bits that hold it. */
    int bitsOf(int word) {
      return (word >>> (bitOffset % Integer.SIZE)) & ((1 << bits) - 1);
    }

    int wordOffset() {
      return offset & -Integer.BYTES;
    }
  }

  private final KernelBinary binary;
  private final DebugTypes types;

  KernelFacts(KernelBinary binary) {
    this.binary = binary;
    this.types = new DebugTypes(binary.debugInfo());
  }

  /** The first of these symbols that exists. Several names cover several versions of Linux. */
  Optional<Symbol> findSymbol(String... names) {
    return Stream.of(names).flatMap(name -> binary.symbols().named(name).stream()).findFirst();
  }

  Symbol symbol(String... names) {
    return findSymbol(names).orElseThrow(() -> unknown("symbol " + names[0]));
  }

  Optional<UnitTypes> unit(String file) {
    return types.ofFile(file);
  }

  Optional<CType.Struct> findStruct(String file, String tag) {
    return unit(file).flatMap(unit -> unit.struct(tag));
  }

  CType.Struct struct(String file, String tag) {
    return findStruct(file, tag).orElseThrow(() -> unknown("struct " + tag + " in " + file));
  }

  /** The first of these members that exists. A path is written as in C: "ns.count". */
  static Optional<Place> findMember(CType.Struct struct, String... paths) {
    return Stream.of(paths).flatMap(path -> follow(struct, path).stream()).findFirst();
  }

  static Place member(CType.Struct struct, String... paths) {
    return findMember(struct, paths).orElseThrow(() -> unknown(paths[0] + " in " + struct));
  }

  private static Optional<Place> follow(CType.Struct struct, String path) {
    CType type = struct;
    long bitOffset = 0;
    int bits = 0;
    for (String name : Splitter.on('.').split(path)) {
      Optional<CType.Member> member =
          type instanceof CType.Struct outer ? outer.member(name) : Optional.empty();
      if (member.isEmpty()) {
        return Optional.empty();
      }
      type = member.get().type();
      bitOffset += member.get().bitOffset();
      bits = member.get().bits();
    }
    return Optional.of(new Place((int) (bitOffset / 8), (int) type.size(), bitOffset, bits));
  }

  static UnreadableHeapException unknown(String what) {
    return new UnreadableHeapException(
        "this version of Linux manages memory in a way that syz-diff does not know (no %s)"
            .formatted(what));
  }
}
