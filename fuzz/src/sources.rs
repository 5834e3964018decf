//! The sources that find their own folders, with a home that does not exist.

use std::{env, path::Path, sync::Arc};

use hoarder_adapters::sources::{self, Places};
use hoarder_application::sources::{Recognition, Source};

pub fn located() -> Vec<Arc<dyn Source>> {
    let (home, temp_dir) = (Path::new("/nonexistent"), &env::temp_dir());
    sources::located(&Places {
        home,
        current_dir: home,
        temp_dir,
        restored: home,
        variable: &|_| None,
    })
}

/// Whether `file` starts like one of the source's sessions.
pub fn recognises(source: &dyn Source, mut file: &[u8]) -> bool {
    matches!(source.format().recognise(&mut file).unwrap(), Recognition::Session(_))
}
