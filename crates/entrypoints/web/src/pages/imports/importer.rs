//! Runs one import at a time, in the background.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use maud::Markup;
use session_hoarder::{Hoarder, ImportOptions, Progress, Provider};

use super::report;
use crate::site::Site;

#[derive(Clone, Default)]
pub struct Importer(Arc<Mutex<Stage>>);

#[derive(Clone, Default)]
pub enum Stage {
    #[default]
    Idle,
    /// With the name of the export that it reads, if it reads one.
    Running(Option<String>, Step),
    /// With its report.
    Ended(Markup),
}

#[derive(Clone, Copy)]
pub enum Step {
    /// How many of an export's bytes have arrived, and how many it has.
    Receiving(u64, u64),
    Searching,
    Archiving(Progress),
}

impl Importer {
    pub fn stage(&self) -> Stage {
        self.lock().clone()
    }

    /// Imports `only` that source, or else the enabled ones, unless an import is running.
    pub fn start(&self, site: &Site, only: Option<Provider>) {
        let (hoarder, site) = (self.following(site), site.clone());
        self.run(None, Step::Searching, async move {
            let import = match only {
                Some(source) => hoarder.import_source(source, ImportOptions::default()).await,
                None => hoarder.import(ImportOptions::default()).await,
            };
            match import {
                Ok(import) => report::finished(&site, &import, None).await,
                Err(error) => report::stopped(&error),
            }
        });
    }

    /// Starts `work`, which gives the report. Returns false if an import is already running.
    pub fn run(
        &self,
        export: Option<String>,
        first: Step,
        work: impl Future<Output = Markup> + Send + 'static,
    ) -> bool {
        let mut stage = self.lock();
        if matches!(*stage, Stage::Running(..)) {
            return false;
        }
        *stage = Stage::Running(export, first);
        let importer = self.clone();
        tokio::spawn(async move {
            let report = work.await;
            *importer.lock() = Stage::Ended(report);
        });
        true
    }

    pub fn advance(&self, to: Step) {
        if let Stage::Running(_, step) = &mut *self.lock() {
            *step = to;
        }
    }

    /// A handle whose progress the page shows.
    pub fn following(&self, site: &Site) -> Hoarder {
        let importer = self.clone();
        site.hoarder.with_progress(move |now| importer.advance(Step::Archiving(now)))
    }

    fn lock(&self) -> MutexGuard<'_, Stage> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
