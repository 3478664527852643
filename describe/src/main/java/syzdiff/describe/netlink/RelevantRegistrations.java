package syzdiff.describe.netlink;

import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import syzdiff.describe.netlink.Registration.OpsTable;
import syzdiff.describe.netlink.Registration.RouteHandler;
import syzdiff.describe.netlink.Registration.Tag;

/** Chooses the registrations that a change concerns. */
final class RelevantRegistrations {
  /** Their files belong to many interfaces. Any other directory serves one. */
  private static final Pattern MIXED_DIRECTORY =
      Pattern.compile(
          "(net(/core|/ipv[46]|/sched|/netlink|(/\\w+)?/netfilter)?|drivers/net|include/.*)");

  /** Code that no handler calls, and the files that configure it. $1 is the part in brackets. */
  private static final List<Map.Entry<String, String>> CONFIGURED_BY =
      List.of(
          Map.entry("net/netfilter/nfnetlink_(\\w+)\\.c", "net/netfilter/nft_$1.c"),
          Map.entry("net/netfilter/nft_(\\w+)\\.c", "net/netfilter/nfnetlink_$1.c"),
          Map.entry(".*/nf_(conntrack|defrag).*", "net/netfilter/(nft_ct|nf_conntrack_netlink).c"),
          Map.entry(".*/nf_nat.*", "net/netfilter/nft_(nat|masq|redir).c"),
          Map.entry(".*/nf_(reject|log|dup|socket|tproxy|queue).*", "net/netfilter/nft_$1\\\\w*.c"),
          Map.entry("net/ipv[46]/(xfrm|esp|ah|ipcomp).*", "net/xfrm/xfrm_user.c"),
          Map.entry(".*/fib6?_rules\\.c", "net/core/fib_rules.c"),
          Map.entry("net/ipv4/(fib_|route).*", "net/ipv4/fib_frontend.c"),
          Map.entry("net/ipv6/ip6_fib\\.c", "net/ipv6/route.c"),
          Map.entry("net/ipv4/(ip_tunnel|gre_).*", "net/ipv4/(ipip|ip_gre).c"));

  /** How many other files' registrations may count because they call the changed code. */
  private static final int MAX_CALLING_FILES = 3;

  private final Registrations registrations;
  private final Change change;
  private final List<Registration> chosen;

  RelevantRegistrations(Registrations registrations, Change change) {
    this.registrations = registrations;
    this.change = change;
    Set<Registration> found = new LinkedHashSet<>();
    boolean unexplained = false;
    for (String path : change.files()) {
      List<Registration> near = near(path);
      unexplained |= near.isEmpty() && path.endsWith(".c") && Change.isNetworking(path);
      found.addAll(near);
    }
    if (unexplained) {
      change.callers().stream()
          .flatMap(caller -> registrations.pathOf(caller).stream())
          .distinct()
          .map(path -> registrations.in(path).stream().filter(this::leadsToChange).toList())
          .filter(leading -> !leading.isEmpty())
          .limit(MAX_CALLING_FILES)
          .forEach(found::addAll);
    }
    chosen =
        found.stream()
            .sorted(
                Comparator.comparing((Registration each) -> !change.files().contains(each.path()))
                    .thenComparingInt(each -> change.rank(each.handlers())))
            .toList();
  }

  /** Those of a changed file, and of the files that belong with it. */
  private List<Registration> near(String path) {
    String directory = path.substring(0, Math.max(0, path.lastIndexOf('/')));
    String siblings = Pattern.quote(directory) + "/[^/]+";
    Set<String> paths = new LinkedHashSet<>(List.of(path));
    if (Change.isNetworking(path) && !MIXED_DIRECTORY.matcher(directory).matches()) {
      paths.addAll(registrations.paths(siblings));
    }
    for (Map.Entry<String, String> pair : CONFIGURED_BY) {
      if (path.matches(pair.getKey())) {
        paths.addAll(registrations.paths(path.replaceFirst(pair.getKey(), pair.getValue())));
      }
    }
    // A generic family may be anywhere, and one made from a specification has a file of its own.
    Stream<OpsTable> families =
        registrations.tables(Tag.GENERIC, siblings).stream().filter(this::leadsToChange);
    return Stream.concat(paths.stream().flatMap(each -> registrations.in(each).stream()), families)
        .toList();
  }

  Change change() {
    return change;
  }

  boolean leadsToChange(Registration registration) {
    return change.isReachedFrom(registration.handlers());
  }

  boolean touches(String pathPattern) {
    return change.files().stream().anyMatch(path -> path.matches(pathPattern));
  }

  /** The most relevant first. */
  List<OpsTable> tables(Tag tag) {
    return Registrations.tables(chosen, tag);
  }

  List<RouteHandler> routeHandlers() {
    return chosen.stream()
        .filter(RouteHandler.class::isInstance)
        .map(RouteHandler.class::cast)
        .toList();
  }
}
