package syzdiff.cluster.worker;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;

/** How many reviews a machine can run at once. */
public final class Slots {
  /** A review has two VMs, with two vCPUs each where the host has four cores. */
  private static final int CORES = 4;

  /** Two guests of up to 2 GiB each, and the JVM. */
  private static final long BYTES = 6L << 30;

  private Slots() {}

  /** The JVM's figures, which heed the limits of a container or a systemd unit. */
  public static int ofThisMachine() {
    return of(
        Runtime.getRuntime().availableProcessors(),
        ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize());
  }

  static int of(int cores, long bytes) {
    return (int) Math.max(1, Math.min(cores / CORES, bytes / BYTES));
  }
}
