package syzdiff.kernel.vm.ssh;

import syzdiff.kernel.config.VmConfig;
import syzdiff.kernel.vm.Backend;
import syzdiff.kernel.vm.Vm;

/** Machines that already run the kernel. */
public final class IsolatedBackend implements Backend {
  private final VmConfig.Isolated config;

  public IsolatedBackend(VmConfig.Isolated config) {
    this.config = config;
  }

  @Override
  public Vm create(int index) {
    return new IsolatedVm(
        config, new Ssh(config.targets().get(index), config.login(), config.systemSshConfig()));
  }
}
