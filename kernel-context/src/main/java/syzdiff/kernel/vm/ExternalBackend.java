package syzdiff.kernel.vm;

import java.nio.file.Path;
import java.util.List;

/**
 * VMs that somebody else runs.
 *
 * @param consoles the file that each VM's console is written to; empty if none is read
 */
public record ExternalBackend(List<Path> consoles) implements Backend {
  @Override
  public Vm create(int index) {
    return new ExternalVm(consoles.stream().skip(index).findFirst());
  }

  /** A runner must be told which console is its VM's, and it cannot know the kernel's name. */
  @Override
  public String nameOf(String kernel, int index) {
    return vmName(index);
  }

  /** The name under which a VM's runner joins. */
  public static String vmName(int index) {
    return "vm-" + index;
  }
}
