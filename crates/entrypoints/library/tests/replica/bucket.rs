//! An empty bucket for one test, which records Hoarder's requests and can fail or hold them.

use std::{
    collections::BTreeMap,
    fmt,
    io::Write,
    sync::{
        Arc, Mutex,
        atomic::{AtomicUsize, Ordering::SeqCst},
    },
    time::Duration,
};

use async_trait::async_trait;
use flate2::{Compression, write::GzEncoder};
use futures_util::{
    StreamExt, TryStreamExt,
    stream::{self, BoxStream},
};
use session_hoarder::{
    Digest,
    object_store::{
        CopyOptions, Error, GetOptions, GetResult, ListResult, MultipartUpload, ObjectMeta,
        ObjectStore, ObjectStoreExt, PutMode, PutMultipartOptions, PutOptions, PutPayload,
        PutResult, Result, memory::InMemory, path::Path, prefix::PrefixStore,
    },
};

use crate::minio::MINIO;

pub const OBJECTS: &str = "session-hoarder/objects/sha256/";
pub const RECORDS: &str = "session-hoarder/revisions/";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    Create,
    Overwrite,
    Head,
    Get,
    List,
    Delete,
}

#[derive(Clone, Debug)]
pub struct Request {
    /// How many requests for data came before it since the last [`Bucket::take_requests`].
    pub index: usize,
    pub verb: Verb,
    pub key: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Fail,
    /// It takes effect, and then fails.
    LoseReply,
    /// It waits until the rule says otherwise.
    Hold,
}

type Rule = Arc<dyn Fn(&Request) -> Option<Fate> + Send + Sync>;

#[derive(Clone)]
pub struct Bucket {
    store: Arc<dyn ObjectStore>,
    requests: Arc<Mutex<Vec<Request>>>,
    rule: Arc<Mutex<Rule>>,
    /// Each running request has a clone.
    running: Arc<Mutex<Arc<()>>>,
    busiest: Arc<AtomicUsize>,
}

pub fn empty_store() -> Arc<dyn ObjectStore> {
    static NEXT: AtomicUsize = AtomicUsize::new(0);
    match &*MINIO {
        Some(minio) => {
            Arc::new(PrefixStore::new(minio.store.clone(), NEXT.fetch_add(1, SeqCst).to_string()))
        }
        None => Arc::new(InMemory::new()),
    }
}

fn is_data(key: &str) -> bool {
    !key.contains("/changes") && !key.ends_with("/encryption.json")
}

pub fn object_key(bytes: impl AsRef<[u8]>) -> String {
    format!("{OBJECTS}{}.gz", Digest::of(bytes))
}

/// A gzip form that Hoarder would not make.
pub fn other_gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::none());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

impl Bucket {
    pub fn new() -> Self {
        Self::of(empty_store())
    }

    /// For a test that is about the local disk, and would only wait for a server.
    pub fn in_memory() -> Self {
        Self::of(Arc::new(InMemory::new()))
    }

    fn of(store: Arc<dyn ObjectStore>) -> Self {
        Self {
            store,
            requests: Arc::default(),
            rule: Arc::new(Mutex::new(Arc::new(|_| None))),
            running: Arc::default(),
            busiest: Arc::default(),
        }
    }

    /// Decides the fate of the requests for objects, records and notes.
    pub fn rule(&self, rule: impl Fn(&Request) -> Option<Fate> + Send + Sync + 'static) {
        self.rule_for_all(move |request| is_data(&request.key).then(|| rule(request))?);
    }

    pub fn rule_for_all(&self, rule: impl Fn(&Request) -> Option<Fate> + Send + Sync + 'static) {
        *self.rule.lock().unwrap() = Arc::new(rule);
    }

    pub fn heal(&self) {
        self.rule(|_| None);
    }

