//! Where PostgreSQL is, how to connect, and which of its errors pass by themselves.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use tokio_postgres::config::SslMode;
use tokio_postgres::{Client, Config, NoTls};
use tokio_postgres_rustls::MakeRustlsConnect;
use url::{Host, Url};

use crate::error::chain;
use crate::runtime::{RUNTIME, wait};
use crate::{Error, Result};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// A server that acknowledges nothing for this long is taken for gone.
const SILENCE: Duration = Duration::from_secs(15);
/// Classes and codes of SQLSTATE: lost connections, rollbacks after a conflict, lack of room, shutdowns and timeouts,
/// and a standby that is not promoted yet.
const PASSING: &[&str] = &["08", "40", "53", "57P01", "57P02", "57P03", "57P05", "25P03", "25006"];

#[derive(Clone)]
pub struct Server {
    config: Config,
    tls: Option<MakeRustlsConnect>,
    /// The URL without user, password and options.
    place: String,
}

impl fmt::Debug for Server {
    fn fmt(&self, output: &mut fmt::Formatter) -> fmt::Result {
        output.write_str(&self.place)
    }
}

impl Server {
    /// TLS always checks the certificate. It is on unless the server is on this machine or `sslmode` says otherwise.
    pub fn parse(text: &str) -> Result<Self> {
        let refuse = |why: &dyn fmt::Display| Error::Setting { name: "catalog", why: why.to_string() };
        let url = Url::parse(text.trim()).ok().filter(|url| matches!(url.scheme(), "postgres" | "postgresql"));
        let mut url = url.ok_or_else(|| refuse(&"write it as postgres://user:password@host:5432/database"))?;
        let option = |name| url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into_owned());
        let is_local = match url.host() {
            Some(Host::Ipv6(address)) => address.is_loopback(),
            Some(host) => {
                let host = host.to_string();
                host == "localhost" || host.parse().is_ok_and(|address: std::net::Ipv4Addr| address.is_loopback())
            }
            None => option("host").is_some_and(|host| host.starts_with('/')),
        };
        let mode = match option("sslmode").as_deref() {
            None if is_local => SslMode::Disable,
            Some("disable") => SslMode::Disable,
            Some("allow" | "prefer") => SslMode::Prefer,
            None | Some("require" | "verify-ca" | "verify-full") => SslMode::Require,
            Some(other) => return Err(refuse(&format!("`{other}` is no sslmode"))),
        };
        let authorities = option("sslrootcert").filter(|file| file != "system");
        let tls =
            (mode != SslMode::Disable).then(|| tls(authorities.as_deref())).transpose().map_err(|why| refuse(&why))?;
        let is_ours = |pair: &&str| pair.starts_with("sslmode=") || pair.starts_with("sslrootcert=");
        let rest =
            url.query().unwrap_or_default().split('&').filter(|pair| !is_ours(pair)).collect::<Vec<_>>().join("&");
        url.set_query(Some(&*rest).filter(|rest| !rest.is_empty()));
        let mut config: Config = url.as_str().parse().map_err(|error| refuse(&chain(&error)))?;
        config.ssl_mode(mode).application_name("souluo").connect_timeout(CONNECT_TIMEOUT).tcp_user_timeout(SILENCE);
        config.keepalives_idle(SILENCE / 3).keepalives_interval(SILENCE / 3);
        let place = format!("postgres://{}", &url[url::Position::BeforeHost..url::Position::AfterPath]);
        Ok(Self { config, tls, place })
    }

    pub fn place(&self) -> &str {
        &self.place
    }

    pub(super) fn connect(&self) -> Result<Client> {
        // The client's next call reports whatever ends the connection.
        let connect = async {
            Ok(match self.tls.clone() {
                Some(tls) => {
                    let (client, connection) = self.config.connect(tls).await?;
                    RUNTIME.spawn(connection);
                    client
                }
                None => {
                    let (client, connection) = self.config.connect(NoTls).await?;
                    RUNTIME.spawn(connection);
                    client
                }
            })
        };
        match wait(async { tokio::time::timeout(SILENCE, connect).await }) {
            Ok(connected) => connected.map_err(|error| self.failure(&error)),
            Err(_) => Err(self.error("it does not answer".to_owned(), true)),
        }
    }

    pub(super) fn failure(&self, error: &tokio_postgres::Error) -> Error {
        if let Some(refusal) = error.as_db_error() {
            let is_outage = PASSING.iter().any(|code| refusal.code().code().starts_with(code));
            return self.error(refusal.message().to_owned(), is_outage);
        }
        let what = chain(error);
        // rustls reports a certificate that it refuses as invalid data.
        let io = std::error::Error::source(error).and_then(|cause| cause.downcast_ref::<std::io::Error>());
        if error.is_closed() || io.is_some_and(|io| io.kind() != std::io::ErrorKind::InvalidData) {
            return self.error(what, true);
        }
        let hint = "; name its certificate authority with ?sslrootcert=FILE, or do without TLS with ?sslmode=disable";
        self.error(if what.contains("TLS") { what + hint } else { what }, false)
    }

    pub(super) fn error(&self, what: String, is_outage: bool) -> Error {
        Error::Service { name: "the catalog", place: self.place.clone(), what, is_outage }
    }
}

fn tls(authorities: Option<&str>) -> std::result::Result<MakeRustlsConnect, String> {
    let mut roots = rustls::RootCertStore::empty();
    match authorities {
        Some(file) => {
            let read =
                CertificateDer::pem_file_iter(file).and_then(Iterator::collect::<std::result::Result<Vec<_>, _>>);
            roots.add_parsable_certificates(read.map_err(|error| format!("cannot read {file}: {error}"))?)
        }
        None => roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs),
    };
    #[expect(deprecated, reason = "ring builds in seconds")]
    let builder = rustls::ClientConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()));
    let builder = builder.with_safe_default_protocol_versions().map_err(|error| error.to_string())?;
    Ok(MakeRustlsConnect::new(builder.with_root_certificates(roots).with_no_client_auth()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn other_machines_are_reached_by_tls_and_passwords_are_never_shown() {
        let parse = |url| Server::parse(url).unwrap();
        let remote = parse("postgres://me:secret@db.example:5433/search?connect_timeout=3");
        assert_eq!(
            (remote.config.get_ssl_mode(), format!("{remote:?}").as_str()),
            (SslMode::Require, "postgres://db.example:5433/search")
        );
        for url in ["postgres://me@127.0.0.1/a", "postgresql://localhost/a", "postgres://db.example/a?sslmode=disable"]
        {
            assert_eq!(parse(url).config.get_ssl_mode(), SslMode::Disable, "{url}");
        }
        for url in ["mysql://me:secret@db/a", "postgres://me:secret@db/a?sslmode=x", "postgres://me:secret@db/a?x=1"] {
            assert!(!Server::parse(url).unwrap_err().to_string().contains("secret"));
        }
    }
}
