//! An archive's files in S3-compatible storage. An object is written once, whole.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::time::Duration;

use futures_util::TryStreamExt;
use object_store::aws::{AmazonS3, AmazonS3Builder, AmazonS3ConfigKey};
use object_store::path::Path;
use object_store::{BackoffConfig, ClientConfigKey, ObjectStore, ObjectStoreExt, RetryConfig};

use crate::error::chain;
use crate::runtime::{RUNTIME, wait};
use crate::{Error, Result};

/// After this, trouble counts as an outage. It is well within the time for which a worker may be silent.
const RETRY_FOR: Duration = Duration::from_secs(5);

pub struct Bucket {
    store: AmazonS3,
    prefix: Path,
    pub place: String,
}

impl fmt::Debug for Bucket {
    fn fmt(&self, output: &mut fmt::Formatter) -> fmt::Result {
        output.write_str(&self.place)
    }
}

impl Bucket {
    /// `place` is `bucket/prefix`. The endpoint and the credentials come from the `AWS_*` variables.
    pub fn new(place: &str) -> Result<Self> {
        let refuse = |why: &dyn fmt::Display| Error::Setting { name: "archive", why: why.to_string() };
        let (bucket, prefix) = place.split_once('/').unwrap_or((place, ""));
        if bucket.is_empty() || bucket.contains([':', '@']) {
            return Err(refuse(&"write it as s3://bucket/prefix, and give the credentials in AWS_* variables"));
        }
        let builder = AmazonS3Builder::from_env().with_bucket_name(bucket);
        let may_ask_machine =
            !std::env::var("AWS_EC2_METADATA_DISABLED").is_ok_and(|is| is.eq_ignore_ascii_case("true"));
        let sources = [
            AmazonS3ConfigKey::AccessKeyId,
            AmazonS3ConfigKey::WebIdentityTokenFile,
            AmazonS3ConfigKey::ContainerCredentialsRelativeUri,
            AmazonS3ConfigKey::ContainerCredentialsFullUri,
        ];
        let endpoint = [AmazonS3ConfigKey::S3Endpoint, AmazonS3ConfigKey::Endpoint]
            .iter()
            .find_map(|key| builder.get_config_value(key));
        // Only Amazon's own service takes the credentials of an Amazon machine.
        if sources.iter().all(|key| builder.get_config_value(key).is_none()) && (endpoint.is_some() || !may_ask_machine)
        {
            return Err(refuse(&"set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"));
        }
        let backoff = BackoffConfig { max_backoff: RETRY_FOR / 2, ..BackoffConfig::default() };
        let builder = builder
            .with_retry(RetryConfig { backoff, max_retries: 5, retry_timeout: RETRY_FOR })
            .with_config(AmazonS3ConfigKey::Client(ClientConfigKey::Timeout), "60s")
            .with_allow_http(endpoint.is_some_and(|endpoint| endpoint.starts_with("http://")));
        let _tls_is_set_up = RUNTIME.enter();
        Ok(Self {
            store: builder.build().map_err(|error| refuse(&error))?,
            prefix: Path::parse(prefix).map_err(|error| refuse(&error))?,
            place: format!("s3://{}", place.trim_end_matches('/')),
        })
    }

    fn path(&self, name: &str) -> Path {
        self.prefix.clone().join(name)
    }

    pub fn put(&self, name: &str, bytes: Vec<u8>) -> Result<()> {
        wait(self.store.put(&self.path(name), bytes.into())).map(drop).map_err(|error| self.failure(&error))
    }

    /// As much of `range` as the object has. `None` if there is no such object.
    pub fn get(&self, name: &str, range: Range<u64>) -> Result<Option<Vec<u8>>> {
        match wait(self.store.get_range(&self.path(name), range)) {
            Err(object_store::Error::NotFound { .. }) => Ok(None),
            // The object ends before the range starts.
            Err(error) if chain(&error).contains("status code: 416") => Ok(Some(Vec::new())),
            read => read.map(|bytes| Some(bytes.into())).map_err(|error| self.failure(&error)),
        }
    }

    pub fn delete(&self, name: &str) -> Result<()> {
        match wait(self.store.delete(&self.path(name))) {
            Err(object_store::Error::NotFound { .. }) => Ok(()),
            deleted => deleted.map_err(|error| self.failure(&error)),
        }
    }

    /// The size of each object right below the prefix whose name has a number.
    pub fn list(&self, number_of: fn(&str) -> Option<u64>) -> Result<BTreeMap<u64, u64>> {
        let listing = self.store.list(Some(&self.prefix)).try_fold(BTreeMap::new(), |mut files, object| async move {
            let name = object.location.filename().filter(|name| self.path(name) == object.location);
            files.extend(name.and_then(number_of).map(|number| (number, object.size)));
            Ok(files)
        });
        wait(listing).map_err(|error| self.failure(&error))
    }

    fn failure(&self, error: &object_store::Error) -> Error {
        let what = chain(error);
        // The library has a variant for few statuses, and tells the others in its message alone.
        let status = what.split_once("status code: ").and_then(|(_, rest)| rest.get(..3)?.parse::<u16>().ok());
        let is_outage = matches!(error, object_store::Error::Generic { .. })
            && match status {
                Some(status) => matches!(status, 408 | 429 | 500 | 502..) || what.contains("RequestTimeout"),
                None => !what.contains("certificate") && !what.contains("redirect"),
            };
        Error::Service { name: "the archive", place: self.place.clone(), what, is_outage }
    }
}
