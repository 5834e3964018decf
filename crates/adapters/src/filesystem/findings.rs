use std::{
    collections::{HashMap, HashSet},
    path::PathBuf,
};

use hoarder_application::{
    OrLog,
    archive::ports::{Coverage, Failure, Findings, KeyAtRisk},
    replica::{BucketFindings, Exchange, ReplicaFindings},
};
use hoarder_domain::Digest;

use super::FsCache;

const UPLOAD_FAILURE: &str = "cache/upload-failure.json";

impl FsCache {
    fn finding(&self, name: &str) -> PathBuf {
        self.disk.path("cache/health").join(name)
    }
}

/// Findings as small files under `cache/health/`.
impl Findings for FsCache {
    fn suspects(&self) -> HashSet<Digest> {
        self.disk
            .digests(&self.finding("suspects"), "")
            .or_log("read the cache")
            .unwrap_or_default()
    }

    fn set_suspect(&self, digest: Digest, suspect: bool) {
        self.disk.set_flag(&self.finding(&format!("suspects/{digest}")), suspect);
    }

    fn risks(&self, location: Digest) -> HashMap<Digest, KeyAtRisk> {
        let folder = self.finding(&format!("at-risk/{location}"));
        let digests: Vec<_> =
            self.disk.digests(&folder, ".json").or_log("read the cache").unwrap_or_default();
        let read = |digest| Some((digest, self.read(&folder.join(format!("{digest}.json")))?));
        digests.into_iter().filter_map(read).collect()
    }

    fn set_risk(&self, location: Digest, digest: Digest, risk: Option<&KeyAtRisk>) {
        let file = self.finding(&format!("at-risk/{location}/{digest}.json"));
        match risk {
            Some(risk) => self.write(&file, risk),
            None => self.disk.set_flag(&file, false),
        }
    }

    fn coverage(&self) -> Option<Coverage> {
        self.read(&self.finding("coverage.json"))
    }

    fn set_coverage(&self, coverage: &Coverage) {
        self.write(&self.finding("coverage.json"), coverage);
    }
}

impl ReplicaFindings for FsCache {
    fn upload_failure(&self) -> Option<Failure> {
        self.read(&self.disk.path(UPLOAD_FAILURE))
    }

    fn set_upload_failure(&self, failure: Option<&Failure>) {
        self.write_failure(&self.disk.path(UPLOAD_FAILURE), failure);
    }

    fn exchange(&self, location: Digest) -> Exchange {
        self.read(&self.disk.path(format!("cache/changes/{location}.json"))).unwrap_or_default()
    }

    fn set_exchange(&self, location: Digest, exchange: &Exchange) {
        self.write(&self.disk.path(format!("cache/changes/{location}.json")), exchange);
    }

    fn bucket(&self, location: Digest) -> BucketFindings {
        self.read(&self.finding(&format!("buckets/{location}.json"))).unwrap_or_default()
    }

    fn set_bucket(&self, location: Digest, findings: &BucketFindings) {
        self.write(&self.finding(&format!("buckets/{location}.json")), findings);
    }
}
