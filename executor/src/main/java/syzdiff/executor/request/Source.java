package syzdiff.executor.request;

import org.jspecify.annotations.Nullable;

/** Where VMs get their work. Thread-safe. */
@FunctionalInterface
public interface Source {
  /** Returns the next request, or null if there is none just now. Never blocks. */
  @Nullable Request next();
}
