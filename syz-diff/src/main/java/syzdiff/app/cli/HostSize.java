package syzdiff.app.cli;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import syzdiff.app.review.VmCounts;

/** The cores and memory that this process may use, and the VMs that fill them. */
record HostSize(int cores, long memoryBytes) {
  /** Two VMs with two vCPUs each need four cores. */
  private static final int CORES_FOR_TWO_VCPUS = 4;

  /** A guest of up to 1 GiB, with QEMU's translated code and its saved state. */
  private static final long BYTES_PER_VM = 3L << 29;

  /** For syz-diff itself and the rest of the host. */
  private static final long SPARE_BYTES = 2L << 30;

  /** Both figures heed a container's limits. */
  static HostSize here() {
    return new HostSize(
        Runtime.getRuntime().availableProcessors(),
        ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize());
  }

  int cpusPerVm() {
    return cores >= CORES_FOR_TWO_VCPUS ? 2 : 1;
  }

  /** Base runs only a sample of the programs, so a quarter of the VMs is enough for it. */
  VmCounts vms(int cpusPerVm) {
    long byMemory = (memoryBytes - SPARE_BYTES) / BYTES_PER_VM;
    if (cores < 2 || byMemory < 3) {
      return new VmCounts(1, 1);
    }
    // Base is often idle, so it shares a core even on the smallest host.
    int all = (int) Math.max(3, Math.min(cores / cpusPerVm, byMemory));
    int base = Math.max(1, all / 4);
    return new VmCounts(base, all - base);
  }
}
