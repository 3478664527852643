package syzdiff.describe.netlink;

import java.util.ArrayList;
import java.util.List;
import syzdiff.describe.kernel.Description;
import syzdiff.describe.kernel.Family;
import syzdiff.describe.kernel.PatchedKernel;
import syzdiff.prog.api.Internal;

/** Netlink: rtnetlink, links, traffic control, netfilter, IPsec and generic families. */
@Internal
public final class NetlinkFamily implements Family {
  /** The real kernel runs a few such programs a second, and the fuzzer must start soon. */
  private static final int MAX_SEEDS = 160;

  /** Creating and deleting a device takes as long as five other programs. */
  private static final int MAX_SEEDS_WITH_LINKS = 64;

  @Override
  public String name() {
    return "netlink";
  }

  @Override
  public Description describe(PatchedKernel kernel) {
    return describe(kernel, Change.of(kernel));
  }

  static Description describe(PatchedKernel kernel, Change change) {
    Registrations registrations = new Registrations(kernel);
    NetlinkFile file = new NetlinkFile(kernel, change);
    RelevantRegistrations relevant = new RelevantRegistrations(registrations, change);

    Links links = new Links(file, relevant);
    NfTables nfTables = new NfTables(file, registrations, relevant);
    CommandSeeds commands = new CommandSeeds(file, relevant, nfTables);
    List<SeedPlan> plans =
        new ArrayList<>(new TrafficControl(file, registrations, relevant).seeds());
    plans.addAll(links.seeds());
    plans.addAll(nfTables.seeds(commands.netfilterSetUp()));
    plans.addAll(commands.seeds(links, nfTables));
    if (plans.isEmpty()) {
      return Description.NONE;
    }
    String syzlang = file.text();
    int most = links.isEmpty() ? MAX_SEEDS : MAX_SEEDS_WITH_LINKS;
    return new Description(syzlang, SeedWriter.write(syzlang, plans, most), List.of());
  }
}
