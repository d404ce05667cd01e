//! Shortens the time for which libtorch's threads spin before they sleep.
//!
//! By default that is milliseconds after every operation. On cores that anything else uses, a
//! spinning thread keeps the one that it waits for from running, and a query takes many times as
//! long. OpenMP has no call to change it, and reads the environment before `main`. So a program
//! that links this crate starts itself again with the setting, before libtorch's slow start-up.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_int};
use std::ptr;

type Strings = *const *const c_char;

/// Enough to bridge the gap between two operations, at a hundredth of the default.
const SHORT_SPIN: &CStr = c"GOMP_SPINCOUNT=3000";

/// A user who sets either has chosen already.
const CHOICES: [&[u8]; 2] = [b"GOMP_SPINCOUNT=", b"OMP_WAIT_POLICY="];

/// glibc calls these before any library's initialisers, with the arguments of C's `main`.
#[used]
#[unsafe(link_section = ".preinit_array")]
static BEFORE_LIBRARIES: unsafe extern "C" fn(c_int, Strings, Strings) = restart_with_short_spin;

/// If it cannot restart, the program carries on as it is.
unsafe extern "C" fn restart_with_short_spin(_: c_int, arguments: Strings, environment: Strings) {
    // SAFETY: both lists are of C strings, end in a null pointer, and last as long as the process.
    unsafe {
        let variables = (0..).map(|index| *environment.add(index)).take_while(|it| !it.is_null());
        let mut texts = variables.clone().map(|variable| CStr::from_ptr(variable).to_bytes());
        if texts.any(|text| CHOICES.iter().any(|name| text.starts_with(name))) {
            return;
        }
        let environment = Vec::from_iter(variables.chain([SHORT_SPIN.as_ptr(), ptr::null()]));
        // The path that it was started by, so that the process keeps its name.
        let program = libc::getauxval(libc::AT_EXECFN) as *const c_char;
        libc::execve(program, arguments, environment.as_ptr());
    }
}
