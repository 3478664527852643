package syzdiff.executor.guest;

/** Something that a guest's kernel may lack. The agent reports each by its name here. */
public enum Feature {
  COVERAGE,
  COMPARISONS,
  REMOTE_COVERAGE,
  FAULT_INJECTION,
  LEAK_CHECK,
  NETWORK_NAMESPACES,
  TUN,
  LOOP_DEVICES,
  CGROUPS,
  BINFMT_MISC,
  FUSE,
  BTF,
  USB_GADGETS,
  BLUETOOTH,
  WIFI,
  KVM
}
