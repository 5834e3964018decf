//! Runs one import at a time, in the background.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use maud::Markup;
use session_hoarder::{ImportOptions, Progress, Provider};

use super::report;
use crate::site::Site;

#[derive(Clone, Default)]
pub struct Importer(Arc<Mutex<Stage>>);

#[derive(Clone, Default)]
pub enum Stage {
    #[default]
    Idle,
    /// It has no progress until it has found the files.
    Running(Option<Progress>),
    /// With its report.
    Ended(Markup),
}

impl Importer {
    pub fn stage(&self) -> Stage {
        self.lock().clone()
    }

    /// Imports `only` that source, or else the enabled ones, unless an import is running.
    pub fn start(&self, site: &Site, only: Option<Provider>) {
        let mut stage = self.lock();
        if matches!(*stage, Stage::Running(_)) {
            return;
        }
        *stage = Stage::Running(None);
        let (listener, importer) = (self.clone(), self.clone());
        let hoarder = site.hoarder.with_progress(move |now| {
            if let Stage::Running(progress) = &mut *listener.lock() {
                *progress = Some(now);
            }
        });
        let site = site.clone();
        tokio::spawn(async move {
            let import = match only {
                Some(source) => hoarder.import_source(source, ImportOptions::default()).await,
                None => hoarder.import(ImportOptions::default()).await,
            };
            let report = match import {
                Ok(import) => report::finished(&site, &import),
                Err(error) => report::stopped(&error),
            };
            *importer.lock() = Stage::Ended(report);
        });
    }

    fn lock(&self) -> MutexGuard<'_, Stage> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
