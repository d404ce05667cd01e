//! Chooses an instruction set at run time, and runs a kernel compiled for it.

use std::fmt;

use rten_simd::Isa;
use rten_simd::isa::GenericIsa;
#[cfg(target_arch = "x86_64")]
use rten_simd::isa::{Avx2Isa, Avx512Isa};
use rten_simd::ops::BitOps;

use super::dot::IntegerDot;

/// An instruction set that this CPU is known to have.
#[derive(Clone, Copy)]
pub struct InstructionSet(Proof);

#[derive(Clone, Copy)]
enum Proof {
    Portable(GenericIsa),
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2Isa),
    /// Made only where the CPU also has VNNI. The few without it are served by AVX2.
    #[cfg(target_arch = "x86_64")]
    Avx512(Avx512Isa),
}

/// `run`, and all that it calls, must be `#[inline(always)]` to take on the instruction set.
pub trait Kernel {
    fn run<I: IntegerDot>(self, isa: I);
}

impl InstructionSet {
    /// Those that this CPU has, slowest first.
    pub fn available() -> Vec<Self> {
        let candidates = [
            Some(Proof::Portable(GenericIsa::new())),
            #[cfg(target_arch = "x86_64")]
            Avx2Isa::new().map(Proof::Avx2),
            #[cfg(target_arch = "x86_64")]
            Avx512Isa::new().filter(|_| is_x86_feature_detected!("avx512vnni")).map(Proof::Avx512),
        ];
        candidates.into_iter().flatten().map(Self).collect()
    }

    pub fn fastest() -> Self {
        Self::available().pop().expect("the portable set is always available")
    }

    /// Whether integer products are faster than f32 ones.
    pub(crate) fn has_integer_dot(self) -> bool {
        !matches!(self.0, Proof::Portable(_))
    }

    /// The number of f32 values in a vector.
    pub(crate) fn lanes(self) -> usize {
        match self.0 {
            Proof::Portable(isa) => isa.f32().len(),
            #[cfg(target_arch = "x86_64")]
            Proof::Avx2(isa) => isa.f32().len(),
            #[cfg(target_arch = "x86_64")]
            Proof::Avx512(isa) => isa.f32().len(),
        }
    }

    pub(super) fn zero_point(self) -> u8 {
        match self.0 {
            Proof::Portable(_) => GenericIsa::ZERO_POINT,
            #[cfg(target_arch = "x86_64")]
            Proof::Avx2(_) => Avx2Isa::ZERO_POINT,
            #[cfg(target_arch = "x86_64")]
            Proof::Avx512(_) => Avx512Isa::ZERO_POINT,
        }
    }

    #[inline]
    pub(super) fn run(self, kernel: impl Kernel) {
        match self.0 {
            Proof::Portable(isa) => run_portable(isa, kernel),
            // SAFETY: an `Avx2Isa` exists only if the CPU has AVX2 and FMA.
            #[cfg(target_arch = "x86_64")]
            Proof::Avx2(isa) => unsafe { run_avx2(isa, kernel) },
            // SAFETY: `available` makes this variant only if the CPU has all of these features.
            #[cfg(target_arch = "x86_64")]
            Proof::Avx512(isa) => unsafe { run_avx512(isa, kernel) },
        }
    }

    /// Lets the compiler vectorise the plain loops of an `#[inline(always)]` closure.
    #[inline]
    pub(crate) fn vectorise(self, loops: impl FnOnce()) {
        struct Loops<F>(F);
        impl<F: FnOnce()> Kernel for Loops<F> {
            #[inline(always)]
            fn run<I: IntegerDot>(self, _: I) {
                (self.0)();
            }
        }
        self.run(Loops(loops));
    }
}

impl fmt::Display for InstructionSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.0 {
            Proof::Portable(_) => "portable",
            #[cfg(target_arch = "x86_64")]
            Proof::Avx2(_) => "AVX2",
            #[cfg(target_arch = "x86_64")]
            Proof::Avx512(_) => "AVX-512",
        })
    }
}

#[inline(never)]
fn run_portable(isa: GenericIsa, kernel: impl Kernel) {
    kernel.run(isa);
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,fma")]
fn run_avx2(isa: Avx2Isa, kernel: impl Kernel) {
    kernel.run(isa);
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx512f,avx512vl,avx512bw,avx512dq,avx512vnni")]
fn run_avx512(isa: Avx512Isa, kernel: impl Kernel) {
    kernel.run(isa);
}
