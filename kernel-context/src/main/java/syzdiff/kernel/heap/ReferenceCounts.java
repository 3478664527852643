package syzdiff.kernel.heap;

import static syzdiff.kernel.heap.KernelFacts.findMember;

import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongList;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import syzdiff.patchfocus.binary.Symbol;
import syzdiff.patchfocus.dwarf.CType;

/**
 * Reads the reference counts of well-known structs. A reference that is leaked on a struct which
 * lives on anyway, such as a mount, adds no object. A struct that the kernel lacks is left out.
 */
final class ReferenceCounts {
  private static final String FORK = "kernel/fork.c";
  private static final String MOUNTS = "fs/namespace.c";
  private static final String NETWORK = "net/core/net_namespace.c";

  /** Finds every struct of one type. */
  private interface Finder {
    LongList find(AddressSpace space, Map<String, LongList> objectsByCache) throws IOException;
  }

  /**
   * @param perCpu the member is a pointer to per-CPU counts, which add up to the count
   * @param handle the offset of the part to which its users point
   */
  private record Type(
      Counted.References kind,
      long size,
      KernelFacts.Place count,
      boolean perCpu,
      int handle,
      Finder finder) {}

  private final List<Type> types = new ArrayList<>();

  ReferenceCounts(KernelFacts facts) {
    add(facts, FORK, "file", inCache("filp"), "f_count");
    add(facts, FORK, "task_struct", inCache("task_struct"), "usage");
    add(facts, FORK, "mm_struct", inCache("mm_struct"), "mm_users");
    add(facts, FORK, "pid", inCache("pid(_\\d+)?"), "count");
    add(facts, FORK, "cred", inCache("cred(_jar)?"), "usage");
    add(facts, FORK, "user_struct", inCache("uid_cache", facts, "root_user"), "__count");
    add(facts, FORK, "pid_namespace", inCache("pid_namespace"), "ns.count");
    add(facts, FORK, "user_namespace", inCache("user_namespace"), "ns.count");
    add(facts, FORK, "key", inCache("key_jar"), "usage");
    add(facts, MOUNTS, "dentry", inCache("dentry"), "d_lockref.count");
    add(facts, NETWORK, "net", inCache("net_namespace", facts, "init_net"), "ns.count");
    nested(facts, MOUNTS, "super_blocks", "super_block", "s_list", "s_inodes", "inode", "i_sb_list")
        .ifPresent(inodes -> add(facts, MOUNTS, "inode", inodes, "i_count"));
    nested(
            facts,
            NETWORK,
            "net_namespace_list",
            "net",
            "list",
            "dev_base_head",
            "net_device",
            "dev_list")
        .ifPresent(
            devices -> add(facts, NETWORK, "net_device", devices, "pcpu_refcnt", "dev_refcnt"));
    add(facts, MOUNTS, "mount", inCache("mnt_cache"), "mnt_pcp", "mnt_count");
  }

  private void add(KernelFacts facts, String file, String tag, Finder finder, String... members) {
    Optional<CType.Struct> struct = facts.findStruct(file, tag);
    for (String member : members) {
      Optional<KernelFacts.Place> count = struct.flatMap(found -> findMember(found, member));
      if (count.isPresent()) {
        boolean perCpu =
            struct.get().member(member).filter(m -> m.type() instanceof CType.Pointer).isPresent();
        // Most code knows a mount only by its struct vfsmount.
        int handle = findMember(struct.get(), "mnt.mnt_root").map(p -> p.offset()).orElse(0);
        types.add(
            new Type(
                new Counted.References(tag),
                struct.get().size(),
                count.get(),
                perCpu,
                handle,
                finder));
        return;
      }
    }
  }

  private static Finder inCache(String names) {
    Pattern pattern = Pattern.compile(names);
    return (space, objectsByCache) -> {
      LongList found = new LongArrayList();
      objectsByCache.forEach((cache, objects) -> {
        if (pattern.matcher(cache).matches()) {
          found.addAll(objects);
        }
      });
      return found;
    };
  }

  /** The same, and one struct that is a static variable. */
  private static Finder inCache(String names, KernelFacts facts, String variable) {
    Optional<Long> address = facts.findSymbol(variable).map(Symbol::address);
    Finder allocated = inCache(names);
    return (space, objectsByCache) -> {
      LongList found = allocated.find(space, objectsByCache);
      address.ifPresent(each -> found.add(each.longValue()));
      return found;
    };
  }

  /** The structs on a list in each of the structs on a global list. */
  private static Optional<Finder> nested(
      KernelFacts facts,
      String file,
      String head,
      String outer,
      String outerNode,
      String innerHead,
      String inner,
      String innerNode) {
    List<Integer> offsets =
        Stream.of(
                facts.findStruct(file, outer).flatMap(struct -> findMember(struct, outerNode)),
                facts.findStruct(file, outer).flatMap(struct -> findMember(struct, innerHead)),
                facts.findStruct(file, inner).flatMap(struct -> findMember(struct, innerNode)))
            .flatMap(Optional::stream)
            .map(KernelFacts.Place::offset)
            .toList();
    return facts
        .findSymbol(head)
        .filter(unused -> offsets.size() == 3)
        .map(list ->
            (space, objectsByCache) -> {
              LongList found = new LongArrayList();
              for (long holder : space.list(list.address(), offsets.get(0))) {
                found.addAll(space.list(holder + offsets.get(1), offsets.get(2)));
              }
              return found;
            });
  }

  List<Census.Counter> read(MemoryLayout.View view, Long2ObjectMap<Counted> blocks)
      throws IOException {
    Map<String, LongList> objectsByCache = new HashMap<>();
    for (Long2ObjectMap.Entry<Counted> block : blocks.long2ObjectEntrySet()) {
      if (block.getValue() instanceof Counted.SlabObjects objects) {
        objectsByCache
            .computeIfAbsent(objects.cache(), unused -> new LongArrayList())
            .add(block.getLongKey());
      }
    }
    List<Census.Counter> counters = new ArrayList<>();
    for (Type type : types) {
      for (long address : type.finder().find(view.space(), objectsByCache)) {
        // A struct that is about to be freed may have a negative count, as a mark.
        long value = Math.max(0, count(view, type, address + type.count().offset()));
        counters.add(
            new Census.Counter(type.kind(), address, type.size(), address + type.handle(), value));
      }
    }
    return counters;
  }

  private static long count(MemoryLayout.View view, Type type, long member) throws IOException {
    long value = view.space().number(member, type.count().size());
    if (!type.perCpu() || value == 0) {
      return value;
    }
    long sum = 0;
    for (long copy : view.perCpu(value)) {
      sum += view.space().number(copy, Integer.BYTES);
    }
    return sum;
  }
}
