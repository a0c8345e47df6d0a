//! Who is signed in. A cookie names a session, and says nothing of the token that opened it.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use souluo_engine::admin::{Record, random_token, record_name};
use souluo_engine::{Result, tokens_match};
use souluo_model::Timestamp;
use tokio::task::block_in_place;

use crate::app::App;

const IDLE_FOR: Duration = Duration::from_secs(12 * 3600);
/// A session's use is written down no more often than this.
const NOTE_USE_EVERY: Duration = Duration::from_secs(60);
pub const INVITATION_LASTS: Duration = Duration::from_secs(15 * 60);

#[derive(Clone, Serialize, Deserialize)]
pub struct Session {
    #[serde(skip)]
    pub id: String,
    /// Every form sends this back. Another site cannot read it.
    pub csrf: String,
    used: i64,
    pub notice: Option<Notice>,
}

impl Record for Session {
    const KIND: &str = "session";
    const MOST: u32 = 100;
}

/// What came of an action, for the screen that follows it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Notice {
    pub text: String,
    pub is_error: bool,
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl App {
    /// A new token ends all sessions.
    fn session_name(&self, id: &str) -> String {
        record_name(&self.tokens[1], id)
    }

    pub(super) fn open_session(&self) -> Result<Session> {
        let session = Session { id: random_token(), csrf: random_token(), used: Timestamp::now().0, notice: None };
        block_in_place(|| self.library.add_record(&self.session_name(&session.id), &session)).map(|()| session)
    }

    pub(super) fn find_session(&self, id: &str) -> Result<Option<Arc<Session>>> {
        let (found, now) =
            (block_in_place(|| self.library.record::<Session>(&self.session_name(id)))?, Timestamp::now());
        let Some(found) = found.filter(|found| now.since(Timestamp(found.used)) < IDLE_FOR) else { return Ok(None) };
        let session = Session { id: id.to_owned(), used: now.0, ..found };
        if now.since(Timestamp(found.used)) > NOTE_USE_EVERY {
            self.set_notice(&session, session.notice.clone());
        }
        Ok(Some(Arc::new(session)))
    }

    /// The console stays usable on a full disk, without its notices.
    pub(super) fn set_notice(&self, session: &Session, notice: Option<Notice>) {
        let (name, session) = (self.session_name(&session.id), Session { notice, ..session.clone() });
        let _ = block_in_place(|| self.library.change_record(&name, Some(&session)));
    }

    pub(super) fn close_session(&self, session: &Session) -> Result<()> {
        block_in_place(|| self.library.change_record::<Session>(&self.session_name(&session.id), None))
    }
}

/// A code that stands in for the token once, on the server whose terminal shows it.
#[derive(Default)]
pub struct Invitation(Mutex<Option<(String, Instant)>>);

impl Invitation {
    pub fn issue(&self) -> String {
        lock(&self.0).insert((random_token(), Instant::now())).0.clone()
    }

    pub fn redeem(&self, given: &str) -> bool {
        let is_valid =
            |(code, made): &mut (String, Instant)| tokens_match(code, given) && made.elapsed() < INVITATION_LASTS;
        lock(&self.0).take_if(is_valid).is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_invitation_works_once() {
        let invitation = Invitation::default();
        assert!(!invitation.redeem(""));
        let code = invitation.issue();
        assert_eq!(["wrong", &code, &code].map(|given| invitation.redeem(given)), [false, true, false]);
    }
}
