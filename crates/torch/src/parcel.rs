//! Many small arrays that reach a device in one copy, for which the host does not wait.

use bytemuck::NoUninit;
use tch::kind::Element;
use tch::{Device, Kind, TchError, Tensor};

/// Enough for any element, and for a GPU's widest loads.
const ALIGNMENT: usize = 16;

/// Arrays laid end to end on the host. Filling it makes no call to libtorch.
#[derive(Default)]
pub struct Parcel(Vec<u8>);

/// Where an array lies in its parcel.
#[derive(Clone, Copy)]
pub struct Slot {
    start: i64,
    bytes: i64,
    kind: Kind,
}

/// A parcel in memory that its device can read without the host's help.
pub struct SealedParcel {
    bytes: Tensor,
    device: Device,
}

/// A parcel on its device, or queued to arrive before any later operation there.
pub struct Delivery(Tensor);

impl Parcel {
    pub fn push<T: Element + NoUninit>(&mut self, values: &[T]) -> Slot {
        let start = self.0.len().next_multiple_of(ALIGNMENT);
        self.0.resize(start, 0);
        self.0.extend_from_slice(bytemuck::cast_slice(values));
        Slot { start: start as i64, bytes: size_of_val(values) as i64, kind: T::KIND }
    }

    /// Any thread may do this, which leaves the device's own thread nothing to copy.
    pub fn seal(self, device: Device) -> Result<SealedParcel, TchError> {
        Ok(SealedParcel { bytes: pinned(Tensor::f_from_slice(&self.0)?, device)?, device })
    }
}

impl Slot {
    /// The number of values.
    pub fn count(self) -> i64 {
        self.bytes / self.kind.elt_size_in_bytes() as i64
    }
}

impl SealedParcel {
    /// libtorch does not reuse pinned memory until the copy from it has finished.
    pub fn send(self) -> Result<Delivery, TchError> {
        let (non_blocking, always_copy) = (true, false);
        Ok(Delivery(self.bytes.f_to_device_(
            self.device,
            Kind::Uint8,
            non_blocking,
            always_copy,
        )?))
    }
}

impl Delivery {
    /// A view, so it costs the device nothing.
    pub fn get(&self, slot: Slot) -> Result<Tensor, TchError> {
        self.0.f_narrow(0, slot.start, slot.bytes)?.f_view_dtype(slot.kind)
    }
}

/// `host` in memory that `device` can read and write without the host's help.
pub(crate) fn pinned(host: Tensor, device: Device) -> Result<Tensor, TchError> {
    // `pin_memory` is the same, but warns at every call that names a device.
    if device.is_cuda() { host.f_internal_pin_memory(device) } else { Ok(host) }
}

/// A matrix of zeros with a 1 at each of `places`, which count row by row.
pub fn ones_at(places: &Tensor, shape: [i64; 2], kind: Kind) -> Result<Tensor, TchError> {
    let mut values = Tensor::f_zeros([shape[0] * shape[1]], (kind, places.device()))?;
    values.f_index_fill_(0, places, 1)?.f_view(shape)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arrays_of_any_type_and_length_arrive_as_they_were() -> Result<(), TchError> {
        let mut parcel = Parcel::default();
        let (odd, none) = (parcel.push(&[1, -2, 3]), parcel.push::<i64>(&[]));
        let (long, float) = (parcel.push(&[i64::MAX]), parcel.push(&[0.5f32]));
        let delivery = parcel.seal(Device::Cpu)?.send()?;
        assert_eq!(Vec::<i32>::try_from(delivery.get(odd)?)?, [1, -2, 3]);
        assert_eq!((odd.count(), delivery.get(none)?.numel()), (3, 0));
        assert_eq!(Vec::<i64>::try_from(delivery.get(long)?)?, [i64::MAX]);
        assert_eq!(Vec::<f32>::try_from(delivery.get(float)?)?, [0.5]);
        Ok(())
    }
}
