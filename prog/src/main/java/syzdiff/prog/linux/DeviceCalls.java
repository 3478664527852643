package syzdiff.prog.linux;

import java.util.List;
import syzdiff.prog.api.Internal;
import syzdiff.prog.program.Allocator;
import syzdiff.prog.program.Arg;
import syzdiff.prog.program.ArrayArg;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.Defaults;
import syzdiff.prog.program.Lengths;
import syzdiff.prog.program.NumberArg;
import syzdiff.prog.program.Program;
import syzdiff.prog.program.Site;

/** The calls that give a driver a device and run its probe. */
@Internal
public final class DeviceCalls {
  public static final String ADD = "syz_device_add";
  public static final String BIND = "ioctl$device_bind";

  /** Starts the name of a call that takes a device of QEMU's in place of a fake one. */
  public static final String ADD_EMULATED = ADD + "$qemu_";

  /** Where {@link #BIND} is in a program that {@link #startsWithProbe}. */
  public static final int PROBE = 1;

  private static final int ANSWERS_ARG = 2;

  /** What a driver reads once the program's values are used up, in the order of the helper's. */
  @Internal
  public enum Rest {
    ZEROS,
    ONES,
    NOISE,
    ECHO
  }

  private DeviceCalls() {}

  public static boolean addsFakeDevice(String call) {
    return call.startsWith(ADD + "$") && !call.startsWith(ADD_EMULATED);
  }

  public static boolean startsWithProbe(Program program) {
    return program.size() > PROBE
        && program.call(0).syscall().callName().equals(ADD)
        && program.call(PROBE).syscall().name().equals(BIND);
  }

  /** The first two calls of a program that {@link #startsWithProbe}. */
  public static Program probeOf(Program program) {
    return program.retainIndices(call -> call <= PROBE);
  }

  /** The program with another probe's device, whose answers each of its binds gets. */
  public static Program withProbe(Program program, Program probe) {
    Arg answers = probe.call(PROBE).args().get(ANSWERS_ARG);
    return new Program(
            program.calls().stream()
                .map(call ->
                    call.syscall().name().equals(BIND) ? call.withArg(ANSWERS_ARG, answers) : call)
                .toList())
        .withCall(0, probe.call(0).withResult(program.call(0).result()));
  }

  public static Program withAnswers(Program probe, List<Long> values, Rest rest) {
    Call bind =
        Site.rewrite(
            probe.call(PROBE),
            site ->
                switch (site.arg()) {
                  case ArrayArg array ->
                      array.withChildren(
                          values.stream().map(value -> element(array, value)).toList());
                  case NumberArg number when site.fieldName().equals("rest") ->
                      number.withValue(List.of(Rest.values()).indexOf(rest));
                  default -> site.arg();
                });
    return probe.withCall(PROBE, new Allocator().place(Lengths.assign(bind)));
  }

  private static Arg element(ArrayArg array, long value) {
    return ((NumberArg) Defaults.of(array.type().element(), array.direction())).withValue(value);
  }
}
