use std::{ops::Deref, time::Duration};

use indicatif::{ProgressBar, ProgressStyle};
use session_hoarder::{Hoarder, Progress};

/// A handle whose work moves a progress bar. The bar is cleared when this is dropped.
pub struct WithProgress(Hoarder, ProgressBar);

/// The bar shows only on a terminal.
pub fn with_progress(hoarder: &Hoarder, label: &'static str) -> WithProgress {
    with_bar(hoarder, label, "{spinner} {msg} {wide_bar} {human_pos}/{human_len}")
}

/// The same for work that counts bytes.
pub fn with_download_progress(hoarder: &Hoarder) -> WithProgress {
    with_bar(
        hoarder,
        "Downloading",
        "{spinner} {msg} {wide_bar} {decimal_bytes}/{decimal_total_bytes}",
    )
}

fn with_bar(hoarder: &Hoarder, label: &'static str, template: &str) -> WithProgress {
    let style = ProgressStyle::with_template(template);
    let bar = ProgressBar::no_length().with_style(style.expect("it is valid")).with_message(label);
    // One large file can take many seconds, in which the count stands still.
    bar.enable_steady_tick(Duration::from_millis(100));
    let shown = bar.clone();
    let hoarder = hoarder.with_progress(move |progress| show(&shown, progress));
    WithProgress(hoarder, bar)
}

fn show(bar: &ProgressBar, Progress { done, total }: Progress) {
    // Setting the length draws the bar, whereas setting the position does so only now and then.
    if bar.length() != Some(total as u64) {
        bar.set_length(total as u64);
    }
    bar.set_position(done as u64);
}

impl WithProgress {
    /// Shows the progress of work that another process does.
    pub fn show(&self, done: usize, total: usize) {
        show(&self.1, Progress { done, total });
    }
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
