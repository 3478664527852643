package syzdiff.patchfocus.flow;

import com.google.common.base.Suppliers;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.ImmutableSetMultimap;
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
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import syzdiff.fuzzer.aim.Aim;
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
   * behind the whole path of that later call, which through netlink is eight calls deep.
   */
  private static final int CREATOR_PENALTY = 90;

  /** A function in more tables, such as inet_sendmsg, is addressed by none of their numbers. */
  private static final int MAX_OWN_TABLES = 2;

  private static final String NOTIFIER_FIELD = "notifier_call";

  /** A function with more callers than this is a general service, and says little about the way. */
  private static final int MANY_CALLERS = 24;

  private static final int SERVICE_PENALTY = 20;

  /** The layers of one system call, such as __sys_sendmsg and ___sys_sendmsg, are one step. */
  private static final int WRAPPER_PENALTY = 1 - Aim.CALL_DISTANCE;

  private static final Pattern SYSTEM_CALL = Pattern.compile("_*+(?:do_|se_|k)?sys_(\\w++)");

  private final KernelBinary binary;
  private final SourceTree tree;
  private final Holders holders;

  /** The costliest part. A path to a system call that passes no table does without it. */
  private final Supplier<IndirectCalls> indirect;

  private final ListMultimap<Symbol, Link> calls = ArrayListMultimap.create();
  private final ListMultimap<Symbol, Link> references = ArrayListMultimap.create();
  private final SetMultimap<Symbol, Lifetime> earlyCalls = HashMultimap.create();
  private final Supplier<Set<Symbol>> indexers;
  private final Map<Symbol, SetMultimap<String, String>> registrars = new HashMap<>();
  private final Map<Symbol, List<Link>> known = new HashMap<>();

  public CallGraph(KernelBinary binary, SourceTree tree) {
    this.binary = binary;
    this.tree = tree;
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
    indirect =
        Suppliers.memoize(() -> new IndirectCalls(candidates, fieldNames, binary.debugInfo()));
    indexers = Suppliers.memoize(() -> indirect.get().untypedCallers());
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

  /**
   * The units whose source may put a function into a table or pass it on, each with the name to
   * look for: that of the function, or of a table that other units register. Empty for a function
   * that many kinds of object share.
   */
  @Internal
  public synchronized SetMultimap<String, String> registrars(Symbol function) {
    return registrars.computeIfAbsent(function, this::findRegistrars);
  }

  private SetMultimap<String, String> findRegistrars(Symbol function) {
    List<Symbol> tables =
        holders.slotsOf(function).stream().map(Holders.Slot::table).distinct().toList();
    ImmutableSetMultimap.Builder<String, String> found = ImmutableSetMultimap.builder();
    if (tables.size() <= MAX_OWN_TABLES) {
      Stream.concat(Stream.of(function), tables.stream().filter(table -> table.file().isEmpty()))
          .forEach(held ->
              holders.unitsHolding(held, binary.debugInfo()).stream()
                  .filter(path -> tree.text(path).contains(held.sourceName()))
                  .forEach(path -> found.put(path, held.sourceName())));
    }
    return found.build();
  }

  /** The build makes an entry for every call in the source, also for those that x86-64 lacks. */
  synchronized boolean isSystemCall(Symbol entry) {
    boolean hasTable =
        Stream.of("sys_call_table", "x64_sys_call")
            .anyMatch(name -> binary.symbols().named(name).isPresent());
    return !hasTable || holders.isHeld(entry) || calls.containsKey(entry);
  }

  synchronized List<Link> linksTo(Symbol function) {
    return known.computeIfAbsent(function, this::findLinks);
  }

  private List<Link> findLinks(Symbol function) {
    List<Link> links = new ArrayList<>(calls.get(function));
    if (links.stream().map(Link::caller).distinct().count() > MANY_CALLERS) {
      links.replaceAll(link -> link.withPenalty(SERVICE_PENALTY));
    }
    links.replaceAll(
        link -> wraps(link.caller(), function) ? link.withPenalty(WRAPPER_PENALTY) : link);
    if (!holders.isHeld(function)) {
      return links;
    }
    references.get(function).forEach(link -> links.add(link.withPenalty(CALLBACK_PENALTY)));
    Set<String> names = holders.fieldsOf(function);
    List<Holders.Slot> slots = holders.slotsOf(function);
    List<Link> dispatches = names.contains(NOTIFIER_FIELD) ? notifications(slots) : List.of();
    if (dispatches.isEmpty()) {
      Set<Integer> offsets =
          slots.stream().map(Holders.Slot::offset).collect(Collectors.toCollection(TreeSet::new));
      dispatches =
          indirect
              .get()
              .through(
                  function,
                  new IndirectCalls.Keeping(names, offsets, references.containsKey(function)));
    }
    links.addAll(dispatches);
    for (Holders.Slot slot : slots) {
      for (Link user : references.get(slot.table())) {
        // Code that names a plain array of functions and calls through a pointer dispatches on it.
        boolean indexes = names.isEmpty() && indexers.get().contains(user.caller());
        links.add(user.withPenalty(indexes ? CALLBACK_PENALTY : CREATOR_PENALTY));
      }
    }
    return links;
  }

  /**
   * Every notifier has one type and is called from one place. The chain that it was registered on
   * tells whose events it gets.
   */
  private List<Link> notifications(List<Holders.Slot> slots) {
    return slots.stream()
        .flatMap(slot -> holders.registrarsOf(slot.table()))
        .distinct()
        .flatMap(registrar -> binary.flow(registrar).sites().stream())
        .flatMap(site ->
            site instanceof Site.Reference chain && !chain.symbol().function()
                ? references.get(chain.symbol()).stream()
                : Stream.empty())
        .distinct()
        .filter(this::notifies)
        .toList();
  }

  /** Whether the call after a reference runs a chain of notifiers. */
  private boolean notifies(Link reference) {
    return binary.flow(reference.caller()).sites().stream()
        .dropWhile(site -> site.address() != reference.address())
        .flatMap(site ->
            site instanceof Site.Call call
                ? binary.functionAt(call.callee()).stream()
                : Stream.empty())
        .findFirst()
        .filter(callee -> callee.contains(NOTIFIER_FIELD + "_chain"))
        .isPresent();
  }

  private static boolean wraps(Symbol caller, Symbol callee) {
    Matcher inner = SYSTEM_CALL.matcher(callee.sourceName());
    return inner.matches() && caller.sourceName().endsWith("sys_" + inner.group(1));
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
        }
        case Site.Reference reference -> references.put(reference.symbol(), link);
        case Site.Comparison ignored -> {}
      }
    }
  }
}
