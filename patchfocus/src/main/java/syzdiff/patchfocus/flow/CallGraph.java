package syzdiff.patchfocus.flow;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.SetMultimap;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import syzdiff.patchfocus.binary.ControlFlow;
import syzdiff.patchfocus.binary.KernelBinary;
import syzdiff.patchfocus.binary.Site;
import syzdiff.patchfocus.binary.Symbol;
import syzdiff.patchfocus.source.SourceTree;
import syzdiff.prog.api.Internal;

/** Who leads to each function, among the code that is still there after boot. Thread-safe. */
public final class CallGraph {
  /** Code that passes a function on, as to a timer, usually has it called soon. */
  private static final int CALLBACK_PENALTY = 10;

  /**
   * Code that installs an operation table makes the object that a later call needs. It must rank
   * behind the whole path of that later call, which is seldom more than four calls deep.
   */
  private static final int CREATOR_PENALTY = 50;

  /** A function with more callers than this is a general service, and says little about the way. */
  private static final int MANY_CALLERS = 24;

  private static final int SERVICE_PENALTY = 20;

  private final KernelBinary binary;
  private final Holders holders;
  private final IndirectCalls indirect;
  private final ListMultimap<Symbol, Link> calls = ArrayListMultimap.create();
  private final ListMultimap<Symbol, Link> references = ArrayListMultimap.create();
  private final SetMultimap<Symbol, Lifetime> earlyCalls = HashMultimap.create();
  private final Set<Symbol> dispatchers = new HashSet<>();
  private final Map<Symbol, List<Link>> known = new HashMap<>();

  public CallGraph(KernelBinary binary, SourceTree tree) {
    this.binary = binary;
    FieldNames fieldNames = new FieldNames(binary.debugInfo(), tree);
    holders = new Holders(binary, fieldNames);
    List<IndirectCalls.Candidate> candidates = new ArrayList<>();
    for (Symbol function : binary.symbols().functions()) {
      // KASAN's constructors mention every variable of their file.
      if (!function.name().startsWith("_sub_")) {
        ControlFlow flow = binary.scan(function);
        holders.addMentions(flow);
        if (binary.isBootOnly(function.address())) {
          addBootCalls(flow);
        } else {
          addSites(flow, candidates);
        }
      }
    }
    indirect = new IndirectCalls(candidates, fieldNames);
    addInitcalls();
  }

  /** A function without {@code __init} or {@code __exit} is still bound by its only callers. */
  @Internal
  public synchronized Lifetime lifetime(Symbol function) {
    Lifetime own = Lifetime.of(binary, function);
    if (own != Lifetime.RUNTIME) {
      return own;
    }
    Set<Lifetime> roots = EnumSet.noneOf(Lifetime.class);
    Set<Symbol> seen = new HashSet<>(Set.of(function));
    for (Deque<Symbol> pending = new ArrayDeque<>(seen); !pending.isEmpty(); ) {
      Symbol next = pending.pop();
      if (holders.isHeld(next) || (!calls.containsKey(next) && !earlyCalls.containsKey(next))) {
        return Lifetime.RUNTIME;
      }
      roots.addAll(earlyCalls.get(next));
      calls.get(next).stream().map(Link::caller).filter(seen::add).forEach(pending::push);
    }
    return Collections.min(roots.isEmpty() ? Set.of(Lifetime.RUNTIME) : roots);
  }

  private void addBootCalls(ControlFlow flow) {
    for (Site site : flow.sites()) {
      if (site instanceof Site.Call call) {
        addEarlyCall(call.callee(), Lifetime.of(binary, flow.function()));
      }
    }
  }

  /** The table of initcalls holds self-relative addresses. */
  private void addInitcalls() {
    long start = binary.symbols().named("__initcall_start").map(Symbol::address).orElse(0L);
    long end = binary.symbols().named("__initcall_end").map(Symbol::address).orElse(start);
    ByteBuffer entries = binary.image().read(start, end - start);
    for (int at = 0; at + 4 <= entries.limit(); at += 4) {
      addEarlyCall(start + at + entries.getInt(at), Lifetime.BOOT);
    }
  }

  private void addEarlyCall(long address, Lifetime caller) {
    Symbol callee = binary.symbols().functionAt(address);
    if (callee != null) {
      earlyCalls.put(callee, caller);
    }
  }

  /** The instructions that use a variable's address, or that of a table which points to it. */
  public synchronized long[] users(Symbol variable) {
    List<Link> links = new ArrayList<>(references.get(variable));
    if (links.isEmpty()) {
      holders.slotsOf(variable).forEach(slot -> links.addAll(references.get(slot.table())));
    }
    return links.stream().mapToLong(Link::address).toArray();
  }

  synchronized List<Link> linksTo(Symbol function) {
    return known.computeIfAbsent(function, this::findLinks);
  }

  private List<Link> findLinks(Symbol function) {
    List<Link> links = new ArrayList<>(calls.get(function));
    if (links.stream().map(Link::caller).distinct().count() > MANY_CALLERS) {
      links.replaceAll(link -> link.withPenalty(SERVICE_PENALTY));
    }
    references.get(function).forEach(link -> links.add(link.withPenalty(CALLBACK_PENALTY)));
    Set<String> names = holders.fieldsOf(function);
    Set<Integer> offsets = new TreeSet<>();
    for (Holders.Slot slot : holders.slotsOf(function)) {
      offsets.add(slot.offset());
      for (Link user : references.get(slot.table())) {
        // Code that names a plain array of functions and calls through a pointer dispatches on it.
        boolean dispatches = names.isEmpty() && dispatchers.contains(user.caller());
        links.add(user.withPenalty(dispatches ? CALLBACK_PENALTY : CREATOR_PENALTY));
      }
    }
    links.addAll(indirect.through(function, names, offsets));
    return links;
  }

  private void addSites(ControlFlow flow, List<IndirectCalls.Candidate> candidates) {
    int[] depths = flow.depths();
    for (Site site : flow.sites()) {
      int depth = depths[flow.blockAt(site.address())];
      Link link =
          new Link(flow.function(), site.address(), depth == ControlFlow.FAR ? 0 : depth, 0);
      switch (site) {
        case Site.Call call -> {
          Symbol callee = binary.symbols().functionAt(call.callee());
          if (callee != null) {
            calls.put(callee, link);
          }
        }
        case Site.IndirectCall call -> {
          candidates.add(new IndirectCalls.Candidate(call, link));
          dispatchers.add(flow.function());
        }
        case Site.Reference reference -> references.put(reference.symbol(), link);
        case Site.Comparison ignored -> {}
      }
    }
  }
}
