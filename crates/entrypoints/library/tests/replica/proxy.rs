//! An HTTP proxy in front of the S3 server, which sees each request's headers and can spoil its answer.

use std::{
    io::{self, BufRead, BufReader, Read, Write},
    net::{SocketAddr, TcpListener, TcpStream},
    sync::{Arc, Mutex},
    thread,
};

use crate::minio::KEY;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Forward,
    /// An error with this status and code, which echoes the access key as S3's do.
    Error(u16, &'static str),
    /// A reply with this status, this line of headers and this body.
    Reply(u16, &'static str, &'static str),
    /// The reply also has these lines of headers.
    WithHeaders(&'static str),
    /// A listing also has a key with a control character, spelled as Amazon S3 does.
    WithOddKey,
    /// The connection closes, and the server never sees the request.
    Dropped,
    /// The server acts on the request, and the connection closes.
    Lost,
    /// The same, with only the last byte of the reply to come.
    Cut,
    /// The connection stays open and silent.
    Hang,
    /// The same, with only the last byte of the reply to come.
    Stall,
}

#[derive(Default)]
struct State {
    /// The answers to the next requests. The last one goes on.
    answers: Vec<Answer>,
    /// What goes before those: for the requests about one key, the answers to a HEAD and to a GET.
    for_key: Option<(String, [Answer; 2])>,
    /// What goes before both: the answers to the requests whose head has this text.
    for_text: Option<(&'static str, Vec<Answer>)>,
    heads: Vec<String>,
    spoiled: Vec<Answer>,
}

pub struct Proxy {
    pub address: SocketAddr,
    state: Arc<Mutex<State>>,
}

impl Proxy {
    pub fn to(server: SocketAddr) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let proxy = Self { address: listener.local_addr().unwrap(), state: Arc::default() };
        proxy.answer(&[Answer::Forward]);
        let state = proxy.state.clone();
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let state = state.clone();
                thread::spawn(move || serve(&client, server, &state));
            }
        });
        proxy
    }

    pub fn answer(&self, answers: &[Answer]) {
        self.state.lock().unwrap().answers = answers.to_vec();
    }

    pub fn answer_for_key(&self, end_of_key: &str, head: Answer, get: Answer) {
        self.state.lock().unwrap().for_key = Some((format!("{end_of_key} HTTP"), [head, get]));
    }

    /// `text` is in lower case. The last answer goes on.
    pub fn answer_if(&self, text: &'static str, answers: &[Answer]) {
        self.state.lock().unwrap().for_text = Some((text, answers.to_vec()));
    }

    /// The first line and the headers of each request so far, in lower case.
    pub fn heads(&self) -> Vec<String> {
        self.state.lock().unwrap().heads.clone()
    }

    /// Each answer so far that was not the server's own.
    pub fn spoiled(&self) -> Vec<Answer> {
        self.state.lock().unwrap().spoiled.clone()
    }
}

/// Serves one request. Every reply closes its connection.
fn serve(mut client: &TcpStream, server: SocketAddr, state: &Mutex<State>) -> io::Result<()> {
    let (mut reader, mut head) = (BufReader::new(client), String::new());
    while reader.read_line(&mut head)? > 2 {}
    if !head.ends_with("\r\n\r\n") {
        return Ok(());
    }
    let lower = head.to_lowercase();
    let mut body = vec![0; content_length(&lower).unwrap_or(0)];
    reader.read_exact(&mut body)?;
    let answer = {
        let State { answers, for_key, for_text, heads, spoiled } = &mut *state.lock().unwrap();
        let next =
            |answers: &mut Vec<_>| if answers.len() > 1 { answers.remove(0) } else { answers[0] };
        let answer = match (for_text, for_key) {
            (Some((text, answers)), _) if lower.contains(*text) => next(answers),
            (_, Some((key, answers))) if head.contains(&*key) && !head.starts_with("PUT") => {
                answers[usize::from(head.starts_with("GET"))]
            }
            _ => next(answers),
        };
        heads.push(lower);
        spoiled.extend((answer != Answer::Forward).then_some(answer));
        answer
    };
    let forward = || {
        let (mut server, mut reply) = (TcpStream::connect(server)?, Vec::new());
        write!(server, "{}\r\nConnection: close\r\n\r\n", head.trim_end())?;
        // MinIO refuses a key that is taken without reading the body, and resets the connection.
        match server.write_all(&body).and(read_reply(&server, &head, &mut reply)) {
            Err(error) if reply.is_empty() => Err(error),
            _ => Ok(reply),
        }
    };
    let nearly_all = || forward().map(|reply| reply[..reply.len().saturating_sub(1)].to_vec());
    match answer {
        Answer::WithOddKey if head.contains("list-type=2") => {
            let reply = String::from_utf8(forward()?).unwrap();
            let page =
                &reply[reply.find("<?xml").unwrap()..reply.find("</ListBucketResult>").unwrap()];
            let entry =
                "<Key>a&#x1;</Key><Size>1</Size><LastModified>2026-03-01T10:00:00Z</LastModified>";
            let xml = format!("{page}<Contents>{entry}</Contents></ListBucketResult>");
            let headers = format!("Connection: close\r\nContent-Length: {}", xml.len());
            return write!(client, "HTTP/1.1 200 OK\r\n{headers}\r\n\r\n{xml}");
        }
        Answer::Forward | Answer::WithOddKey => return client.write_all(&forward()?),
        Answer::WithHeaders(headers) => {
            let mut reply = forward()?;
            let at = reply.iter().position(|byte| *byte == b'\n').map_or(0, |end| end + 1);
            reply.splice(at..at, format!("{headers}\r\n").into_bytes());
            return client.write_all(&reply);
        }
        Answer::Dropped => return Ok(()),
        Answer::Lost => return forward().map(drop),
        Answer::Cut => return client.write_all(&nearly_all()?),
        Answer::Error(status, code) => {
            let xml = format!("<Error><Code>{code}</Code><Message>{KEY}</Message></Error>");
            let headers = format!("Connection: close\r\nContent-Length: {}", xml.len());
            return write!(client, "HTTP/1.1 {status} Error\r\n{headers}\r\n\r\n{xml}");
        }
        Answer::Reply(status, header, body) => {
            let headers =
                format!("{header}\r\nConnection: close\r\nContent-Length: {}", body.len());
            return write!(client, "HTTP/1.1 {status} Error\r\n{headers}\r\n\r\n{body}");
        }
        Answer::Stall => client.write_all(&nearly_all()?)?,
        Answer::Hang => {}
    }
    reader.read_to_end(&mut Vec::new()).map(drop)
}

/// Reads no further than the reply's end, since SeaweedFS sometimes leaves the connection open.
fn read_reply(server: &TcpStream, request: &str, reply: &mut Vec<u8>) -> io::Result<()> {
    let mut reader = BufReader::new(server);
    while reader.read_until(b'\n', reply)? > 2 {}
    let head = String::from_utf8_lossy(reply).to_lowercase();
    if request.starts_with("HEAD") || head.starts_with("http/1.1 204") {
        return Ok(());
    }
    match content_length(&head) {
        Some(length) => drop(reader.take(length as u64).read_to_end(reply)?),
        None => while !reply.ends_with(b"\r\n0\r\n\r\n") && reader.read_until(b'\n', reply)? > 0 {},
    }
    Ok(())
}

fn content_length(head: &str) -> Option<usize> {
    head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok())
}
