//! MCP's transport over stdin and stdout. Unlike rmcp's own, it answers every malformed request,
//! and a read that is waiting does not delay the exit.

use std::{
    io::{self, BufRead, Read},
    thread,
};

use rmcp::{
    ErrorData, RoleServer,
    model::{ClientJsonRpcMessage, RequestId, ServerJsonRpcMessage},
    transport::{Transport, async_rw::AsyncRwTransport},
};
use serde::{Deserialize, de::IgnoredAny};
use tokio::{
    io::{Empty, Stdout},
    sync::mpsc,
    task::JoinSet,
};

const MAX_LINE_BYTES: usize = 1_000_000;

pub struct Stdio {
    lines: mpsc::Receiver<Vec<u8>>,
    out: AsyncRwTransport<RoleServer, Empty, Stdout>,
    /// rmcp may drop a `receive` at any time, so the errors that it finds are sent by tasks.
    errors: JoinSet<io::Result<()>>,
}

impl Stdio {
    pub fn open() -> Self {
        let (sender, lines) = mpsc::channel(16);
        thread::spawn(move || read_lines(&sender));
        let out = AsyncRwTransport::new(tokio::io::empty(), tokio::io::stdout());
        Self { lines, out, errors: JoinSet::new() }
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        self.out.send(message)
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            while self.errors.try_join_next().is_some() {}
            let Some(line) = self.lines.recv().await else {
                while self.errors.join_next().await.is_some() {}
                return None;
            };
            match parse(&line) {
                Ok(Some(message)) => return Some(message),
                Ok(None) => {}
                Err(error) => drop(self.errors.spawn(self.out.send(*error))),
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        self.out.close().await
    }
}

/// Of a line that is too long, it keeps only enough to tell that.
fn read_lines(sender: &mpsc::Sender<Vec<u8>>) -> io::Result<()> {
    let mut stdin = io::stdin().lock();
    loop {
        let mut line = Vec::new();
        (&mut stdin).take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', &mut line)?;
        if line.len() > MAX_LINE_BYTES && !line.ends_with(b"\n") {
            stdin.skip_until(b'\n')?;
        }
        if line.is_empty() || sender.blocking_send(line).is_err() {
            return Ok(());
        }
    }
}

/// What can be told of a message whose other fields may be invalid.
#[derive(Deserialize)]
struct Envelope {
    id: Option<RequestId>,
    method: Option<IgnoredAny>,
    result: Option<IgnoredAny>,
    error: Option<IgnoredAny>,
}

/// Gives `None` for what needs no answer: a blank line, a response, or an invalid notification.
fn parse(line: &[u8]) -> Result<Option<ClientJsonRpcMessage>, Box<ServerJsonRpcMessage>> {
    let refuse = |error, id| Err(Box::new(ServerJsonRpcMessage::error(error, id)));
    let invalid = |why: String, id| refuse(ErrorData::invalid_request(why, None), id);
    if line.len() > MAX_LINE_BYTES {
        return invalid("the request is longer than the limit of 1 MB".into(), None);
    }
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii();
    let Envelope { id, method, result, error } = match serde_json::from_slice(line) {
        Ok(envelope) => envelope,
        Err(_) if line.is_empty() => return Ok(None),
        Err(why) if why.is_data() => return invalid("it is not a JSON-RPC request".into(), None),
        Err(why) => {
            return refuse(ErrorData::parse_error(format!("invalid JSON: {why}"), None), None);
        }
    };
    match serde_json::from_slice(line) {
        _ if result.or(error).is_some() => Ok(None),
        Ok(message) => Ok(Some(message)),
        Err(_) if id.is_none() && method.is_some() => Ok(None),
        Err(_) => invalid("it is not a valid MCP request".into(), id),
    }
}
