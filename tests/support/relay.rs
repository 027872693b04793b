//! A TCP relay on loopback, whose links can be cut.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

pub struct Relay {
    pub port: u16,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    links: Vec<TcpStream>,
    is_down: bool,
    /// The next link is cut once its client has sent this many times.
    cut_after: Option<usize>,
}

impl Relay {
    pub fn to(address: &str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let relay = Self { port: listener.local_addr().unwrap().port(), state: Arc::default() };
        let (state, target) = (relay.state.clone(), (address.to_string(), super::lab::PORT));
        thread::spawn(move || {
            for near in listener.incoming().flatten() {
                let mut state = state.lock().unwrap();
                let Some(far) = (!state.is_down).then(|| TcpStream::connect(&target).ok()).flatten() else { continue };
                for (from, to, sends) in [(&near, &far, state.cut_after.take()), (&far, &near, None)] {
                    let (mut from, mut to) = (from.try_clone().unwrap(), to.try_clone().unwrap());
                    to.set_nodelay(true).unwrap();
                    thread::spawn(move || {
                        let mut buffer = [0; 65536];
                        for _ in 0..sends.unwrap_or(usize::MAX) {
                            match from.read(&mut buffer) {
                                Ok(length @ 1..) if to.write_all(&buffer[..length]).is_ok() => {}
                                _ => break,
                            }
                        }
                        let _ = to.shutdown(Shutdown::Both);
                    });
                }
                state.links.extend([near, far]);
            }
        });
        relay
    }

    pub fn cut_next_after(&self, sends: usize) {
        self.state.lock().unwrap().cut_after = Some(sends);
    }

    /// Cuts every open link. While it is down, new ones are dropped too.
    pub fn cut(&self, stay_down: bool) {
        let mut state = self.state.lock().unwrap();
        state.is_down = stay_down;
        state.links.drain(..).for_each(|link| _ = link.shutdown(Shutdown::Both));
    }
}
