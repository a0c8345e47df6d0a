//! Accepts connections, and turns away those for which there is no room.

use std::io::ErrorKind;
use std::sync::Arc;
use std::time::Duration;

use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;

use super::clients::Clients;
use super::connection::{linger, serve};
use crate::app::App;
use crate::error::Failure;
use crate::guards::{Overload, RETRY_AFTER_SECONDS, subscriber};
use crate::routes::router;

/// Out of files, accepting fails at once each time. It waits for the connection that it has closed, or for any to end.
const PAUSE_AFTER_EVICTING: Duration = Duration::from_millis(1);
const PAUSE_AFTER_FAILING: Duration = Duration::from_millis(100);
/// Each takes a file. Past this many, a connection is closed without an answer.
const MOST_REFUSALS: usize = 128;

pub async fn accept(listener: TcpListener, app: Arc<App>, clients: Arc<Clients>) {
    let (router, refusals) = (router(Arc::clone(&app)).with_state(()), Arc::new(Semaphore::new(MOST_REFUSALS)));
    loop {
        let (stream, peer) = match listener.accept().await {
            Ok(accepted) => accepted,
            Err(error) if matches!(error.kind(), ErrorKind::ConnectionAborted | ErrorKind::ConnectionReset) => continue,
            Err(_) => {
                app.load.refuse(Overload::Files);
                let has_evicted = clients.evict_one(app.load.now());
                tokio::time::sleep(if has_evicted { PAUSE_AFTER_EVICTING } else { PAUSE_AFTER_FAILING }).await;
                continue;
            }
        };
        let capped = Some(peer.ip().to_canonical()).filter(|&address| !app.is_inside(address) && !app.trusts(address));
        match clients.admit(capped.map(subscriber), app.load.now()) {
            Ok(seat) => drop(tokio::spawn(serve(stream, peer, seat, router.clone(), Arc::clone(&app)))),
            Err(overload) => {
                let refusal = app.load.refuse(overload);
                if let Ok(turn) = Arc::clone(&refusals).try_acquire_owned() {
                    tokio::spawn(async move {
                        turn_away(stream, refusal).await;
                        drop(turn);
                    });
                }
            }
        }
    }
}

/// Without waiting for the request.
async fn turn_away(mut stream: TcpStream, Failure { status, message }: Failure) {
    let body = serde_json::json!({"error": message}).to_string();
    let reply = format!(
        "HTTP/1.1 {status}\r\nretry-after: {RETRY_AFTER_SECONDS}\r\nconnection: close\r\n\
         content-type: application/json\r\ncontent-length: {}\r\n\r\n{body}",
        body.len()
    );
    if stream.writable().await.and_then(|()| stream.try_write(reply.as_bytes())).is_ok() {
        linger(&mut stream).await;
    }
}
