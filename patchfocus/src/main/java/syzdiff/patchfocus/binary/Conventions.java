package syzdiff.patchfocus.binary;

import it.unimi.dsi.fastutil.longs.Long2IntMap;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import it.unimi.dsi.fastutil.longs.Long2LongMap;
import it.unimi.dsi.fastutil.longs.Long2LongOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.regex.Pattern;

/** What the kernel's code does that plain x86 decoding does not show. */
final class Conventions {
  private static final Pattern PLUMBING =
      Pattern.compile("__(sanitizer_cov|asan|tsan|msan|ubsan|fentry|stack_chk|x86_return_thunk)");
  private static final List<String> REGISTERS =
      List.of("rax rcx rdx rbx rsp rbp rsi rdi r8 r9 r10 r11 r12 r13 r14 r15".split(" "));

  private final long tracePc;
  private final LongSet plumbing = new LongOpenHashSet();
  private final Long2IntMap thunks = new Long2IntOpenHashMap();
  private final Long2LongMap hiddenJumps = new Long2LongOpenHashMap();

  Conventions(Image image, Symbols symbols) {
    tracePc = symbols.named("__sanitizer_cov_trace_pc").map(Symbol::address).orElse(0L);
    for (Symbol function : symbols.functions()) {
      if (function.name().startsWith("__") && PLUMBING.matcher(function.name()).lookingAt()) {
        plumbing.add(function.address());
      }
    }
    symbols.named("__x86_return_thunk").ifPresent(thunk -> plumbing.add(thunk.address()));
    thunks.defaultReturnValue(-1);
    for (String register : REGISTERS) {
      symbols
          .named("__x86_indirect_thunk_" + register)
          .ifPresent(thunk -> thunks.put(thunk.address(), REGISTERS.indexOf(register)));
    }
    readJumps(image, symbols, "__jump_table", 16);
    readJumps(image, symbols, "__ex_table", 12);
  }

  /** The address of KCOV's hook, or 0. */
  long tracePc() {
    return tracePc;
  }

  /** Whether this is a function that the compiler calls of its own accord. */
  boolean isPlumbing(long function) {
    return plumbing.contains(function);
  }

  /** The register that a retpoline thunk jumps through, or -1 for any other function. */
  int thunkRegister(long function) {
    return thunks.get(function);
  }

  /** Where a static branch or a fault takes this instruction, or 0. */
  long hiddenJump(long instruction) {
    return hiddenJumps.get(instruction);
  }

  /** Both tables start each entry with two self-relative addresses: from, and to. */
  private void readJumps(Image image, Symbols symbols, String table, int entrySize) {
    long start = symbols.named("__start_" + table).map(Symbol::address).orElse(0L);
    long stop = symbols.named("__stop_" + table).map(Symbol::address).orElse(start);
    readJumps(image.read(start, stop - start), start, entrySize);
    // A module has a section for each table, and no labels.
    for (Section section : image.sections()) {
      if (section.name().equals(table) && section.address() != start) {
        readJumps(image.read(section.address(), section.size()), section.address(), entrySize);
      }
    }
  }

  private void readJumps(ByteBuffer entries, long start, int entrySize) {
    for (int at = 0; at + entrySize <= entries.limit(); at += entrySize) {
      hiddenJumps.put(start + at + entries.getInt(at), start + at + 4 + entries.getInt(at + 4));
    }
  }
}
