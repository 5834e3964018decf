//! Sends what the archive writes as it comes, so that no file has to fit in memory.

use std::io::{self, Write};

use axum::body::Body as Stream;
use futures_util::{StreamExt, stream};
use session_hoarder::Error;
use tokio::sync::mpsc;

use crate::pages::session::text::plain;

/// A longer line is passed on in pieces.
const MAX_LINE_BYTES: usize = 1 << 20;
/// How much of such a line is searched for a code or a character that has not ended yet.
const MAX_CODE_BYTES: usize = 4096;

/// Streams what `write` writes. A failure before the first byte is returned as an error.
pub async fn streamed<F>(write: impl FnOnce(Pipe) -> F) -> session_hoarder::Result<Stream>
where
    F: Future<Output = session_hoarder::Result<()>> + Send + 'static,
{
    let (sender, mut pieces) = mpsc::channel(4);
    let writing = write(Pipe(sender.clone()));
    tokio::spawn(async move {
        if let Err(error) = writing.await {
            drop(sender.send(Err(error)).await);
        }
    });
    let first = pieces.recv().await.transpose()?;
    let rest = stream::poll_fn(move |context| pieces.poll_recv(context));
    Ok(Stream::from_stream(stream::iter(first.map(Ok)).chain(rest)))
}

/// Blocks until the browser reads, so write to it only from a blocking thread.
pub struct Pipe(mpsc::Sender<std::result::Result<Vec<u8>, Error>>);

impl Write for Pipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.blocking_send(Ok(bytes.to_vec())).map_err(|_| io::ErrorKind::BrokenPipe)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Passes on a text of a known length without its terminal codes. No code goes past the end of a line.
pub struct Readable<W> {
    out: W,
    held: Vec<u8>,
    /// How many bytes are still to come.
    left: u64,
}

impl<W> Readable<W> {
    pub fn new(out: W, bytes: u64) -> Self {
        Self { out, held: Vec::new(), left: bytes }
    }

    /// How much of what is held can be passed on, now that `new` bytes have been added.
    fn ready(&self, new: usize) -> usize {
        let all = self.held.len();
        let last = |among: usize, is_it: fn(&u8) -> bool| {
            self.held[all - among..].iter().rposition(is_it).map(|at| all - among + at)
        };
        match last(new, |byte| *byte == b'\n') {
            _ if self.left == 0 => all,
            Some(at) => at + 1,
            None if all <= MAX_LINE_BYTES => 0,
            None => last(MAX_CODE_BYTES, |byte| *byte == 0x1b)
                .or_else(|| last(MAX_CODE_BYTES, |byte| byte & 0xc0 != 0x80))
                .unwrap_or(all),
        }
    }
}

impl<W: Write> Write for Readable<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.held.extend_from_slice(bytes);
        self.left = self.left.saturating_sub(bytes.len() as u64);
        let ready = self.ready(bytes.len());
        self.out.write_all(plain(&String::from_utf8_lossy(&self.held[..ready])).as_bytes())?;
        self.held.drain(..ready);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
