package syzdiff.kernel.build;

import java.io.IOException;
import java.util.List;
import syzdiff.prog.api.Internal;
import syzdiff.prog.error.UserException;

/** Lets whoever runs builds of strangers' patches forbid those that bubblewrap does not confine. */
@Internal
public final class SandboxRequirement {
  /** Any value but an empty one turns it on. */
  public static final String VARIABLE = "SYZ_DIFF_REQUIRE_SANDBOX";

  private SandboxRequirement() {}

  static boolean isSet() {
    return !System.getenv().getOrDefault(VARIABLE, "").isEmpty();
  }

  /** Fails if bubblewrap cannot make its namespaces here. Each build tries again for itself. */
  public static void check() throws IOException, InterruptedException {
    Command.Outcome outcome =
        Command.run(
            List.of("bwrap", "--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "true"),
            line -> {});
    if (!outcome.succeeded()) {
      throw unmet(outcome.output().strip());
    }
  }

  static UserException unmet(String why) {
    return new UserException(
        "builds must be sandboxed, and bubblewrap does not work here (%s). Install it, and allow it user namespaces.%s"
            .formatted(why, BuildSandbox.appArmorAdvice()));
  }
}
