package syzdiff.app.campaign;

import java.util.Objects;

/** The version of syz-diff. */
public final class Version {
  private Version() {}

  public static String current() {
    return Objects.requireNonNullElse(
        Version.class.getPackage().getImplementationVersion(), "unpackaged");
  }
}
