//! Where PostgreSQL is, how to connect, and which of its errors pass by themselves.

use std::fmt;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use tokio_postgres::config::{Host, SslMode, TargetSessionAttrs};
use tokio_postgres::{Client, Config, NoTls};
use tokio_postgres_rustls::MakeRustlsConnect;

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
        let (address, query) = text.trim().split_once('?').unwrap_or((text.trim(), ""));
        // With a `?` in the password, the cut has gone through it.
        let is_cut_badly = query.split('=').next().is_some_and(|start| start.contains('@'));
        if is_cut_badly || !["postgres://", "postgresql://"].iter().any(|scheme| address.starts_with(scheme)) {
            return Err(refuse(
                &"write it as postgres://user:password@host:5432/database, with a `?` in the password as %3F",
            ));
        }
        // The library knows neither `sslrootcert` nor all modes.
        let option =
            |name| url::form_urlencoded::parse(query.as_bytes()).find(|(key, _)| key == name).map(|(_, value)| value);
        let rest: Vec<_> = query
            .split('&')
            .filter(|pair| !pair.starts_with("sslmode=") && !pair.starts_with("sslrootcert="))
            .collect();
        let mut config: Config =
            format!("{address}?{}", rest.join("&")).parse().map_err(|error| refuse(&chain(&error)))?;
        let is_local = |host: &Host| match host {
            Host::Tcp(name) => name == "localhost" || name.parse().is_ok_and(|address: IpAddr| address.is_loopback()),
            Host::Unix(_) => true,
        };
        let is_local =
            config.get_hosts().iter().all(is_local) && config.get_hostaddrs().iter().all(IpAddr::is_loopback);
        let authorities = option("sslrootcert");
        let mode = match option("sslmode").as_deref() {
            None if is_local && authorities.is_none() => SslMode::Disable,
            Some("disable") => SslMode::Disable,
            Some("allow" | "prefer") => SslMode::Prefer,
            None | Some("require" | "verify-ca" | "verify-full") => SslMode::Require,
            Some(other) => return Err(refuse(&format!("`{other}` is no sslmode"))),
        };
        let tls = (mode != SslMode::Disable).then(|| tls(authorities.as_deref().filter(|&file| file != "system")));
        let tls = tls.transpose().map_err(|why| refuse(&why))?;
        if let (None, Ok(password)) = (config.get_password(), std::env::var("PGPASSWORD")) {
            config.password(password);
        }
        if config.get_hosts().len() > 1 {
            config.target_session_attrs(TargetSessionAttrs::ReadWrite);
        }
        config.ssl_mode(mode).application_name("souluo").connect_timeout(CONNECT_TIMEOUT).tcp_user_timeout(SILENCE);
        config.keepalives_idle(SILENCE / 3).keepalives_interval(SILENCE / 3);
        let place = format!(
            "postgres://{}",
            address.rsplit(['@']).next().unwrap_or_default().rsplit("://").next().unwrap_or_default()
        );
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
    if roots.is_empty() {
        return Err(format!("{} holds no certificate", authorities.unwrap_or("this system's store of authorities")));
    }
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
        let several = parse("postgres://me:se/cret@localhost:1,db.example:2/a");
        assert_eq!(
            (several.config.get_ssl_mode(), several.place()),
            (SslMode::Require, "postgres://localhost:1,db.example:2/a")
        );
        for url in ["postgres://me@127.0.0.1/a", "postgresql://localhost/a", "postgres://db.example/a?sslmode=disable"]
        {
            assert_eq!(parse(url).config.get_ssl_mode(), SslMode::Disable, "{url}");
        }
        for url in [
            "mysql://me:secret@db/a",
            "postgres://me:secret@db/a?sslmode=x",
            "postgres://me:secret@db/a?x=1",
            "postgres://me:secret?secret@db/a",
        ] {
            assert!(!Server::parse(url).unwrap_err().to_string().contains("secret"));
        }
    }
}
