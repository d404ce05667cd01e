use std::borrow::Cow;
use std::time::Duration;
use std::{iter, thread};

use object_store::aws::{AmazonS3, AmazonS3Builder, AmazonS3ConfigKey};
use object_store::path::Path;
use object_store::{
    Attribute, ClientConfigKey, Error as StoreError, GetOptions, ListResult, ObjectStore,
    ObjectStoreExt, PutMode, PutOptions, PutPayload, RetryConfig, UpdateVersion,
};
use tokio::runtime::{Builder, Runtime};

use super::{Stamp, Storage, Stored, check_size};
use crate::layout::{Entry, Listing};
use crate::{Error, ModelName};

/// Longer than a folder's, since every listing is billed.
const POLL_INTERVAL: Duration = Duration::from_secs(2);
/// How long a silent bucket holds up a reader.
const PATIENCE: Duration = Duration::from_secs(5);
const TRANSFER_LIMIT: Duration = Duration::from_secs(300);
const RETRIES: usize = 2;
const PAUSE_BEFORE_REWRITING: Duration = Duration::from_millis(200);
/// Marks an object with a random token, by which a writer knows a write whose reply was lost.
const WRITE_ID: Attribute = Attribute::Metadata(Cow::Borrowed("write-id"));

pub struct Bucket {
    url: String,
    prefix: Path,
    reader: AmazonS3,
    /// Never retries by itself, since a write whose reply was lost would look like a conflict.
    writer: AmazonS3,
    /// Is `None` only while dropping.
    runtime: Option<Runtime>,
}

impl Bucket {
    /// `address` is `BUCKET/PREFIX`. Of `variables`, those that begin with `AWS_` are settings.
    pub fn connect(
        address: &str,
        variables: impl IntoIterator<Item = (String, String)>,
    ) -> Result<Self, Error> {
        let url = format!("s3://{address}");
        let (name, prefix) = address.split_once('/').unwrap_or((address, ""));
        let named = !name.is_empty()
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte));
        let prefix = Path::parse(prefix).ok().filter(|_| named);
        let prefix = prefix.ok_or_else(|| match address.rsplit_once('@') {
            Some((_credentials, rest)) => Error::Location(format!("s3://…@{rest}")),
            None => Error::Location(url.clone()),
        })?;

        #[expect(deprecated, reason = "the post-quantum provider is a large C library to build")]
        let provider = rustls::crypto::ring::default_provider();
        // It fails only if a provider is installed already.
        _ = provider.install_default();
        let writer = configure(variables).with_bucket_name(name);
        let reader = (writer.clone())
            .with_config(client(ClientConfigKey::ReadTimeout), format!("{PATIENCE:?}"));
        let build = |builder: AmazonS3Builder, max_retries| {
            let retry = RetryConfig { max_retries, retry_timeout: PATIENCE, ..Default::default() };
            builder.with_retry(retry).build().map_err(failure("open", &url))
        };
        let (reader, writer) = (build(reader, RETRIES)?, build(writer, 0)?);
        let runtime = (Builder::new_current_thread().enable_all().build())
            .map_err(|cause| Error::File { verb: "open", place: url.clone(), cause })?;
        Ok(Self { url, prefix, reader, writer, runtime: Some(runtime) })
    }

    fn wait_for<T>(&self, work: impl Future<Output = T>) -> T {
        self.runtime.as_ref().expect("the bucket has not been dropped").block_on(work)
    }

    fn list_under(&self, folder: &Path) -> Result<ListResult, Error> {
        let listing = self.wait_for(self.reader.list_with_delimiter(Some(folder)));
        listing.map_err(failure("list", &self.url))
    }

    fn has_write_id(&self, path: &Path, id: &str) -> Result<bool, StoreError> {
        let head = GetOptions { head: true, ..Default::default() };
        let object = self.wait_for(self.reader.get_opts(path, head))?;
        Ok(object.attributes.get(&WRITE_ID).is_some_and(|found| found.as_ref() == id))
    }

    fn locate(&self, model: &ModelName, entry: Entry) -> (Path, String) {
        let file_name = entry.file_name();
        let place = self.place(model, &file_name);
        (self.prefix.clone().join(model.as_str()).join(file_name), place)
    }
}

impl Storage for Bucket {
    fn root(&self) -> String {
        self.url.clone()
    }

    fn poll_interval(&self) -> Duration {
        POLL_INTERVAL
    }

    fn folders(&self) -> Result<Vec<String>, Error> {
        let folders = self.list_under(&self.prefix)?.common_prefixes;
        Ok(folders.iter().filter_map(Path::filename).map(String::from).collect())
    }

