package syzdiff.repro.output;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ImmutableMap;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import syzdiff.prog.encoding.BundledText;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.NumberArg;

/** The kernel's output structures that structures.txt lists. Descriptions give most as bytes. */
final class Structures {
  private static final Structures KNOWN = new Structures();

  /** In place of a parameter: the whole call is volatile, or a use needs no selector. */
  private static final int NONE = -1;

  /** An rtnetlink message. Its attributes are numbered from 1. */
  record RouteMessage(String name, List<Member> header, List<Member> attributes) {}

  /** What one parameter points to, if the {@code selector} parameter has such a value. */
  private record Use(int parameter, int selector, List<Integer> values, List<Member> members) {
    boolean fits(Call call) {
      return selector == NONE
          || (selector < call.args().size()
              && call.args().get(selector) instanceof NumberArg number
              && values.contains((int) number.value()));
    }
  }

  private final ImmutableListMultimap<String, Use> uses;
  private final ImmutableMap<Integer, RouteMessage> routeMessages;

  private Structures() {
    var byCall = ImmutableListMultimap.<String, Use>builder();
    var messages = ImmutableMap.<Integer, RouteMessage>builder();
    for (String entry : Splitter.on(';').trimResults().omitEmptyStrings().split(text())) {
      List<List<String>> parts =
          Splitter.on('|').splitToStream(entry).map(Structures::words).toList();
      List<String> head = parts.getFirst();
      List<String> rest = head.subList(1, head.size());
      switch (head.getFirst()) {
        case "volatile" -> rest.forEach(use -> addUse(use, List.of(), byCall));
        case "struct" -> rest.forEach(use -> addUse(use, members(parts.get(1)), byCall));
        case "route" ->
            messages.put(
                Integer.parseInt(rest.get(1)),
                new RouteMessage(rest.getFirst(), members(parts.get(1)), members(parts.get(2))));
        default -> throw new IllegalStateException("structures.txt has an unknown entry: " + head);
      }
    }
    uses = byCall.build();
    routeMessages = messages.buildOrThrow();
  }

  /** Whether all that the call returns is a time, a counter or a fact of the machine. */
  static boolean isVolatile(Call call) {
    return at(call, NONE).isPresent();
  }

  static Optional<List<Member>> at(Call call, int parameter) {
    return KNOWN.uses.get(call.syscall().callName()).stream()
        .filter(use -> use.parameter() == parameter && use.fits(call))
        .map(Use::members)
        .findFirst();
  }

  static Optional<RouteMessage> routeMessage(int type) {
    return Optional.ofNullable(KNOWN.routeMessages.get(type));
  }

  private static void addUse(
      String word, List<Member> members, ImmutableListMultimap.Builder<String, Use> uses) {
    String[] parts = word.split("[/=]");
    String[] call = parts[0].split(":");
    int parameter = call.length > 1 ? Integer.parseInt(call[1]) : NONE;
    uses.put(
        call[0],
        parts.length == 1
            ? new Use(parameter, NONE, List.of(), members)
            : new Use(
                parameter,
                Integer.parseInt(parts[1]),
                Splitter.on(',').splitToStream(parts[2]).map(Integer::decode).toList(),
                members));
  }

  private static List<Member> members(List<String> words) {
    return words.stream().map(Member::parse).toList();
  }

  private static List<String> words(String text) {
    return Splitter.on(' ').omitEmptyStrings().splitToList(text);
  }

  private static String text() {
    return BundledText.of(Structures.class, "structures.txt")
        .lines()
        .filter(line -> !line.startsWith("#"))
        .collect(Collectors.joining(" "));
  }
}
