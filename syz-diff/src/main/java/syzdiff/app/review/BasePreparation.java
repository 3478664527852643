package syzdiff.app.review;

import java.util.List;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.kernel.build.BuildException;
import syzdiff.kernel.build.BuildSpec;
import syzdiff.kernel.build.FakeDeviceHelper;
import syzdiff.kernel.build.FittedConfig;
import syzdiff.kernel.build.KernelBuilder;
import syzdiff.patchfocus.series.Series;
import syzdiff.prog.api.Internal;

/**
 * Adds to a base kernel what a series needs in order to run. Both kernels are built from the
 * result.
 *
 * @param fitConfig whether options may be turned on
 */
@Internal
public record BasePreparation(
    KernelBuilder builder, Series series, boolean fitConfig, Consumer<String> notices) {
  private static final Logger log = LoggerFactory.getLogger(BasePreparation.class);

  public BuildSpec of(BuildSpec given) throws InterruptedException {
    if (builder.hardwareDrivers(given, series.patches()).isEmpty()) {
      return fitted(given);
    }
    BuildSpec spec = fitConfig ? given.with(given.kconfig().withDriverSupport()) : given;
    BuildSpec helped = fitted(spec.plus(List.of(FakeDeviceHelper.patch())));
    try {
      log.info("building the base kernel with the fake device helper");
      builder.build(helped);
      return helped;
    } catch (BuildException e) {
      notices.accept(
          "The base kernel does not build with the fake device helper, so the driver gets no device: "
              + e.firstError());
      return spec.with(helped.kconfig());
    }
  }

  private BuildSpec fitted(BuildSpec base) throws InterruptedException {
    if (!fitConfig) {
      return base;
    }
    FittedConfig fitted = builder.fit(base, series.patches());
    if (!fitted.enabled().isEmpty()) {
      notices.accept(
          "Enabled to build and reach the changed files: " + String.join(", ", fitted.enabled()));
    }
    fitted.failures().forEach(notices);
    return base.with(fitted.kconfig());
  }
}
