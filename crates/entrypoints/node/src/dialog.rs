//! The core's questions, put to the user through one JavaScript function.

use async_trait::async_trait;
use napi::{Status, bindgen_prelude::Promise, threadsafe_function::ThreadsafeFunction};
use napi_derive::napi;
use session_hoarder::{self as core, Dialog, words::size};

/// Something to put to the user. An answer of `undefined`, or a throw, cancels.
#[napi(discriminant = "type", discriminant_case = "camelCase")]
pub enum Question {
    /// Answer with one of the options.
    Choose { text: String, options: Vec<String> },
    /// Answer with a line of text. An empty one stands for `usual`.
    Ask { text: String, usual: Option<String> },
    /// Answer with any text to agree.
    Confirm { text: String },
    /// Only to be shown.
    Tell { text: String },
}

/// Puts a question to the user.
#[napi]
pub type Ask = ThreadsafeFunction<Question, Promise<Option<String>>, Question, Status, false>;

pub struct JsDialog(pub Ask);

impl JsDialog {
    async fn put(&self, question: Question) -> Option<String> {
        self.0.call_async_catch(question).await.ok()?.await.ok()?
    }

    pub async fn confirm(&self, text: String) -> bool {
        self.put(Question::Confirm { text }).await.is_some()
    }
}

#[async_trait]
impl Dialog for JsDialog {
    async fn choose(&self, question: &str, options: &[&str]) -> Option<usize> {
        let shown = options.iter().map(ToString::to_string).collect();
        let chosen = self.put(Question::Choose { text: question.into(), options: shown }).await?;
        options.iter().position(|option| *option == chosen)
    }

    async fn ask(&self, question: &str, default: Option<&str>) -> Option<String> {
        self.put(Question::Ask { text: question.into(), usual: default.map(Into::into) }).await
    }

    async fn tell(&self, text: &str) {
        self.put(Question::Tell { text: text.into() }).await;
    }
}

/// Runs `job`, and again with the user's consent if it turns out to need a large download.
pub async fn downloading<T, F: Future<Output = core::Result<T>>>(
    hoarder: &core::Hoarder,
    ask: Option<Ask>,
    job: impl Fn(core::Hoarder) -> F,
) -> core::Result<T> {
    let (bytes, ask) = match (job(hoarder.clone()).await, ask) {
        (Err(core::Error::LargeDownload { bytes }), Some(ask)) => (bytes, ask),
        (result, _) => return result,
    };
    match JsDialog(ask).confirm(format!("Download {} from S3?", size(bytes))).await {
        true => job(hoarder.allowing_large_downloads()).await,
        false => Err(core::Error::Cancelled),
    }
}
