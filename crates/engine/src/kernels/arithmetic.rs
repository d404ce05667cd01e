//! What a product does with one vector of packed words, at each precision.

use rten_simd::Simd;
use rten_simd::ops::{NumOps, ToFloat};

use super::dot::IntegerDot;

pub trait Arithmetic {
    /// Adds the products of the values packed in each lane.
    fn multiply_add<I: IntegerDot>(isa: I, sum: I::I32, x: I::I32, w: I::I32) -> I::I32;

    #[inline(always)]
    fn to_float<I: IntegerDot>(isa: I, sum: I::I32) -> I::F32 {
        isa.i32().to_float(sum)
    }
}

pub struct Int8;
pub struct Int16;
pub struct F32;

impl Arithmetic for Int8 {
    #[inline(always)]
    fn multiply_add<I: IntegerDot>(isa: I, sum: I::I32, x: I::I32, w: I::I32) -> I::I32 {
        isa.dot_8(sum, x, w)
    }
}

impl Arithmetic for Int16 {
    #[inline(always)]
    fn multiply_add<I: IntegerDot>(isa: I, sum: I::I32, x: I::I32, w: I::I32) -> I::I32 {
        isa.dot_16(sum, x, w)
    }
}

impl Arithmetic for F32 {
    #[inline(always)]
    fn multiply_add<I: IntegerDot>(isa: I, sum: I::I32, x: I::I32, w: I::I32) -> I::I32 {
        let [x, w, sum]: [I::F32; 3] =
            [x.reinterpret_cast(), w.reinterpret_cast(), sum.reinterpret_cast()];
        isa.f32().mul_add(x, w, sum).reinterpret_cast()
    }

    #[inline(always)]
    fn to_float<I: IntegerDot>(_: I, sum: I::I32) -> I::F32 {
        sum.reinterpret_cast()
    }
}
