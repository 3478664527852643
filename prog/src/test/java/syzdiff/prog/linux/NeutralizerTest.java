package syzdiff.prog.linux;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import syzdiff.prog.program.Arg;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.NumberArg;
import syzdiff.prog.testing.Fixtures;
import syzdiff.prog.types.CallAttributes;
import syzdiff.prog.types.Direction;
import syzdiff.prog.types.Field;
import syzdiff.prog.types.IntFormat;
import syzdiff.prog.types.IntType;
import syzdiff.prog.types.Syscall;

class NeutralizerTest {
  @ParameterizedTest
  @CsvSource({
    "ioctl, 0 0xc0045877, 0 0xc0045878",
    "ioctl, 0 0x100003301, 0 0xc0045878",
    "ioctl, 0 0x541f, 0 0x541e",
    "ioctl, 0 0x541b, 0 0x541b",
    "mmap, 0 0 0 0x22, 0 0 0 0x32",
    "mremap, 0 0 0 1, 0 0 0 3",
    "mremap, 0 0 0 0, 0 0 0 0",
    "mknod, 0 0x61ff 0x800, 0 0x81ff 0x800",
    "mknod, 0 0x61ff 0x701, 0 0x61ff 0x701",
    "mknodat, 0 0 0x2000 0x101, 0 0 0x8000 0x101",
    "mknodat, 0 0 0x2000 0x103, 0 0 0x2000 0x103",
    "exit_group, 195, 1",
    "syslog, 6, 9",
    "syslog, 3, 3",
    "fanotify_mark, 0 0 0x70001, 0 0 1",
    "ptrace, 0, -1",
    "arch_prctl, 0x1002, 0x1001",
    "init_module, 0 0x300010, 0 0x10",
    "syz_init_net_socket, 2 1 0, -1 1 0",
    "syz_init_net_socket, 16 3 0, -1 3 0",
    "syz_init_net_socket, 16 3 16, 16 3 16",
    "syz_init_net_socket, 31 3 0, 31 3 0"
  })
  void harmfulValuesAreReplacedAndOthersKept(String name, String given, String expected) {
    Call result = Neutralizer.apply(call(name, given));
    assertThat(result.args()).isEqualTo(call(name, expected).args());
    assertThat(Neutralizer.apply(result)).isEqualTo(result);
  }

  @Test
  void realTimePoliciesAreDroppedEvenFromRawBytes() {
    String text = "sched_setattr(0x0, &(0x7f0000000000)=ANY=[@ANYBLOB=\"38000000%s000000\"], 0x0)";
    assertThat(Fixtures.parse(text.formatted("01")))
        .isEqualTo(Fixtures.parse(text.formatted("00")));
    assertThat(Fixtures.parse(text.formatted("03")))
        .isNotEqualTo(Fixtures.parse(text.formatted("00")));
  }

  private static Call call(String name, String values) {
    IntType type = new IntType("intptr", IntFormat.INT64, null);
    List<Arg> args =
        Stream.of(values.split(" "))
            .<Arg>map(value -> new NumberArg(type, Direction.IN, Long.decode(value)))
            .toList();
    List<Field> fields = Collections.nCopies(args.size(), new Field("arg", type));
    return new Call(new Syscall(0, name, 0, fields, null, CallAttributes.NONE), args);
  }
}
