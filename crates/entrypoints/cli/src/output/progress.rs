use std::{ops::Deref, time::Duration};

use indicatif::{ProgressBar, ProgressStyle};
use session_hoarder::Hoarder;

/// A handle whose work moves a progress bar. The bar is cleared when this is dropped.
pub struct WithProgress(Hoarder, ProgressBar);

/// The bar shows only on a terminal.
pub fn with_progress(hoarder: &Hoarder, label: &'static str) -> WithProgress {
    let style = ProgressStyle::with_template("{spinner} {msg} {wide_bar} {human_pos}/{human_len}");
    let bar = ProgressBar::no_length().with_style(style.expect("it is valid")).with_message(label);
    // One large file can take many seconds, in which the count stands still.
    bar.enable_steady_tick(Duration::from_millis(100));
    let shown = bar.clone();
    let hoarder = hoarder.with_progress(move |progress| {
        shown.set_length(progress.total as u64);
        shown.set_position(progress.done as u64);
    });
    WithProgress(hoarder, bar)
}

impl Deref for WithProgress {
    type Target = Hoarder;

    fn deref(&self) -> &Hoarder {
        &self.0
    }
}

impl Drop for WithProgress {
    fn drop(&mut self) {
        self.1.finish_and_clear();
    }
}
