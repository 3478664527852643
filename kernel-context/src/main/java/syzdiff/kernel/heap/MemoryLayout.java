package syzdiff.kernel.heap;

import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongList;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Optional;
import syzdiff.patchfocus.binary.KernelBinary;
import syzdiff.patchfocus.binary.Symbol;
import syzdiff.patchfocus.dwarf.CType;

/** Where a kernel keeps its direct map, its struct pages, its per-CPU data and KASAN's shadow. */
final class MemoryLayout {
  /** Each section of 128 MiB has one array of struct page. */
  static final int SECTION_PAGES = 1 << 15;

  /** One byte of shadow stands for so many bytes, and is 0 if all of them may be used. */
  static final int GRANULE = 8;

  private static final long KERNEL_MAP = 0xffff_ffff_8000_0000L;
  private static final long FIXED_DIRECT_MAP = 0xffff_8880_0000_0000L;
  private static final long SHADOW_OFFSET = 0xdfff_fc00_0000_0000L;
  private static final long SECTION_FLAGS = 0x3f;
  private static final long SECTION_HAS_PAGES = 2;
  private static final int BANNER_BYTES = 64;

  /** The guest says how many pages it has. This is a tebibyte, the most that a config may ask. */
  private static final long MAX_PAGES = 1L << 28;

  private final long topTable;
  private final long bannerAddress;
  private final ByteBuffer banner;
  private final Optional<Symbol> fiveLevels;
  private final Optional<Symbol> directMap;
  private final Optional<Symbol> cpuOffsets;
  private final Optional<Symbol> possibleCpus;
  private final long lastPage;
  private final long sections;
  private final long sectionSize;
  private final int sectionPages;
  private final int pageSize;

  MemoryLayout(KernelBinary binary, KernelFacts facts) {
    topTable = facts.symbol("init_top_pgt").address();
    bannerAddress = facts.symbol("linux_banner").address();
    banner = ByteBuffer.allocate(BANNER_BYTES);
    banner.put(binary.image().read(bannerAddress, BANNER_BYTES)).flip();
    fiveLevels = facts.findSymbol("__pgtable_l5_enabled");
    directMap = facts.findSymbol("page_offset_base");
    cpuOffsets = facts.findSymbol("__per_cpu_offset");
    possibleCpus = facts.findSymbol("nr_cpu_ids");
    lastPage = facts.symbol("max_pfn").address();
    sections = facts.symbol("mem_section").address();
    CType.Struct section = facts.struct("mm/sparse.c", "mem_section");
    sectionSize = section.size();
    sectionPages = KernelFacts.member(section, "section_mem_map").offset();
    pageSize = (int) facts.struct("mm/slub.c", "page").size();
  }

  /** The kernel's view of a stopped guest. */
  View view(PhysicalMemory memory) throws IOException {
    AddressSpace flat = new AddressSpace(memory, topTable - KERNEL_MAP, 4);
    if (!flat.physical(bannerAddress - KERNEL_MAP, BANNER_BYTES).equals(banner)) {
      throw new UnreadableHeapException(
          "the kernel does not lie in the guest's memory where it was linked");
    }
    boolean five =
        fiveLevels.isPresent()
            && flat.physical(fiveLevels.get().address() - KERNEL_MAP, Integer.BYTES).getInt() != 0;
    return new View(five ? new AddressSpace(memory, topTable - KERNEL_MAP, 5) : flat);
  }

  /** The layout in one stopped guest. */
  final class View {
    private final AddressSpace space;
    private final long directMapStart;

    private View(AddressSpace space) throws IOException {
      this.space = space;
      directMapStart =
          directMap.isPresent() ? space.word(directMap.get().address()) : FIXED_DIRECT_MAP;
    }

    AddressSpace space() {
      return space;
    }

    /** One more than the highest page frame number. */
    long pageCount() throws IOException {
      return Math.min(space.word(lastPage), MAX_PAGES);
    }

    int structPageSize() {
      return pageSize;
    }

    long addressOf(long frame) {
      return directMapStart + frame * AddressSpace.PAGE;
    }

    long frameOf(long address) {
      return (address - directMapStart) / AddressSpace.PAGE;
    }

    /** The address of a frame's struct page, or 0 in a hole. */
    long structPage(long frame) throws IOException {
      long number = frame / SECTION_PAGES;
      long perRoot = AddressSpace.PAGE / sectionSize;
      long root = space.word(space.word(sections) + number / perRoot * Long.BYTES);
      long coded = root == 0 ? 0 : space.word(root + number % perRoot * sectionSize + sectionPages);
      return (coded & SECTION_HAS_PAGES) == 0 ? 0 : (coded & ~SECTION_FLAGS) + frame * pageSize;
    }

    ByteBuffer shadow(long address, int length) throws IOException {
      return space.bytes((address >>> 3) + SHADOW_OFFSET, Math.ceilDiv(length, GRANULE));
    }

    /** Each CPU's copy of a per-CPU variable. */
    LongList perCpu(long pointer) throws IOException {
      if (cpuOffsets.isEmpty()) {
        return LongList.of(pointer);
      }
      long cpus =
          possibleCpus.isEmpty() ? 1 : space.number(possibleCpus.get().address(), Integer.BYTES);
      LongList copies = new LongArrayList();
      for (long cpu = 0; cpu < Math.min(cpus, cpuOffsets.get().size() / Long.BYTES); cpu++) {
        copies.add(pointer + space.word(cpuOffsets.get().address() + cpu * Long.BYTES));
      }
      return copies;
    }
  }
}
