//! The system calls that code may make. Every other one fails with "operation not permitted".

use std::collections::BTreeMap;

use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};
use serde_json::{Value, json};

type Rules = BTreeMap<i64, Vec<SeccompRule>>;

/// None of these reaches beyond the process and the descriptors it was given.
const COMPUTING: &[i64] = &[
    libc::SYS_brk,
    libc::SYS_clock_getres,
    libc::SYS_clock_gettime,
    libc::SYS_clock_nanosleep,
    libc::SYS_close,
    libc::SYS_exit,
    libc::SYS_exit_group,
    libc::SYS_fstat,
    libc::SYS_futex,
    libc::SYS_getcwd,
    libc::SYS_getpid,
    libc::SYS_getppid,
    libc::SYS_getrandom,
    libc::SYS_gettid,
    libc::SYS_gettimeofday,
    libc::SYS_lseek,
    libc::SYS_madvise,
    libc::SYS_mmap,
    libc::SYS_mprotect,
    libc::SYS_mremap,
    libc::SYS_munmap,
    libc::SYS_nanosleep,
    libc::SYS_pread64,
    libc::SYS_read,
    libc::SYS_readv,
    libc::SYS_restart_syscall,
    libc::SYS_rt_sigaction,
    libc::SYS_rt_sigprocmask,
    libc::SYS_rt_sigreturn,
    libc::SYS_uname,
    libc::SYS_write,
    libc::SYS_writev,
];

/// What `import` needs besides opening a file.
const BROWSING: &[i64] = &[
    libc::SYS_getdents64,
    libc::SYS_newfstatat,
    libc::SYS_statx,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_stat,
];

/// The calls that open a file, each with the position of its flags.
const OPENING: &[(i64, u8)] = &[
    (libc::SYS_openat, 2),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_open, 1),
];

/// Two programs: `reading` for when Landlock decides which files may be read, and `sealed` for when nothing does.
pub(super) fn filters() -> Result<Value, BackendError> {
    let sealed: Rules = COMPUTING.iter().map(|&call| (call, Vec::new())).collect();
    let mut reading = sealed.clone();
    reading.extend(BROWSING.iter().map(|&call| (call, Vec::new())));
    let changes_a_file = (libc::O_WRONLY | libc::O_RDWR | libc::O_CREAT | libc::O_TRUNC) as u64;
    for &(call, flags) in OPENING {
        reading.insert(call, vec![rule(flags, SeccompCmpOp::MaskedEq(changes_a_file), 0)?]);
    }
    // Other commands could aim a signal at another process, or lock a file.
    let harmless = [libc::F_GETFD, libc::F_SETFD, libc::F_GETFL];
    let harmless = harmless.into_iter().map(|command| rule(1, SeccompCmpOp::Eq, command as u64));
    reading.insert(libc::SYS_fcntl, harmless.collect::<Result<_, _>>()?);
    Ok(json!({"reading": compile(reading)?, "sealed": compile(sealed)?}))
}

fn rule(argument: u8, test: SeccompCmpOp, value: u64) -> Result<SeccompRule, BackendError> {
    SeccompRule::new(vec![SeccompCondition::new(argument, SeccompCmpArgLen::Dword, test, value)?])
}

fn compile(allowed: Rules) -> Result<Value, BackendError> {
    let denied = SeccompAction::Errno(libc::EPERM as u32);
    let filter = SeccompFilter::new(allowed, denied, SeccompAction::Allow, std::env::consts::ARCH.try_into()?)?;
    Ok(BpfProgram::try_from(filter)?.iter().map(|step| json!([step.code, step.jt, step.jf, step.k])).collect())
}
