package syzdiff.kernel.context;

import java.util.Map;

/** Settings of the guest's kernel that a trial changes, by path. A restore undoes them. */
final class Tunables {
  /** Nobody reads the report of such a crash, and the serial port is slow. */
  static final Map<String, String> OUTLIVE_CRASHES =
      Map.of(
          "/proc/sys/kernel/panic_on_warn", "0",
          "/proc/sys/kernel/panic_on_oops", "0",
          "/proc/sys/kernel/printk", "1");

  /** Hangs and stalls are reported after about 6 s. A soft lockup takes twice its threshold. */
  static final Map<String, String> HURRY_HANGS =
      Map.of(
          "/proc/sys/kernel/hung_task_timeout_secs", "5",
          "/proc/sys/kernel/hung_task_check_interval_secs", "1",
          "/proc/sys/kernel/watchdog_thresh", "3",
          "/sys/module/rcupdate/parameters/rcu_cpu_stall_timeout", "6");

  /** Runs every shrinker. One of them frees what kfree_rcu() would keep for five seconds. */
  static final Map<String, String> SHRINK_CACHES = Map.of("/proc/sys/vm/drop_caches", "3");

  /** The kernel would report a device that is still in use after 10 s, and end the count. */
  static final Map<String, String> WAIT_FOR_DEVICES =
      Map.of("/proc/sys/net/core/netdev_unregister_timeout_secs", "3600");

  private Tunables() {}
}
