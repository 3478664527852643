package syzdiff.repro.behaviour;

import java.util.Set;
import org.jspecify.annotations.Nullable;
import syzdiff.executor.request.CallResult;
import syzdiff.prog.types.Syscall;

/**
 * What a call did, cut down to what should be the same on both kernels. Whether it had to wait is
 * left out: that is timing.
 *
 * @param value what it returned, if it succeeded and its value is stable; otherwise null
 */
record Answer(CallResult.State state, int errno, @Nullable Long value) {
  /**
   * Calls that return a count, a size or flags. Others return descriptors, ids, addresses and
   * times, and descriptions do not always say so.
   */
  private static final Set<String> STABLE_VALUES =
      Set.of(
          ("read readv pread64 preadv preadv2 write writev pwrite64 pwritev pwritev2 lseek"
                  + " sendto sendmsg sendmmsg recvfrom recvmsg recvmmsg msgrcv mq_timedreceive"
                  + " splice tee vmsplice sendfile copy_file_range readlink readlinkat"
                  + " getxattr lgetxattr fgetxattr listxattr llistxattr flistxattr"
                  + " poll ppoll select pselect6 epoll_wait epoll_pwait fcntl ioctl")
              .split(" "));

  /** Errors that say "not now" or "nothing there", and refuse nothing. */
  private static final Set<String> NOT_NOW =
      Set.of("EAGAIN", "EINTR", "ETIMEDOUT", "ETIME", "ENOMSG", "EINPROGRESS");

  /** Errors for a system call, an ioctl, a socket option or a protocol that does not exist. */
  private static final Set<String> NO_INTERFACE =
      Set.of(
          "ENOSYS",
          "ENOTTY",
          "ENOPROTOOPT",
          "EAFNOSUPPORT",
          "EPFNOSUPPORT",
          "EPROTONOSUPPORT",
          "ESOCKTNOSUPPORT");

  static Answer of(Syscall call, CallResult result) {
    boolean stable =
        result.succeeded() && call.result() == null && STABLE_VALUES.contains(call.callName());
    int errno = result.state() == CallResult.State.FINISHED ? result.errno() : 0;
    return new Answer(result.state(), errno, stable ? Long.valueOf(result.value()) : null);
  }

  boolean refuses() {
    return errno != 0 && !NOT_NOW.contains(Errno.name(errno));
  }

  boolean lacksInterface() {
    return NO_INTERFACE.contains(Errno.name(errno));
  }

  /** How it ended, without the value: there are few of these, so they can name a group. */
  String ending() {
    return switch (state) {
      case NOT_RUN -> "not run";
      case UNFINISHED -> "no return";
      case FINISHED -> errno == 0 ? "success" : Errno.name(errno);
    };
  }

  @Override
  public String toString() {
    return value == null ? ending() : "returns " + value;
  }
}
