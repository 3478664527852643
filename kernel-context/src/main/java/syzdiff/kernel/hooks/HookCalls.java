package syzdiff.kernel.hooks;

import com.github.icedland.iced.x86.Code;
import com.github.icedland.iced.x86.Instruction;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import syzdiff.patchfocus.binary.Disassembler;
import syzdiff.patchfocus.binary.KernelBinary;
import syzdiff.patchfocus.binary.Symbol;
import syzdiff.patchfocus.dwarf.Unit;

/**
 * The calls of hooks in one function.
 *
 * @param file the source file that it was compiled from
 * @param sites for each hook, the addresses of its calls, less {@link TextEdits#KERNEL_MAP}
 */
record HookCalls(long start, long end, String file, Map<Hook, IntList> sites) {
  /** Decodes all C code that outlives the boot. A search for bytes could hit an operand. */
  static List<HookCalls> in(KernelBinary binary) {
    Long2ObjectMap<Hook> hooks = new Long2ObjectOpenHashMap<>();
    for (Symbol function : binary.symbols().functions()) {
      Hook.named(function.name()).ifPresent(hook -> hooks.put(function.address(), hook));
    }
    List<HookCalls> found = new ArrayList<>();
    for (Symbol function : binary.symbols().functions()) {
      Optional<Unit> unit = binary.debugInfo().unitAt(function.address());
      if (unit.isPresent()
          && unit.get().path().endsWith(".c")
          && !binary.isBootOnly(function.address())) {
        found.add(
            new HookCalls(
                function.address(),
                function.end(),
                unit.get().path(),
                sites(binary, function, hooks)));
      }
    }
    return found;
  }

  private static Map<Hook, IntList> sites(
      KernelBinary binary, Symbol function, Long2ObjectMap<Hook> hooks) {
    Map<Hook, IntList> sites = new EnumMap<>(Hook.class);
    for (var code = new Disassembler(binary.image(), function.address(), function.size());
        code.hasNext(); ) {
      Instruction instruction = code.next();
      Hook hook =
          instruction.getCode() == Code.CALL_REL32_64
                  && instruction.getLength() == TextEdits.CALL_SIZE
              ? hooks.get(instruction.getNearBranchTarget())
              : null;
      if (hook != null) {
        sites
            .computeIfAbsent(hook, unused -> new IntArrayList())
            .add(TextEdits.physical(instruction.getIP()));
      }
    }
    return sites;
  }
}
