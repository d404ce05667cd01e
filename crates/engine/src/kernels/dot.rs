//! The integer products that `rten-simd` lacks, for each instruction set.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::*;

use rten_simd::Isa;
use rten_simd::isa::GenericIsa;
#[cfg(target_arch = "x86_64")]
use rten_simd::isa::{Avx2Isa, Avx512Isa};
use rten_simd::ops::{BitOps, IntOps, NumOps};

/// Each 32-bit lane of `x` and `w` packs several values, whose products are added to that lane
/// of `sum`.
pub trait IntegerDot: Isa {
    /// Four u8 by four i8, `N` times. Over all `N`, the products of a lane's low two bytes must
    /// stay within i16 in any order of adding, and so must those of its high two.
    fn dot_8<const N: usize>(
        self,
        sum: Self::I32,
        x: [Self::I32; N],
        w: [Self::I32; N],
    ) -> Self::I32;

    /// Two i16 by two i16.
    fn dot_16(self, sum: Self::I32, x: Self::I32, w: Self::I32) -> Self::I32;
}

impl IntegerDot for GenericIsa {
    #[inline(always)]
    fn dot_8<const N: usize>(
        self,
        mut sum: Self::I32,
        x: [Self::I32; N],
        w: [Self::I32; N],
    ) -> Self::I32 {
        let ops = self.i32();
        for (mut x, mut w) in x.into_iter().zip(w) {
            for _ in 0..4 {
                let unsigned = ops.and(ops.shift_right::<24>(x), ops.splat(0xFF));
                sum = ops.mul_add(unsigned, ops.shift_right::<24>(w), sum);
                (x, w) = (ops.shift_left::<8>(x), ops.shift_left::<8>(w));
            }
        }
        sum
    }

    #[inline(always)]
    fn dot_16(self, mut sum: Self::I32, mut x: Self::I32, mut w: Self::I32) -> Self::I32 {
        let ops = self.i32();
        for _ in 0..2 {
            sum = ops.mul_add(ops.shift_right::<16>(x), ops.shift_right::<16>(w), sum);
            (x, w) = (ops.shift_left::<16>(x), ops.shift_left::<16>(w));
        }
        sum
    }
}

#[cfg(target_arch = "x86_64")]
impl IntegerDot for Avx2Isa {
    /// Widening to i32 costs a multiplication, so it is done once for all `N`.
    #[inline(always)]
    fn dot_8<const N: usize>(
        self,
        sum: Self::I32,
        x: [Self::I32; N],
        w: [Self::I32; N],
    ) -> Self::I32 {
        // SAFETY: `self` exists only if the CPU has AVX2.
        unsafe {
            let mut pairs = _mm256_setzero_si256();
            for step in 0..N {
                pairs = _mm256_add_epi16(pairs, _mm256_maddubs_epi16(x[step].0, w[step].0));
            }
            _mm256_add_epi32(sum.0, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1))).into()
        }
    }

    #[inline(always)]
    fn dot_16(self, sum: Self::I32, x: Self::I32, w: Self::I32) -> Self::I32 {
        // SAFETY: `self` exists only if the CPU has AVX2.
        unsafe { _mm256_add_epi32(sum.0, _mm256_madd_epi16(x.0, w.0)).into() }
    }
}

#[cfg(target_arch = "x86_64")]
impl IntegerDot for Avx512Isa {
    #[inline(always)]
    fn dot_8<const N: usize>(
        self,
        mut sum: Self::I32,
        x: [Self::I32; N],
        w: [Self::I32; N],
    ) -> Self::I32 {
        for step in 0..N {
            // SAFETY: kernels get this type only from `run_avx512`, so the CPU has VNNI.
            sum = unsafe { _mm512_dpbusd_epi32(sum.0, x[step].0, w[step].0).into() };
        }
        sum
    }

    #[inline(always)]
    fn dot_16(self, sum: Self::I32, x: Self::I32, w: Self::I32) -> Self::I32 {
        // SAFETY: kernels get this type only from `run_avx512`, so the CPU has VNNI.
        unsafe { _mm512_dpwssd_epi32(sum.0, x.0, w.0).into() }
    }
}
