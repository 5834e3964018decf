//! Downloads the usual models from Hugging Face.

use std::{io::Read, time::Duration};

use hoarder_application::{Cancel, Error, OnProgress, Progress, Result};
use hoarder_domain::Digest;
use url::Url;

use super::{
    Fault,
    model::{FILES, Role},
};

const HUB: &str = "https://huggingface.co";
/// How long the server may be silent.
const PATIENCE: Duration = Duration::from_secs(60);

/// One version of a model on Hugging Face. Both are under the Apache-2.0 licence.
pub struct Published {
    pub name: &'static str,
    commit: &'static str,
    /// The length and the SHA-256 of each of the [`FILES`].
    files: [(usize, &'static str); 4],
}

const VOCABULARY: (usize, &str) =
    (231_508, "07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3");

const EMBEDDER: Published = Published {
    name: "sentence-transformers/all-MiniLM-L6-v2",
    commit: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    files: [
        (612, "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41"),
        (350, "acb92769e8195aabd29b7b2137a9e6d6e25c476a4f15aa4355c233426c61576b"),
        VOCABULARY,
        (90_868_376, "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"),
    ],
};

const RERANKER: Published = Published {
    name: "cross-encoder/ms-marco-MiniLM-L6-v2",
    commit: "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    files: [
        (794, "380e02c93f431831be65d99a4e7e5f67c133985bf2e77d9d4eba46847190bacc"),
        (1_330, "a5c2e5a7b1a29a0702cd28c08a399b5ecc110c263009d17f7e3b415f25905fd8"),
        VOCABULARY,
        (90_870_598, "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae"),
    ],
};

impl Published {
    pub fn usual(role: Role) -> &'static Self {
        match role {
            Role::Embedder => &EMBEDDER,
            Role::Reranker => &RERANKER,
        }
    }

    /// The contents of its [`FILES`], each checked against its digest.
    pub fn download(
        &self,
        mirror: Option<&str>,
        cancel: &Cancel,
        on_progress: &OnProgress,
    ) -> Result<[Vec<u8>; 4]> {
        let hub = mirror.unwrap_or(HUB).trim_end_matches('/');
        let total = self.files.iter().map(|(length, _)| length).sum();
        let (mut contents, mut done) = (<[Vec<u8>; 4]>::default(), 0);
        for ((name, (length, digest)), bytes) in FILES.iter().zip(self.files).zip(&mut contents) {
            let url = format!("{hub}/{}/resolve/{}/{name}", self.name, self.commit);
            let mut fetch = || -> Result<(), Fault> {
                let client = reqwest::blocking::Client::builder().timeout(PATIENCE).build()?;
                let response = client.get(&url).send().and_then(|it| it.error_for_status());
                let mut body = response.map_err(reqwest::Error::without_url)?.take(length as u64);
                while let read @ 1.. = body.by_ref().take(1 << 16).read_to_end(bytes)? {
                    cancel.check()?;
                    done += read;
                    on_progress(Progress { done, total });
                }
                if bytes.len() < length {
                    return Err(format!("it ended after {} of {length} bytes", bytes.len()).into());
                }
                let is_right = Digest::of(&bytes).to_string() == digest;
                if is_right { Ok(()) } else { Err("it does not have the expected SHA-256".into()) }
            };
            let fetched = fetch();
            cancel.check()?;
            let url = without_login(&url);
            fetched.map_err(|fault| Error::ModelDownload { url, reason: root_cause(&*fault) })?;
        }
        Ok(contents)
    }
}

fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}

fn without_login(url: &str) -> String {
    let Ok(mut url) = Url::parse(url) else { return url.into() };
    // These fail only for an address that cannot have a login.
    let _ = (url.set_username(""), url.set_password(None));
    url.into()
}
