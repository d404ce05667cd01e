//! Tells a package's binaries and tests where to find libtorch when they run. Link arguments do
//! not pass to dependents, so every package that links libtorch names this as its build script.

use std::env;

fn main() {
    println!("cargo::rerun-if-env-changed=LIBTORCH");
    let is_optional = env::var("CARGO_PKG_NAME").is_ok_and(|name| name == "intentd");
    if is_optional && env::var_os("CARGO_FEATURE_TORCH").is_none() {
        return;
    }
    // First where `make install` puts it, then where it was at build time.
    println!("cargo::rustc-link-arg=-Wl,-rpath,$ORIGIN/../lib/intentd");
    if let Ok(libtorch) = env::var("LIBTORCH") {
        println!("cargo::rustc-link-arg=-Wl,-rpath,{libtorch}/lib");
    }
}
