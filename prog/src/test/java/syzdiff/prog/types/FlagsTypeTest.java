package syzdiff.prog.types;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FlagsTypeTest {
  @ParameterizedTest
  @CsvSource({
    "1 2 4 8, true, 0",
    "0 1 2, false, 0",
    "1 2 3 4 5 6 7 8 9, false, 15",
    "1 2 5 2048 524288, true, 7",
    "21505 21506 21507, false, 0"
  })
  void bitsAreToldFromNumbers(String values, boolean bitmask, long selector) {
    List<FlagsType.Flag> flags =
        Stream.of(values.split(" "))
            .map(value -> new FlagsType.Flag("", Long.parseLong(value)))
            .toList();
    FlagsType type = new FlagsType("f", IntFormat.INT32, flags);
    assertThat(type.isBitmask()).isEqualTo(bitmask);
    assertThat(type.selectorMask()).isEqualTo(selector);
  }
}
