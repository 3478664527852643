package syzdiff.kernel.vm.qemu;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A shell script stands in for QEMU, and a plain file for the device. */
class AcceleratorTrialTest {
  @TempDir Path folder;

  private AcceleratorTrial trial(String underKvm) throws IOException {
    Path qemu = folder.resolve("qemu");
    Files.writeString(
        qemu,
        """
        #!/bin/sh
        case "$*" in
        *"-accel kvm"*) echo "$*" >> "$0.kvm"; %s ;;
        *) until [ -e "$0.go" ]; do sleep 0.05; done; echo Linux ;;
        esac
        exec sleep 60
        """
            .formatted(underKvm));
    assertThat(qemu.toFile().setExecutable(true)).isTrue();
    return new AcceleratorTrial(
        Files.createFile(folder.resolve("kvm")), qemu, "Skylake", folder.resolve("memory"));
  }

  @Test
  void kernelsThatStartTogetherShareOneTrialWithTheUsersCpu() throws Exception {
    AcceleratorTrial trial = trial("echo Linux");
    Callable<AcceleratorTrial.Answer> ask = () -> trial.answer(trial.qemu());
    try (var threads = Executors.newFixedThreadPool(2)) {
      assertThat(threads.invokeAll(List.of(ask, ask)))
          .allMatch(answer -> answer.resultNow().state() == AcceleratorTrial.State.STARTS);
    }
    assertThat(Files.readAllLines(folder.resolve("qemu.kvm")))
        .singleElement()
        .asString()
        .contains("-cpu Skylake");
  }

  @Test
  void aFailureIsRememberedWithQemusWords() throws Exception {
    AcceleratorTrial trial = trial("echo 'failed to set MSR' >&2; touch \"$0.go\"; exit 1");
    AcceleratorTrial.Answer answer = trial.answer(trial.qemu());
    assertThat(answer.state()).isEqualTo(AcceleratorTrial.State.FAILS);
    assertThat(answer.why()).contains("failed to set MSR");
    assertThat(trial.answer(folder.resolve("no kernel"))).isEqualTo(answer);
  }

  @Test
  void onceAKernelHasBootedKvmIsNotBlamedForAnother() throws Exception {
    AcceleratorTrial trial = trial("echo Linux");
    var failure = new AcceleratorTrial.Answer(AcceleratorTrial.State.FAILS, "it hung");
    assertThat(trial.learn(failure)).isTrue();
    assertThat(trial.answer(trial.qemu())).isEqualTo(failure);

    trial.learn(new AcceleratorTrial.Answer(AcceleratorTrial.State.BOOTS, ""));
    assertThat(trial.learn(failure)).isFalse();
    assertThat(trial.isProven()).isTrue();
  }

  @Test
  void aMissingDeviceIsNamed() throws Exception {
    AcceleratorTrial trial = trial("echo Linux");
    Files.delete(trial.device());
    assertThat(trial.answer(trial.qemu()).why()).contains("there is no " + trial.device());
  }
}
