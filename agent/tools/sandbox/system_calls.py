"""The system calls that computing needs. All others are refused.

That is what limits the code to one process, since Linux exempts root from the limit on processes. It also makes the
limit on memory whole: no pipe, socket or shared memory can hold more.
"""

import errno
from typing import BinaryIO

from ragtrail.common.errors import UnavailableError, install_hint

_ALLOWED = (
    *("execve", "arch_prctl", "set_tid_address", "set_robust_list", "rseq", "exit", "exit_group"),
    *("brk", "munmap", "mremap", "mprotect", "madvise", "futex", "prlimit64", "getrlimit", "setrlimit"),
    *("open", "openat", "close", "read", "pread64", "write", "writev", "lseek", "getdents64", "getcwd"),
    *("stat", "lstat", "fstat", "newfstatat", "statx", "access", "faccessat", "faccessat2", "readlink", "readlinkat"),
    *("rt_sigaction", "rt_sigprocmask", "rt_sigreturn", "sigaltstack", "restart_syscall"),
    *("clock_gettime", "clock_getres", "clock_nanosleep", "gettimeofday", "time", "getrandom"),
    *("getpid", "gettid", "getuid", "geteuid", "getgid", "getegid"),
)


def write_filter(file: BinaryIO) -> None:
    try:
        import pyseccomp as seccomp
    except (ImportError, RuntimeError):  # the second says that libseccomp is missing
        raise UnavailableError(
            f"The `python` tool needs libseccomp and the `sandbox` extra: {install_hint('sandbox')}."
        ) from None
    import fcntl
    import mmap
    import termios

    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.ENOSYS))
    for name in _ALLOWED:
        rules.add_rule(seccomp.ALLOW, name)
    # A shared mapping keeps its memory when most of it is unmapped, and then no longer counts.
    rules.add_rule(seccomp.ALLOW, "mmap", seccomp.Arg(3, seccomp.MASKED_EQ, mmap.MAP_SHARED, 0))
    # Not the other commands: a lock on one of Python's own files would hold outside too.
    for command in (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL):
        rules.add_rule(seccomp.ALLOW, "fcntl", seccomp.Arg(1, seccomp.EQ, command))
    rules.add_rule(seccomp.ALLOW, "ioctl", seccomp.Arg(1, seccomp.EQ, termios.FIOCLEX))
    rules.export_bpf(file)
