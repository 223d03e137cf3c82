//! A listener on loopback that ends with its test. It takes its port from the kernel and holds it from then
//! on, so no other test can have the same one.

use super::{TIME_LIMIT, command, make_args, process};
use assert_cmd::output::OutputResult;
use std::io::{self, BufRead, BufReader};
use std::net::{SocketAddr, TcpStream};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::thread;

pub struct Server {
    pub address: SocketAddr,
    listener: Listener,
}

struct Listener(Child);

impl Server {
    /// Starts a command that listens on port 0, and waits until it names its address on stderr.
    pub fn start(command: &mut Command) -> Self {
        // If its stdin were a socket, as under ssh, bash would read `.bashrc`.
        let mut listener = Listener(command.stdin(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap());
        let (log, (found, addresses)) = (BufReader::new(listener.0.stderr.take().unwrap()), mpsc::channel());
        // The log is read to its end, or a full pipe would stop the server.
        thread::spawn(move || {
            for line in log.lines().map_while(Result::ok) {
                let _ = line.split([' ', ';']).find_map(|word| word.parse().ok()).map(|address| found.send(address));
            }
        });
        Self { address: addresses.recv_timeout(TIME_LIMIT).expect("the server does not listen"), listener }
    }

    /// `frog-game` with the options `game`, behind socat with further listening `options`.
    pub fn socat(options: &str, game: &str) -> Self {
        Self::start(socat("TCP-LISTEN", options).arg(format!("EXEC:frog-game {game}")))
    }

    /// `frog-game` with the options `game`, behind `make serve`.
    pub fn make_serve(game: &str) -> Self {
        Self::start(process("make").args(make_args(&["serve", "PORT=0", &format!("GAME={game}")])))
    }

    /// Connects `count` players while the listener is stopped, so that on any machine they all wait in its queue.
    /// The command that was started must be the listener itself, or become it with `exec`.
    pub fn connect_at_once(&self, count: usize) -> Vec<TcpStream> {
        self.listener.signal("STOP").unwrap();
        let players: io::Result<_> =
            (0..count).map(|_| TcpStream::connect_timeout(&self.address, TIME_LIMIT)).collect();
        self.listener.signal("CONT").unwrap();
        players.expect("the listen queue has no room for a player")
    }
}

impl Listener {
    fn signal(&self, name: &str) -> OutputResult {
        command("sh").args(["-c", "kill -s $0 $1", name, &self.0.id().to_string()]).ok()
    }
}

/// A socat with its first address, a listener of this `kind`.
pub fn socat(kind: &str, options: &str) -> Command {
    let mut socat = process("socat");
    socat.args(["-d", "-d", &format!("{kind}:0,bind=127.0.0.1,fork{options}")]);
    socat
}

/// With SIGTERM, which make passes on to its socat.
impl Drop for Listener {
    fn drop(&mut self) {
        let _ = self.signal("TERM");
        let _ = self.0.wait();
    }
}
