package syzdiff.kernel.crash;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RustSymbolTest {
  @ParameterizedTest
  @CsvSource({
    "_RNvMs4_NtCsepCoEf1YMFZ_11rust_binder7processNtB5_7Process16ioctl_write_read, rust_binder::process::Process::ioctl_write_read",
    "_RNvXs2_CsejK4Ne9WL8c_15e1000_for_linuxNtB5_6PollerNtNtCsfATHBUcknU9_6kernel3net10NapiPoller4poll, e1000_for_linux::Poller::poll",
    "_RNvMs7_NtCsfATHBUcknU9_6kernel3netINtB5_11NapiAdapterNtCsejK4Ne9WL8c_15e1000_for_linux6PollerE13poll_callbackBR_, kernel::net::NapiAdapter::poll_callback",
    "_RNCNvCs1_5table4find0B3_, table::find",
    "_RNvMCs1_5tableINtB2_4RingKj8_DNtB2_3RowEL_FEuE4push, table::Ring::push"
  })
  void aNameHasNoHashesAndNoGenerics(String symbol, String name) {
    assertThat(RustSymbol.demangle(symbol)).isEqualTo(name);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"pipe_read", "_R", "_RB_", "_RNvCs1_99table", "_RAW_SPIN", "_RNvC99999999999x"})
  void anythingElseStaysAsItIs(String symbol) {
    assertThat(RustSymbol.demangle(symbol)).isEqualTo(symbol);
  }
}
