package syzdiff.kernel.crash;

import java.util.List;
import java.util.regex.Pattern;

/** What a kernel function's name says about its part in a crash. */
final class Functions {
  private Functions() {}

  /** The start of the mangled name of a function or a method in Rust's crate {@code core}. */
  private static final String RUST_CORE =
      "R(?:I|N[a-zA-Z]|[MX](?:s[0-9a-zA-Z]*+_)?){1,12}Cs[0-9a-zA-Z]*+_4core";

  /** Code that detects or prints a problem, and the traps that lead there. */
  private static final Pattern REPORTING =
      names(
          "dump_stack.*|show_(stack|regs|trace).*|print_(report|address_description)|v?panic",
          "(check_)?panic_on_warn|end_report|warn_slowpath.*|warn|report_bug|handle_bug|die.*",
          "(kasan|asan|kmsan|msan|kcsan|tsan|kfence|ubsan|sanitizer|kmemleak|instrument)_.*",
          "check_(region_inline|memory_region|slab_allocation)|poison_slab_object|stack_trace_.*",
          "(asm_)?(exc|sysvec)_.*|do_(error_)?trap|handle_(invalid_op|page_fault|stack_overflow)",
          "page_fault_oops|kernelmode_fixup_or_oops|bad_area.*|do_(user|kern)_addr_fault",
          "v?printk.*|nmi_(cpu|trigger)_.*|print_(circular|deadlock|usage|unlock|bad|freed)_.*",
          "check_(noncircular|prevs?_add|deadlock|irq_usage|wait_context|preemption_disabled)",
          "validate_chain|mark_(lock.*|usage|held_locks)|lockdep_.*|register_lock_class",
          "assign_lock_key|look_up_lock_class|schedule_(bug|debug)|(spin|rwlock)_(bug|dump)",
          "debug_.*|print_(trailer|bad_pte)|bad_page|(object|slab)_err|check_bytes_and_report",
          "handle_overflow|usercopy_abort|fortify_(panic|report)|refcount_warn_saturate",
          "rust_helper_BUG|rust_panic|(R\\w*)?rust_begin_unwind|" + RUST_CORE + "9panicking.*");

  /** Library code that fails because of what its caller passed. */
  private static final Pattern LIBRARY =
      names(
          "mem(cpy|move|set|cmp|chr|scan|dup)(_.*)?|bcmp|k(v?mem|str|strn)dup.*|v?s(c?n)?printf",
          "str(n?len|[nls]?cpy|[nl]?cat|n?cmp|n?casecmp|[rn]?chr(nul)?|n?str|sep|c?spn|ing)",
          "sized_strscpy|strn(cpy_from|len)_user|(raw_)?copy_(from|to)_(user|iter).*|copy(in|out)",
          "copy_(user|page_to_iter|page_from_iter).*|rep_(movs|stos)_.*|(get|put|clear)_user.*",
          "check_(object_size|heap_object)|virt_addr_valid|phys_addr|crc(16|32).*|csum_partial.*",
          "(k[vmz]?|kv[mz]|v[mz])(c|re)?alloc.*|do_k(m|re)alloc.*|(k|kv|v)free(_sensitive|_const)?",
          "kmem_cache_(alloc|free).*|slab_(alloc|free|pre|post).*|alloc_(frozen_)?pages.*",
          "free_(unref_|frozen_)?pages?(_ok|_prepare)?|get_free_pages.*|folio_alloc.*",
          "free_(debug_processing|to_partial_list)|check_object|create_object|prepare_alloc_pages",
          "(do_)?(raw_)?(spin|read|write)_(try|un)?lock.*|queued_(spin|read|write)_lock.*",
          "(native|pv)_queued_spin.*|(rt_|ww_)?mutex_.*|rwsem_.*|percpu_(down|up|rwsem)_.*",
          "(down|up)(_(read|write|interruptible|killable|timeout).*)?|lock_sock.*|release_sock",
          "lock_(acquired?|release|sync|is_held.*|contended|downgrade)|reacquire_held_locks",
          "might_(sleep|resched|fault|alloc)|cant_(sleep|migrate)|fs_reclaim_.*|this_cpu_preempt.*",
          "(arch_|raw_)?atomic(64|_long)?_.*|refcount_.*|kref_(get|put).*|h?list_(add|del|move).*",
          "(test_and_)?(set|clear|test|change)_bit|find_(first|next|last)_.*bit|rb_(erase|insert).*",
          "rb_(next|prev|first|last)|skb_(panic|put|push|pull|over_panic|under_panic)",
          "(try_to_)?wake_up(_common.*|_sync_key)?|(add|remove)_wait_queue|complete(_all)?",
          "(flush|cancel)_(delayed_)?work.*|start_flush_work|touch_w(q|ork)_lockdep_map",
          "(del_timer|timer_delete)(_sync)?|pcpu_alloc|alloc_percpu.*|percpu_(counter|ref)_init.*",
          // The fake device helper stands between a driver and the function that it calls.
          "(?<=__)wrap_.*|wait_briefly",
          "rust_helper_.*|" + RUST_CORE + ".*");

