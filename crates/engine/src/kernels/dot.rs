//! The integer operations that `rten-simd` lacks, for each instruction set.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::*;

#[cfg(target_arch = "x86_64")]
use bytemuck::{cast_slice, pod_read_unaligned};
use rten_simd::Isa;
use rten_simd::isa::GenericIsa;
#[cfg(target_arch = "x86_64")]
use rten_simd::isa::{Avx2Isa, Avx512Isa};
use rten_simd::ops::{BitOps, IntOps, NumOps};

/// Each 32-bit lane of `x` and `w` packs several values, whose products are added to that lane
/// of `sum`.
pub trait IntegerDot: Isa {
    /// What is added to each byte of `x`, for an instruction that takes it as unsigned.
    const ZERO_POINT: u8 = 0;

    /// Four bytes by four i8. No value may be -128.
    fn dot_8(self, sum: Self::I32, x: Self::I32, w: Self::I32) -> Self::I32;

    /// Two i16 by two i16.
    fn dot_16(self, sum: Self::I32, x: Self::I32, w: Self::I32) -> Self::I32;

    /// A lane from each of the first `values`.
    fn load_i16(self, values: &[i16]) -> Self::I32;
}

impl IntegerDot for GenericIsa {
    #[inline(always)]
    fn dot_8(self, mut sum: Self::I32, mut x: Self::I32, mut w: Self::I32) -> Self::I32 {
        let ops = self.i32();
        for _ in 0..4 {
            sum = ops.mul_add(ops.shift_right::<24>(x), ops.shift_right::<24>(w), sum);
            (x, w) = (ops.shift_left::<8>(x), ops.shift_left::<8>(w));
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

    #[inline(always)]
    fn load_i16(self, values: &[i16]) -> Self::I32 {
        const LANES: usize = size_of::<<GenericIsa as Isa>::I32>() / size_of::<i32>();
        self.i32().load(&std::array::from_fn::<_, LANES, _>(|lane| i32::from(values[lane])))
    }
}

#[cfg(target_arch = "x86_64")]
impl IntegerDot for Avx2Isa {
    /// Pairs of products are added in i16, which an unsigned `x` could overflow. So `w` takes its
    /// sign instead.
    #[inline(always)]
    fn dot_8(self, sum: Self::I32, x: Self::I32, w: Self::I32) -> Self::I32 {
        // SAFETY: `self` exists only if the CPU has AVX2.
        unsafe {
            let pairs = _mm256_maddubs_epi16(_mm256_abs_epi8(x.0), _mm256_sign_epi8(w.0, x.0));
            _mm256_add_epi32(sum.0, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1))).into()
        }
    }

    #[inline(always)]
    fn dot_16(self, sum: Self::I32, x: Self::I32, w: Self::I32) -> Self::I32 {
        // SAFETY: `self` exists only if the CPU has AVX2.
        unsafe { _mm256_add_epi32(sum.0, _mm256_madd_epi16(x.0, w.0)).into() }
    }

    #[inline(always)]
    fn load_i16(self, values: &[i16]) -> Self::I32 {
        // SAFETY: `self` exists only if the CPU has AVX2.
        unsafe { _mm256_cvtepi16_epi32(pod_read_unaligned(cast_slice(&values[..8]))).into() }
    }
}

#[cfg(target_arch = "x86_64")]
impl IntegerDot for Avx512Isa {
    const ZERO_POINT: u8 = 128;

    #[inline(always)]
    fn dot_8(self, sum: Self::I32, x: Self::I32, w: Self::I32) -> Self::I32 {
        // SAFETY: kernels get this type only from `run_avx512`, so the CPU has VNNI.
        unsafe { _mm512_dpbusd_epi32(sum.0, x.0, w.0).into() }
    }

    #[inline(always)]
    fn dot_16(self, sum: Self::I32, x: Self::I32, w: Self::I32) -> Self::I32 {
        // SAFETY: kernels get this type only from `run_avx512`, so the CPU has VNNI.
        unsafe { _mm512_dpwssd_epi32(sum.0, x.0, w.0).into() }
    }

    #[inline(always)]
    fn load_i16(self, values: &[i16]) -> Self::I32 {
        // SAFETY: `self` exists only if the CPU has AVX-512.
        unsafe { _mm512_cvtepi16_epi32(pod_read_unaligned(cast_slice(&values[..16]))).into() }
    }
}
