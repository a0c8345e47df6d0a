//! Fetches an IndexNow key file. Anyone can name its URL, so it gets no credentials and keeps to `exclude`.

use souluo_model::{Cause, PageUrl, Reason};

use super::{Ask, MAX_REDIRECTS, Network};
use crate::Fetched;
use crate::rules::options_key;

const MOST_BYTES: usize = 4096;
const MOST_UNPACKED_BYTES: usize = 1 << 16;

impl Network {
    /// The file's text, if the site itself serves it.
    pub(crate) async fn fetch_key_file(&self, location: &PageUrl) -> Result<String, Cause> {
        let ask = Ask { is_anonymous: true, ..Ask::head_of(MOST_BYTES) };
        let mut url = location.clone();
        for _ in 0..=MAX_REDIRECTS {
            if options_key(&url) != options_key(location) {
                return Err(Reason::OutOfScope.into());
            }
            if self.rules().excludes(&url) {
                return Err(Reason::ExcludedByPattern.into());
            }
            match Fetched::of(self.get(&url, &ask).await?.0, false)? {
                Fetched::Redirect { target, .. } => url = target,
                Fetched::Content { capture, .. } => {
                    return Ok(
                        String::from_utf8_lossy(&souluo_extract::decoded_body(&capture, MOST_UNPACKED_BYTES)?).into()
                    );
                }
                Fetched::Unchanged => break,
            }
        }
        Err(Reason::BadRedirect.into())
    }
}
