package syzdiff.describe.netlink.message;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/** The table of roles, whose file explains its format. */
final class Roles {
  /** The name under which the table lists the indices of devices. */
  static final String DEVICE = "device";

  private record Row(Pattern names, List<String> words) {}

  private final List<Row> rows = new ArrayList<>();
  private final Map<String, List<String>> found = new HashMap<>();

  Roles(String table) {
    for (String line : table.lines().filter(l -> !l.isBlank() && !l.startsWith("#")).toList()) {
      List<String> words = List.of(line.split("\\s+"));
      rows.add(new Row(Pattern.compile(words.getFirst()), words.subList(1, words.size())));
    }
  }

  /** {@code family} is the address family that the message is for. */
  Role of(String name, int family) {
    Role.Presence presence = Role.Presence.FREE;
    String type = "";
    List<Long> values = new ArrayList<>();
    boolean exclusive = false;
    for (String word : found.computeIfAbsent(name, this::words)) {
      switch (word) {
        case "always", "usually", "never" ->
            presence = Role.Presence.valueOf(word.toUpperCase(Locale.ROOT));
        case "only" -> exclusive = true;
        case "family" -> values.add((long) family);
        default -> {
          if (Character.isDigit(word.charAt(0))) {
            values.add(Long.decode(word));
          } else {
            type = word.replace("@", family == MessageTypes.AF_INET6 ? "6" : "4");
          }
        }
      }
    }
    return new Role(presence, type, values, exclusive);
  }

  private List<String> words(String name) {
    return rows.stream()
        .filter(row -> row.names().matcher(name).matches())
        .findFirst()
        .map(Row::words)
        .orElse(List.of());
  }
}