  /** Ways to wait, which say nothing of what is waited for. */
  private static final Pattern WAITING =
      names(
          "(io_|preempt_)?schedule.*|context_switch|switch_to.*|cond_resched|msleep.*",
          "(do_)?wait_for_(common|completion).*|(out_of_line_)?wait_on_bit.*|bit_wait.*",
          "folio_(wait_bit.*|lock)|wait_rcu_gp");

  /** Frames on every stack of their kind, which make no two stacks alike. */
  private static final Pattern ENTRY =
      names(
          "entry_.*|do_(fast_)?syscall_.*|do_int80.*|(x64|ia32)_sys_call|ret_from_fork.*|kthread",
          "worker_thread|process_(one_work|scheduled_works)|smpboot_thread_fn|irq_exit.*",
          "handle_softirqs|do_softirq.*|run_ksoftirqd|(asm_)?common_interrupt");

  /** Callers of code that has nothing to do with them. */
  private static final Pattern DISPATCHER =
      names(
          "call_timer_fn|hrtimer_run_queues|rcu_do_batch|task_work_run|napi_poll|tasklet_action.*",
          "vfs_(read|write|ioctl)|do_iter_readv_writev|sock_(send|recv)msg(_nosec)?");

  private static final List<String> SYSCALL_PREFIXES =
      List.of(
          "__x64_",
          "__ia32_",
          "__se_sys_",
          "__do_sys_",
          "____sys_",
          "___sys_",
          "__sys_",
          "ksys_",
          "sys_");

  /** Leading underscores and the allocator's {@code _noprof} only tell variants apart. */
  private static Pattern names(String... alternatives) {
    return Pattern.compile("_*+(?:" + String.join("|", alternatives) + ")(?:_noprof)?");
  }

  static boolean isReporting(String function) {
    return REPORTING.matcher(function).matches();
  }

  /** Whether a bug could be this function's own, rather than its caller's. */
  static boolean canBeGuilty(String function) {
    return !isReporting(function)
        && !LIBRARY.matcher(function).matches()
        && !WAITING.matcher(function).matches();
  }

  static boolean isEntry(String function) {
    return ENTRY.matcher(function).matches();
  }

  static boolean isDispatcher(String function) {
    return isEntry(function) || DISPATCHER.matcher(function).matches();
  }

  /** Drops what compilers append to clones of a function, such as {@code .cold}. */
  static String withoutSuffix(String symbol) {
    int dot = symbol.indexOf('.');
    return dot < 0 ? symbol : symbol.substring(0, dot);
  }

  /** Drops one layer of the wrappers around a system call, which compilers inline at will. */
  static String withoutPrefix(String function) {
    return SYSCALL_PREFIXES.stream()
        .filter(prefix -> function.startsWith(prefix) && function.length() > prefix.length())
        .findFirst()
        .map(prefix -> function.substring(prefix.length()))
        .orElse(function);
  }
}
