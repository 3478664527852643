package syzdiff.kernel.context;

/**
 * Where an {@link Instance} is in its life.
 *
 * <pre>
 * Down ──restore or boot──► Up ──crash or discard──► Down          any ──► Closed
 * </pre>
 */
sealed interface VmState {
  /** No guest runs. */
  enum Down implements VmState {
    /** The next guest comes from the saved state, if there is one. */
    MAY_RESTORE,
    /** A real boot was asked for, and none has succeeded since. */
    MUST_BOOT
  }

  /** A guest runs, and its agent is set up. */
  record Up(Guest guest) implements VmState {}

  /** The context has ended. Whatever happens to the VM now says nothing about its kernel. */
  record Closed() implements VmState {}
}
