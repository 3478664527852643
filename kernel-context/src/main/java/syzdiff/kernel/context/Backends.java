package syzdiff.kernel.context;

import java.io.IOException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.kernel.config.KernelConfig;
import syzdiff.kernel.config.VmConfig;
import syzdiff.kernel.rpc.RpcServer;
import syzdiff.kernel.vm.Backend;
import syzdiff.kernel.vm.ExternalBackend;
import syzdiff.kernel.vm.qemu.QemuBackend;
import syzdiff.kernel.vm.ssh.IsolatedBackend;

/** Picks the back end that a config's {@code type} names. */
final class Backends {
  private static final Logger log = LoggerFactory.getLogger(Backends.class);

  private Backends() {}

  static Backend open(String name, KernelConfig config, ContextOptions options, RpcServer rpc)
      throws IOException, InterruptedException {
    return switch (config.vm()) {
      case VmConfig.Qemu qemu ->
          QemuBackend.open(name, config, qemu, options.cacheDirectory(), options.cold());
      case VmConfig.Isolated isolated -> new IsolatedBackend(isolated);
      case VmConfig.External external -> {
        log.info("{}: waiting for `syz-diff runner -connect {}`", name, rpc.listen(external));
        yield new ExternalBackend(external.consoles());
      }
    };
  }
}
