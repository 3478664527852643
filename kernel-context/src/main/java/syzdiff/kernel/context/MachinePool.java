package syzdiff.kernel.context;

/** Lends out VMs. */
@FunctionalInterface
public interface MachinePool {
  /** Takes a VM from fuzzing, waiting while as many as may be lent are in use. */
  Machine reserve() throws InterruptedException;
}
