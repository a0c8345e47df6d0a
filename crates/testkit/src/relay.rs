//! A TCP relay in front of a server, which a test can cut to stage an outage.

use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

pub struct Relay {
    pub address: SocketAddr,
    /// `None` while it is cut.
    connections: Arc<Mutex<Option<Vec<TcpStream>>>>,
}

impl Relay {
    pub fn to(server: SocketAddr) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let relay = Self { address: listener.local_addr().unwrap(), connections: Arc::new(Some(Vec::new()).into()) };
        let connections = Arc::clone(&relay.connections);
        std::thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let mut connections = connections.lock().unwrap();
                let (Some(open), Ok(server)) = (connections.as_mut(), TcpStream::connect(server)) else { continue };
                for (from, to) in [(&client, &server), (&server, &client)] {
                    let (mut from, mut to) = (from.try_clone().unwrap(), to.try_clone().unwrap());
                    to.set_nodelay(true).unwrap();
                    std::thread::spawn(move || (std::io::copy(&mut from, &mut to), to.shutdown(Shutdown::Both)));
                }
                open.push(client);
            }
        });
        relay
    }

    /// Ends all connections, and each new one at once.
    pub fn cut(&self) {
        self.connections
            .lock()
            .unwrap()
            .take()
            .iter()
            .flatten()
            .for_each(|client| drop(client.shutdown(Shutdown::Both)));
    }

    pub fn mend(&self) {
        self.connections.lock().unwrap().get_or_insert_default();
    }
}
