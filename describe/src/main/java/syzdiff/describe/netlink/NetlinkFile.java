package syzdiff.describe.netlink;

import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import syzdiff.describe.c.CUnit;
import syzdiff.describe.kernel.PatchedKernel;
import syzdiff.describe.netlink.message.HandlerReading;
import syzdiff.describe.netlink.message.MessageTypes;
import syzdiff.patchfocus.dwarf.UnitTypes;
import syzdiff.prog.encoding.BundledText;

/** The file of descriptions that is being written. */
final class NetlinkFile {
  /** How many forms a message gets, if it concerns the change and if it only supports others. */
  static final int MANY_FORMS = 8;

  static final int FEW_FORMS = 2;

  private final PatchedKernel kernel;
  private final Change change;
  private final MessageTypes types = new MessageTypes(resource("roles.txt"));
  private final Set<String> envelopes = new LinkedHashSet<>(Set.of("common.txt"));
  private final Set<String> names = new HashSet<>();
  private final StringBuilder calls = new StringBuilder();
  private final StringBuilder declarations = new StringBuilder();

  NetlinkFile(PatchedKernel kernel, Change change) {
    this.kernel = kernel;
    this.change = change;
  }

  /** The text of a file of the kernel. */
  String source(String path) {
    return kernel.source().text(path);
  }

  CUnit unit(UnitTypes types) {
    return kernel.units().of(types);
  }

  boolean hasSymbol(String name) {
    return kernel.binary().symbols().named(name).isPresent();
  }

  boolean isChangeIn(String directory) {
    return change.files().stream().anyMatch(path -> path.startsWith(directory));
  }

  HandlerReading reading() {
    return new HandlerReading(kernel, change.functions());
  }

  /** Declares the type of what a reading has found. */
  String type(String name, HandlerReading reading, int family, boolean concernsChange) {
    return types.declare(word(name), reading, family, concernsChange ? MANY_FORMS : FEW_FORMS);
  }

  /** Adds a resource file of hand-written descriptions, and tells if it is new. */
  boolean include(String envelope) {
    return envelopes.add(envelope);
  }

  void declare(String line) {
    declarations.append('\n').append(line).append('\n');
  }

  String union(String name, Map<String, String> options) {
    declarations.append('\n').append(MessageTypes.members("[", options, "] [varlen]").apply(name));
    return name;
  }

  /** Adds a call that sends messages. {@code socket} ends the name of a resource. */
  PlannedCall send(String name, String socket, String messages) {
    return add("syz_netlink_send", name, socket, messages, ")");
  }

  /** Adds a call that sends messages and then traffic. */
  PlannedCall use(String name, String socket, String messages) {
    String bursts = ", bursts ptr[in, array[inl_burst, 1:%d]], count len[bursts]) (timeout[40])";
    return add(PlannedCall.USE, name, socket, messages, bursts.formatted(PlannedCall.MAX_BURSTS));
  }

  private PlannedCall add(String call, String wanted, String socket, String messages, String rest) {
    String name = word(wanted);
    for (int i = 2; !names.add(name); i++) {
      name = word(wanted) + "_" + i;
    }
    call(
        "%s$inl_%s(fd inl_sock_%s, messages ptr[in, %s], size bytesize[messages]%s"
            .formatted(call, name, socket, messages, rest));
    return PlannedCall.of(call + "$inl_" + name);
  }

  void call(String line) {
    calls.append(line).append('\n');
  }

  String text() {
    return "# Netlink calls, inferred from the patched kernel.\n\n"
        + calls
        + declarations
        + types.text()
        + "\n"
        + envelopes.stream().map(NetlinkFile::resource).collect(Collectors.joining());
  }

  /** A name from the kernel as a part of one in syzlang. */
  static String word(String name) {
    return name.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", "_");
  }

  private static String resource(String name) {
    return BundledText.of(NetlinkFile.class, name);
  }
}
