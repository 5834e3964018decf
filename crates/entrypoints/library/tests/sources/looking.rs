//! Ways to import a form, and to look at the result.

use std::{
    io::Read,
    path::{Path, PathBuf},
};

use flate2::read::MultiGzDecoder;
use session_hoarder::{
    Body, Conversation, Hit, Import, ImportOptions, Outcome, Search, Standing, Within,
};

use crate::{chat::Chat, forms::Form, helpers::snapshot, support::World};

impl World {
    /// Writes a chat, and imports it as its user would.
    pub async fn save(&self, form: &Form, chat: &Chat) -> Import {
        form.put(self, chat);
        self.collect(form).await
    }

    pub async fn collect(&self, form: &Form) -> Import {
        match form.is_download() {
            true => self.import_path(&self.home.join(form.folder)).await,
            false => self.import().await,
        }
    }

    pub async fn try_path(&self, path: &Path) -> Import {
        let options = ImportOptions { paths: vec![path.into()], ..ImportOptions::default() };
        self.hoarder().import(options).await.unwrap()
    }

    pub async fn import_path(&self, path: &Path) -> Import {
        let import = self.try_path(path).await;
        assert!(import.failures.is_empty(), "{:?}", import.failures);
        import
    }

    pub async fn read(&self, form: &Form) -> Conversation {
        self.hoarder().conversation(&form.name()).await.unwrap()
    }

    pub async fn hits(&self, word: &str) -> Vec<Hit> {
        self.hoarder().search(Search::for_text(word)).await.unwrap().hits
    }

    /// Fresh input, cached input, output, and the recorded cost in cents.
    pub async fn spent(&self) -> [u64; 4] {
        let usage = self.hoarder().stats(Within::default(), None).await.unwrap().totals.usage;
        let cents = usage.cost.map(|cost| (cost * 100.0).round() as u64);
        [usage.input, usage.cache_read, usage.output, cents].map(Option::unwrap_or_default)
    }

    /// The files of the archive that have `text`, as they are or gunzipped.
    pub fn traces(&self, text: &str) -> Vec<PathBuf> {
        let has = |bytes: &[u8]| regex::bytes::Regex::new(text).unwrap().is_match(bytes);
        let mut files = snapshot(&self.archive());
        files.retain(|_, bytes| {
            let mut plain = Vec::new();
            drop(MultiGzDecoder::new(&bytes[..]).read_to_end(&mut plain));
            has(if plain.is_empty() { bytes } else { &plain })
        });
        files.into_keys().collect()
    }
}

/// What [`World::spent`] should give after this many turns.
pub fn price(form: &Form, turns: u64) -> [u64; 4] {
    [("tokens", 100), ("cache", 40), ("tokens", 10), ("cost", 25)]
        .map(|(word, each)| if form.has(word) { each * turns } else { 0 })
}

/// The sessions that got a new revision.
pub fn archived(import: &Import) -> Vec<String> {
    let saved = import.checkpoints.iter().filter_map(|checkpoint| match &checkpoint.outcome {
        Outcome::Archived(saved) => Some(saved.session.to_string()),
        _ => None,
    });
    saved.collect()
}

/// The marked word of each prompt and reply with this standing, such as `quokka1 walrus1`.
pub fn said(conversation: &Conversation, standing: Standing) -> String {
    let steps = conversation.steps.iter().filter(|step| step.standing == standing);
    let spoken =
        steps.filter(|step| matches!(step.entry.body, Body::Prompt { .. } | Body::Reply(_)));
    let text = spoken.map(|step| step.entry.text()).collect::<Vec<_>>().join(" ");
    let is_marked = |word: &&str| word.starts_with("quokka") || word.starts_with("walrus");
    text.split_whitespace().filter(is_marked).collect::<Vec<_>>().join(" ")
}

/// A module for each of these forms, with a test that gives it to each of these functions.
macro_rules! for_forms {
    ($tests:tt: $($form:ident)*) => { $($crate::looking::for_forms!(@one $form $tests);)* };
    (@one $form:ident [$($test:ident),*]) => {
        #[allow(non_snake_case, reason = "it has its form's name")]
        mod $form {
            $(#[tokio::test]
            async fn $test() {
                super::$test(&$crate::support::World::new(), &$crate::forms::$form).await;
            })*
        }
    };
}
pub(crate) use for_forms;
