package syzdiff.describe.netlink;

import java.util.regex.Pattern;

/**
 * One described command.
 *
 * @param group the family or subsystem whose objects it works on
 * @param noun its constant without the verb, which the commands for one sort of object share
 * @param aimed whether its handler leads to the change
 */
record NetlinkCommand(
    PlannedCall call,
    Protocol protocol,
    String group,
    Verb verb,
    String noun,
    boolean aimed,
    int family) {
  enum Protocol {
    ROUTE,
    NETFILTER,
    GENERIC,
    XFRM
  }

  enum Verb {
    CREATE("NEW|ADD|CREATE|CONFIG"),
    DELETE("DELETE|DEL|REMOVE|DESTROY|FLUSH"),
    GET("GET|DUMP|LIST"),
    OTHER("SET|UPD");

    @SuppressWarnings("ImmutableEnumChecker")
    private final Pattern words;

    Verb(String words) {
      // ADDR is no verb.
      this.words = Pattern.compile("(?<=_)(" + words + ")(?<!ADD(?=R))");
    }

    static Verb of(String constant) {
      for (Verb verb : values()) {
        if (verb.words.matcher(constant).find()) {
          return verb;
        }
      }
      return OTHER;
    }

    String nounOf(String constant) {

      return words.matcher(constant).replaceFirst("");
    }
  }
}
