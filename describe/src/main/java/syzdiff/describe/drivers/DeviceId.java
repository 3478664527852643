package syzdiff.describe.drivers;

import syzdiff.prog.api.Internal;

/** What a device must say of itself to match one row of a driver's id table. */
@Internal
public sealed interface DeviceId {
  /** For people, such as "a fake USB device 1d3f:7a51". */
  String label();

  /** A class code of USB, with its subclass and protocol. */
  @Internal
  record UsbClass(long code, long subclass, long protocol) {}

  /** With {@code hid}, the driver sits on top of usbhid. */
  @Internal
  record Usb(
      long vendor,
      long product,
      long release,
      UsbClass deviceClass,
      UsbClass interfaceClass,
      long interfaceNumber,
      boolean hid)
      implements DeviceId {
    @Override
    public String label() {
      return "a fake USB %sdevice %04x:%04x".formatted(hid ? "HID " : "", vendor, product);
    }
  }

  /** The buses on which a device is known by a name or by a compatible string. */
  @Internal
  enum NamedBus {
    I2C("I2C"),
    SPI("SPI"),
    PLATFORM("platform");

    private final String label;

    NamedBus(String label) {
      this.label = label;
    }
  }

  /** {@code compatible} is empty for a device that is not from a device tree. */
  @Internal
  record Named(NamedBus bus, String name, String compatible) implements DeviceId {
    @Override
    public String label() {
      return "a fake %s device %s".formatted(bus.label, compatible.isEmpty() ? name : compatible);
    }
  }

  /** A PCI function. */
  @Internal
  record Pci(long vendor, long device, long subsystemVendor, long subsystemDevice, long classCode)
      implements DeviceId {
    @Override
    public String label() {
      return "a fake PCI device %04x:%04x".formatted(vendor, device);
    }
  }

  /**
   * A PCI function that QEMU emulates.
   *
   * @param model what follows QEMU's {@code -device}
   * @param virtioId its id on the virtio bus, or 0
   */
  @Internal
  record Emulated(String model, long vendor, long device, long classCode, long virtioId)
      implements DeviceId {
    @Override
    public String label() {
      return "QEMU's %s (%04x:%04x)".formatted(model.replaceFirst(",.*", ""), vendor, device);
    }
  }
}