    fn list(&self, model: &ModelName) -> Result<Listing, Error> {
        let objects = self.list_under(&self.prefix.clone().join(model.as_str()))?.objects;
        let stamped = objects.iter().filter_map(|object| {
            let stamp = Stamp(format!("{:?}", (&object.e_tag, object.size, object.last_modified)));
            Some((object.location.filename()?.into(), stamp))
        });
        Ok(stamped.collect())
    }

    fn read(&self, model: &ModelName, entry: Entry) -> Result<Option<Stored>, Error> {
        let (path, place) = self.locate(model, entry);
        let object = match self.wait_for(self.reader.get(&path)) {
            Err(StoreError::NotFound { .. }) => return Ok(None),
            object => object.map_err(failure("read", &place))?,
        };
        if let Err(cause) = check_size(object.meta.size, entry) {
            return Err(Error::File { verb: "read", place, cause });
        }
        let tag = object.meta.e_tag.clone();
        let bytes = self.wait_for(object.bytes()).map_err(failure("read", &place))?;
        Ok(Some(Stored { bytes: bytes.into(), tag }))
    }

    fn write_if(
        &self,
        model: &ModelName,
        entry: Entry,
        expected: Option<&Stored>,
        bytes: &[u8],
    ) -> Result<bool, Error> {
        let (path, place) = self.locate(model, entry);
        let mode = expected.map_or(PutMode::Create, |stored| {
            PutMode::Update(UpdateVersion { e_tag: stored.tag.clone(), version: None })
        });
        let id = format!("{:032x}", fastrand::u128(..));
        let mut options = PutOptions::from(mode);
        options.attributes.insert(WRITE_ID, id.clone().into());
        let payload = PutPayload::from(bytes.to_vec());
        let put = || self.wait_for(self.writer.put_opts(&path, payload.clone(), options.clone()));

        let (mut outcome, mut retries) = (put(), 0);
        while retries < RETRIES && matches!(outcome, Err(StoreError::Generic { .. })) {
            thread::sleep(PAUSE_BEFORE_REWRITING);
            (outcome, retries) = (put(), retries + 1);
        }
        match outcome {
            Ok(_) => Ok(true),
            Err(StoreError::AlreadyExists { .. } | StoreError::Precondition { .. }) => {
                let is_ours = || self.has_write_id(&path, &id).map_err(failure("write", &place));
                match (retries > 0, entry) {
                    (true, _) if is_ours()? => Ok(true),
                    // The rival may have built on our write, and a rollback must not happen twice.
                    (true, Entry::Routing) => Err(Error::Uncertain(place)),
                    _ => Ok(false),
                }
            }
            Err(error) => Err(failure("write", &place)(error)),
        }
    }
}

impl Drop for Bucket {
    /// Dropping a runtime plainly would panic on an async thread.
    fn drop(&mut self) {
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}

fn configure(variables: impl IntoIterator<Item = (String, String)>) -> AmazonS3Builder {
    let mut builder = AmazonS3Builder::new()
        .with_config(client(ClientConfigKey::Timeout), format!("{TRANSFER_LIMIT:?}"));
    for (name, value) in variables.into_iter().filter(|(name, _)| name.starts_with("AWS_")) {
        let Ok(key) = name.to_ascii_lowercase().parse() else { continue };
        let is_endpoint =
            matches!(key, AmazonS3ConfigKey::Endpoint | AmazonS3ConfigKey::S3Endpoint);
        if is_endpoint && value.starts_with("http://") {
            builder = builder.with_allow_http(true);
        }
        builder = builder.with_config(key, value);
    }
    builder
}

fn client(key: ClientConfigKey) -> AmazonS3ConfigKey {
    AmazonS3ConfigKey::Client(key)
}

fn failure(verb: &'static str, place: &str) -> impl FnOnce(StoreError) -> Error {
    move |error| {
        let causes = iter::successors(Some(&error as &dyn std::error::Error), |e| e.source());
        let root = causes.last().map(ToString::to_string).unwrap_or_default();
        Error::Bucket { verb, place: place.into(), cause: without_body(&root) }
    }
}

/// Keeps only the code of an XML error, since the rest can repeat the request's credentials.
fn without_body(message: &str) -> String {
    let Some((before, body)) = message.split_once('<') else { return message.into() };
    let code = body.split_once("<Code>").and_then(|(_, rest)| rest.split('<').next());
    format!("{before}{}", code.unwrap_or_default())
}
