//! A listener on loopback that ends with its test.

use super::{TIME_LIMIT, command, path};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

pub struct Server {
    process: Child,
    pub address: SocketAddr,
}

impl Server {
    /// Starts the command that `listen` gives for a free port, and waits until it listens.
    pub fn start(listen: impl FnOnce(u16) -> Command) -> Self {
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let process = listen(address.port()).env("PATH", path()).stderr(Stdio::null()).spawn().unwrap();
        let (server, began) = (Self { process, address }, Instant::now());
        while TcpStream::connect(address).is_err() {
            assert!(began.elapsed() < TIME_LIMIT, "the server does not listen");
            std::thread::sleep(Duration::from_millis(20));
        }
        server
    }

    /// `frog-game` with the options `game`, behind socat with further listening `options`.
    pub fn socat(options: &str, game: &str) -> Self {
        Self::start(|port| {
            let mut socat = Command::new("socat");
            socat.arg(format!("TCP-LISTEN:{port},bind=127.0.0.1,reuseaddr,fork{options}"));
            socat.arg(format!("EXEC:frog-game {game}"));
            socat
        })
    }
}

/// With SIGTERM, which make passes on to its socat.
impl Drop for Server {
    fn drop(&mut self) {
        command("sh").args(["-c", "kill $0", &self.process.id().to_string()]).assert().success();
        self.process.wait().unwrap();
    }
}
