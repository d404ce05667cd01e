//! One copy to the device and one back, each through pinned memory if the device is a GPU.

use tch::{Device, Kind, TchError, Tensor};

use crate::parcel::{Parcel, pinned};

/// Every input of a batch, gathered on the host. Reals lie together, so one launch rounds them all.
#[derive(Default)]
pub struct Staging {
    reals: Vec<f32>,
    indexes: Vec<i32>,
}

/// Where a list lies among those of its type.
#[derive(Clone, Copy)]
pub struct Indexes(i64, i64);
#[derive(Clone, Copy)]
pub struct Reals(i64, i64);

pub struct Uploaded {
    reals: Tensor,
    indexes: Tensor,
}

impl Staging {
    pub fn indexes(&mut self, values: impl IntoIterator<Item = usize>) -> Indexes {
        let start = self.indexes.len();
        self.indexes.extend(values.into_iter().map(|value| value as i32));
        Indexes(start as i64, (self.indexes.len() - start) as i64)
    }

    /// The first list is aligned as an allocation is.
    pub fn reals(&mut self, values: impl IntoIterator<Item = f32>) -> Reals {
        let start = self.reals.len();
        self.reals.extend(values);
        Reals(start as i64, (self.reals.len() - start) as i64)
    }

    /// Does not wait for the copy.
    pub fn upload(self, kind: Kind, device: Device) -> Result<Uploaded, TchError> {
        let mut parcel = Parcel::default();
        let (reals, indexes) = (parcel.push(&self.reals), parcel.push(&self.indexes));
        let delivery = parcel.seal(device)?.send()?;
        Ok(Uploaded {
            reals: delivery.get(reals)?.f_to_kind(kind)?,
            indexes: delivery.get(indexes)?,
        })
    }
}

impl Uploaded {
    pub fn indexes(&self, Indexes(start, count): Indexes) -> Result<Tensor, TchError> {
        self.indexes.f_narrow(0, start, count)
    }

    pub fn reals(&self, Reals(start, count): Reals) -> Result<Tensor, TchError> {
        self.reals.f_narrow(0, start, count)
    }
}

/// Where results land. It grows to the largest batch, and stays.
#[derive(Default)]
pub struct Landing(Option<Tensor>);

impl Landing {
    /// `values` must be `f32`. This is the only time in a batch that the host waits for the device.
    pub fn download(&mut self, values: &Tensor) -> Result<Vec<f32>, TchError> {
        let count = values.numel();
        let buffer = match self.0.take().filter(|buffer| buffer.numel() >= count) {
            Some(buffer) => buffer,
            None => {
                let size = count.next_power_of_two() as i64;
                pinned(Tensor::f_empty([size], tch::kind::FLOAT_CPU)?, values.device())?
            }
        };
        let mut landed = self.0.insert(buffer).f_narrow(0, 0, count as i64)?;
        landed.f_copy_(&values.f_reshape([-1])?)?;
        Vec::try_from(landed)
    }
}
