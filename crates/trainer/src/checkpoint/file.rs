//! A checkpoint's bytes: a magic line, values and tensors in an order that both sides know, and a
//! SHA-256 of all that. They are streamed, so that no table is in memory twice.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, SeekFrom, Take, Write};
use std::path::Path;

use intent_torch::TorchError;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};
use tch::{Device, Kind, TchError, Tensor};
use tempfile::NamedTempFile;

const SIGNATURE: &[u8] = b"intent checkpoint";
/// The number changes whenever what follows does.
const MAGIC: &[u8] = b"intent checkpoint 1\n";
const CHECKSUM_BYTES: usize = 32;
const BLOCK_VALUES: usize = 1 << 20;

pub struct Writer {
    file: BufWriter<NamedTempFile>,
    checksum: Sha256,
}

pub struct Reader(Take<BufReader<File>>);

impl Writer {
    /// Only its owner can read `staging`. The name is fixed, so that killed runs leave at most one.
    pub fn create(staging: &Path) -> io::Result<Self> {
        remove_if_present(staging)?;
        let (folder, name) =
            staging.parent().zip(staging.file_name()).ok_or(io::ErrorKind::InvalidFilename)?;
        let file = tempfile::Builder::new().prefix(name).rand_bytes(0).tempfile_in(folder)?;
        let mut writer = Self { file: BufWriter::new(file), checksum: Sha256::new() };
        writer.bytes(MAGIC)?;
        Ok(writer)
    }

    pub fn value(&mut self, value: &impl Serialize) -> io::Result<()> {
        let json = serde_json::to_vec(value)?;
        self.bytes(&(json.len() as u64).to_le_bytes())?;
        self.bytes(&json)
    }

    pub fn tensor(&mut self, tensor: &Tensor) -> io::Result<()> {
        self.value(&tensor.size())?;
        for block in blocks(&tensor.f_contiguous().map_err(torch)?).map_err(torch)? {
            let mut bytes = room_for(&block);
            block.f_copy_data_u8(&mut bytes, block.numel()).map_err(torch)?;
            self.bytes(&bytes)?;
        }
        Ok(())
    }

    /// Replaces `path` atomically.
    pub fn commit(mut self, path: &Path) -> io::Result<()> {
        self.file.write_all(&self.checksum.finalize())?;
        let file = self.file.into_inner()?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        Ok(())
    }

    fn bytes(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.checksum.update(bytes);
        self.file.write_all(bytes)
    }
}

impl Reader {
    /// Checks the whole file before any of it is used.
    pub fn open(path: &Path) -> io::Result<Self> {
        let mut file = BufReader::with_capacity(BLOCK_VALUES, File::open(path)?);
        let length = file.get_ref().metadata()?.len();
        let content = length.saturating_sub((MAGIC.len() + CHECKSUM_BYTES) as u64);
        let mut magic = [0; MAGIC.len()];
        if content == 0 || file.read_exact(&mut magic).is_err() || magic != MAGIC {
            return Err(io::Error::other("it is cut short, or of another version"));
        }

        let (mut file, mut checksum) = (file.take(content), Sha256::new_with_prefix(MAGIC));
        while let block @ [_, ..] = file.fill_buf()? {
            checksum.update(block);
            let length = block.len();
            file.consume(length);
        }
        let (mut file, mut stored) = (file.into_inner(), [0; CHECKSUM_BYTES]);
        file.read_exact(&mut stored)?;
        if checksum.finalize()[..] != stored {
            return Err(io::Error::other("it is damaged"));
        }
        file.seek(SeekFrom::Start(MAGIC.len() as u64))?;
        Ok(Self(file.take(content)))
    }

    pub fn value<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        let mut length = [0; 8];
        self.0.read_exact(&mut length)?;
        Ok(serde_json::from_reader(self.0.by_ref().take(u64::from_le_bytes(length)))?)
    }

    /// One of f32.
    pub fn tensor(&mut self, device: Device) -> io::Result<Tensor> {
        let shape: Vec<i64> = self.value()?;
        let tensor = Tensor::f_empty(shape, (Kind::Float, device)).map_err(torch)?;
        self.values_of(&tensor)?;
        Ok(tensor)
    }

    /// Overwrites `tensor`, which must be of the stored shape and kind.
    pub fn fill(&mut self, tensor: &Tensor) -> io::Result<()> {
        if self.value::<Vec<i64>>()? != tensor.size() {
            return Err(io::Error::other("it holds another network"));
        }
        self.values_of(tensor)
    }

    fn values_of(&mut self, tensor: &Tensor) -> io::Result<()> {
        for mut block in blocks(tensor).map_err(torch)? {
            let mut bytes = room_for(&block);
            self.0.read_exact(&mut bytes)?;
            let values = Tensor::f_from_data_size(&bytes, &block.size(), block.kind());
            values.and_then(|values| block.f_copy_(&values)).map_err(torch)?;
        }
        Ok(())
    }
}

/// Whether `path` is a file that no run wrote, whole or in part, and so is not ours to replace.
pub fn is_foreign(path: &Path) -> io::Result<bool> {
    let mut start = Vec::new();
    if path.is_file() {
        File::open(path)?.take(SIGNATURE.len() as u64).read_to_end(&mut start)?;
    }
    Ok(!SIGNATURE.starts_with(&start))
}

pub fn remove_if_present(path: &Path) -> io::Result<()> {
    if fs::symlink_metadata(path).is_ok() { fs::remove_file(path) } else { Ok(()) }
}

/// Views of the whole tensor, in order.
fn blocks(tensor: &Tensor) -> Result<Vec<Tensor>, TchError> {
    tensor.f_detach()?.f_view([-1])?.f_split(BLOCK_VALUES as i64, 0)
}

fn room_for(block: &Tensor) -> Vec<u8> {
    vec![0; block.numel() * block.kind().elt_size_in_bytes()]
}

pub fn torch(error: TchError) -> io::Error {
    io::Error::other(TorchError::from(error).to_string())
}
