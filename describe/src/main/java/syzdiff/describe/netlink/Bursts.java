package syzdiff.describe.netlink;

import java.util.List;

/** The traffic that seeds put through what they have set up. */
final class Bursts {
  static final int TAP = 200;
  static final int PLAIN_DEVICE = 301;
  static final int TESTED_DEVICE = 302;

  private static final int TCP = 6;
  private static final PlannedCall ANY = PlannedCall.of(PlannedCall.TRAFFIC);

  /** Enough to exceed a slow rate's burst, so that a queue builds up. */
  private static final PlannedCall BACKLOG = ANY.with("count", 10).with("length", 1000);

  private static final PlannedCall RAW = ANY.with("way", 1).with("count", 6).with("flows", 3);
  private static final List<PlannedCall> LEAVING =
      List.of(
          BACKLOG,
          RAW.with("length", 1000).with("tos", 2),
          BACKLOG.with("version", 6),
          RAW.with("protocol", TCP).with("mark", 1),
          ANY.with("count", 3).with("length", 3000));

  /** A TCP connection that is established, and sends more than a segment at a time. */
  private static final PlannedCall STREAM =
      ANY.with("protocol", TCP).with("echo", 2).with("count", 2).with("length", 3000);

  private static final PlannedCall FRAMES = ANY.with("way", 3).with("count", 2);

  /** What only a packet socket can send: packets that end in a header, or have none to read. */
  private static final List<PlannedCall> MALFORMED =
      List.of(
          FRAMES.with("protocol", TCP).with("length", 9000),
          FRAMES.with("cut", 1),
          FRAMES.with("protocol", TCP).with("cut", 22),
          FRAMES.with("version", 6).with("length", 60).with("cut", 20).with("vlan", 1),
          FRAMES.with("length", 9000),
          FRAMES.with("protocol", TCP).with("version", 6).with("length", 100).with("cut", 44),
          FRAMES.with("protocol", TCP).with("version", 6).with("length", 9000));

  private static final PlannedCall IN = ANY.with("way", 2).with("count", 2);
  private static final List<PlannedCall> ARRIVING =
      List.of(
          IN.with("protocol", TCP),
          IN.with("protocol", TCP).with("length", 60).with("fragment", 0x4000),
          IN.with("length", 100),
          IN.with("protocol", TCP).with("version", 6).with("length", 60),
          IN.with("protocol", TCP),
          IN.with("protocol", 1).with("kind", 8).with("length", 60),
          IN.with("protocol", 2).with("kind", 0x16).with("destination", 2).with("ttl", 1));

  private Bursts() {}

  static PlannedCall backlog(int device) {
    return BACKLOG.with("device", device);
  }

  static PlannedCall leaving(int device, int variant) {
    return SeedPlan.cycle(LEAVING, variant).with("device", device);
  }

  static PlannedCall toGroup(int device) {
    return ANY.with("device", device).with("destination", 2);
  }

  static PlannedCall malformed(int device, int variant) {
    return SeedPlan.cycle(MALFORMED, variant).with("device", device);
  }

  static PlannedCall arrivingCut(int variant) {
    return arriving(variant).with("cut", SeedPlan.cycle(List.of(22, 1, 10, 44), variant));
  }

  static PlannedCall routedStream(boolean ipv6) {
    return STREAM.with("device", 0).with("destination", 1).with("version", ipv6 ? 6 : 4);
  }

  /** What leaves comes back, which takes it through a tunnel's or a cipher's other half. */
  static PlannedCall echoed(int device, int variant) {
    return leaving(device, variant).with("count", 3).with("echo", 1);
  }

  /** To the network that routes and rules are for. */
  static PlannedCall routed(int variant, boolean ipv6) {
    return leaving(0, variant)
        .with("count", 2)
        .with("destination", 1)
        .with("version", ipv6 ? 6 : 4);
  }

  static PlannedCall arriving(int variant) {
    return SeedPlan.cycle(ARRIVING, variant);
  }
}
