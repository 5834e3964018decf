use std::{collections::HashSet, path::PathBuf};

use hoarder_application::health::ports::{BucketFindings, Coverage, Findings, ReadRefusal};
use hoarder_domain::Digest;

use super::FsNotes;

impl FsNotes {
    fn finding(&self, name: &str) -> PathBuf {
        self.0.path("cache/health").join(name)
    }
}

/// Findings as small files under `cache/health/`.
impl Findings for FsNotes {
    fn suspects(&self) -> HashSet<Digest> {
        self.0.digests(&self.finding("suspects"), "").unwrap_or_default()
    }

    /// A file without data can often be made even on a full disk.
    fn set_suspect(&self, digest: Digest, suspect: bool) {
        let file = self.finding(&format!("suspects/{digest}"));
        if suspect { drop(self.0.touch(&file)) } else { drop(self.0.remove(&file)) }
    }

    fn refusal(&self, object: Digest) -> Option<ReadRefusal> {
        self.read(&self.finding(&format!("refused/{object}.json")))
    }

    fn set_refusal(&self, object: Digest, refusal: Option<&ReadRefusal>) {
        let file = self.finding(&format!("refused/{object}.json"));
        match refusal {
            Some(refusal) => self.write(&file, refusal),
            None => drop(self.0.remove(&file)),
        }
    }

    fn coverage(&self) -> Option<Coverage> {
        self.read(&self.finding("coverage.json"))
    }

    fn set_coverage(&self, coverage: &Coverage) {
        self.write(&self.finding("coverage.json"), coverage);
    }

    fn bucket(&self, location: Digest) -> BucketFindings {
        self.read(&self.finding(&format!("buckets/{location}.json"))).unwrap_or_default()
    }

    fn set_bucket(&self, location: Digest, findings: &BucketFindings) {
        self.write(&self.finding(&format!("buckets/{location}.json")), findings);
    }
}