    pub fn take_all_requests(&self) -> Vec<Request> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }

    /// Without those for the marker and the announcements, which go with any other.
    pub fn take_requests(&self) -> Vec<Request> {
        self.take_all_requests().into_iter().filter(|it| is_data(&it.key)).collect()
    }

    pub fn take_verbs(&self) -> Vec<Verb> {
        self.take_requests().iter().map(|request| request.verb).collect()
    }

    pub fn running(&self) -> usize {
        Arc::strong_count(&self.running.lock().unwrap()) - 1
    }

    /// The most requests that ever ran at once.
    pub fn busiest(&self) -> usize {
        self.busiest.load(SeqCst)
    }

    /// The objects, records and notes.
    pub async fn contents(&self, prefix: &str) -> BTreeMap<String, Vec<u8>> {
        self.everything(prefix).await.into_iter().filter(|(key, _)| is_data(key)).collect()
    }

    /// This and the next two go behind Hoarder's back.
    pub async fn everything(&self, prefix: &str) -> BTreeMap<String, Vec<u8>> {
        let listed: Vec<_> = self.store.list(Some(&prefix.into())).try_collect().await.unwrap();
        let mut contents = BTreeMap::new();
        for ObjectMeta { location, .. } in listed {
            let bytes = self.store.get(&location).await.unwrap().bytes().await.unwrap();
            contents.insert(location.to_string(), bytes.to_vec());
        }
        contents
    }

    pub async fn set(&self, key: &str, bytes: impl Into<Vec<u8>>) {
        self.store.put(&key.into(), bytes.into().into()).await.unwrap();
    }

    pub async fn lose(&self, key: &str) {
        self.store.delete(&key.into()).await.unwrap();
    }

    pub async fn bytes(&self) -> u64 {
        self.contents("").await.values().map(|bytes| bytes.len() as u64).sum()
    }

    /// The key and the text of the only record with this revision number.
    pub async fn record(&self, revision: u32) -> (String, serde_json::Value) {
        let records = self.contents(RECORDS).await.into_iter();
        let mut records = records.filter_map(|(key, json)| {
            Some((key, serde_json::from_slice::<serde_json::Value>(&json).ok()?))
        });
        records.find(|(_, json)| json["record"]["revision"] == revision).unwrap()
    }

    async fn serve<T>(
        &self,
        verb: Verb,
        key: &Path,
        answer: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let request = {
            let mut requests = self.requests.lock().unwrap();
            let request = Request {
                index: requests.iter().filter(|it| is_data(&it.key)).count(),
                verb,
                key: key.to_string(),
            };
            requests.push(request.clone());
            request
        };
        let _running = is_data(&request.key).then(|| Arc::clone(&self.running.lock().unwrap()));
        self.busiest.fetch_max(self.running(), SeqCst);
        loop {
            let rule = self.rule.lock().unwrap().clone();
            match rule(&request) {
                None => return answer.await,
                Some(Fate::Hold) => tokio::time::sleep(Duration::from_millis(5)).await,
                Some(fate) => {
                    if fate == Fate::LoseReply {
                        drop(answer.await);
                    }
                    return Err(Error::Generic { store: "test", source: "injected fault".into() });
                }
            }
        }
    }
}

#[async_trait]
impl ObjectStore for Bucket {
    async fn put_opts(&self, key: &Path, body: PutPayload, how: PutOptions) -> Result<PutResult> {
        let verb = if how.mode == PutMode::Create { Verb::Create } else { Verb::Overwrite };
        self.serve(verb, key, self.store.put_opts(key, body, how)).await
    }

    async fn get_opts(&self, key: &Path, how: GetOptions) -> Result<GetResult> {
        let verb = if how.head { Verb::Head } else { Verb::Get };
        self.serve(verb, key, self.store.get_opts(key, how)).await
    }

    fn list(&self, prefix: Option<&Path>) -> BoxStream<'static, Result<ObjectMeta>> {
        let (this, prefix) = (self.clone(), prefix.cloned().unwrap_or_default());
        let listing = async move {
            let answer = async { Ok(this.store.list(Some(&prefix))) };
            this.serve(Verb::List, &prefix, answer).await
        };
        stream::once(listing).try_flatten().boxed()
    }

    fn list_with_offset(
        &self,
        prefix: Option<&Path>,
        offset: &Path,
    ) -> BoxStream<'static, Result<ObjectMeta>> {
        let (this, prefix, offset) =
            (self.clone(), prefix.cloned().unwrap_or_default(), offset.clone());
        let listing = async move {
            let answer = async { Ok(this.store.list_with_offset(Some(&prefix), &offset)) };
            this.serve(Verb::List, &prefix, answer).await
        };
        stream::once(listing).try_flatten().boxed()
    }

    fn delete_stream(
        &self,
        keys: BoxStream<'static, Result<Path>>,
    ) -> BoxStream<'static, Result<Path>> {
        let this = self.clone();
        let delete = move |key: Path| {
            let this = this.clone();
            async move { this.serve(Verb::Delete, &key, this.store.delete(&key)).await.map(|()| key) }
        };
        keys.and_then(delete).boxed()
    }

    async fn put_multipart_opts(
        &self,
        _: &Path,
        _: PutMultipartOptions,
    ) -> Result<Box<dyn MultipartUpload>> {
        panic!("every upload is one request")
    }

    async fn list_with_delimiter(&self, _: Option<&Path>) -> Result<ListResult> {
        panic!("listings are flat")
    }

    async fn copy_opts(&self, _: &Path, _: &Path, _: CopyOptions) -> Result<()> {
        panic!("Hoarder copies nothing in a bucket")
    }
}

impl fmt::Debug for Bucket {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Bucket")
    }
}

impl fmt::Display for Bucket {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a test's bucket")
    }
}
