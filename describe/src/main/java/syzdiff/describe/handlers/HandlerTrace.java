package syzdiff.describe.handlers;

import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import syzdiff.describe.kernel.Leads;
import syzdiff.prog.api.Internal;

/** What one walk through a handler found. */
@Internal
public final class HandlerTrace {
  final Map<String, UserInput> arguments = new HashMap<>();
  final Set<String> assignedMembers = new HashSet<>();
  final Set<String> words = new LinkedHashSet<>();
  int distance = Leads.FAR;
  @Nullable String createdFile;
  boolean createsHandle;

  HandlerTrace() {}

  /** The parameter that {@link Handler} was told has this role. */
  public UserInput argument(String role) {
    return arguments.getOrDefault(role, UserInput.untouched());
  }

  /** 0 if the walk met a changed line; {@link Leads#FAR} if nothing on it leads to one. */
  public int distance() {
    return distance;
  }

  /** The names of the members of the kernel's structs that it assigns to. */
  public Set<String> assignedMembers() {
    return Collections.unmodifiableSet(assignedMembers);
  }

  /** The strings that it compares text with, and its scanf formats. */
  public Set<String> words() {
    return Collections.unmodifiableSet(words);
  }

  /** The name of the operations of an anonymous file that it creates. */
  public Optional<String> createdFile() {
    return Optional.ofNullable(createdFile);
  }

  /** Whether it allocates a number from an IDR or the like. */
  public boolean createsHandle() {
    return createsHandle;
  }

  /** Whether the kernel stores a result of this sort in the program's memory. */
  public boolean stores(Predicate<UserInput> result) {
    return inputs().anyMatch(input -> input.is(UserInput.Use.ASSIGNED) && result.test(input));
  }

  Stream<UserInput> inputs() {
    return new TreeMap<>(arguments).values().stream().flatMap(UserInput::all);
  }
}
