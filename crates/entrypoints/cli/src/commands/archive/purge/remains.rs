//! Describes what a purge leaves, in a few lines however much that is.

use std::{collections::BTreeMap, path::PathBuf};

use session_hoarder::{BucketKey, CatalogKey, Hoarder, Remains, RemotePurge, report};

use crate::output::count;

/// How many items of one kind the text lists. A long session has thousands of keys.
const SHOWN: usize = 10;

fn listed(items: &[String]) -> impl Iterator<Item = String> {
    let more = items.len().saturating_sub(SHOWN);
    let more = (more > 0).then(|| format!("and {more} more, which --json lists"));
    items.iter().take(SHOWN).cloned().chain(more).map(|item| format!("    {item}"))
}

pub fn describe(remains: &Remains, hoarder: &Hoarder) -> Vec<String> {
    let paths = |paths: &[PathBuf]| report::each(paths, report::path_text);
    let names = |keys: &[CatalogKey]| report::each(keys, |key| remains.id_of(key).to_owned());
    let mut forks = names(&remains.forks);
    forks.extend(remains.forks_unknown.iter().map(|why| format!("perhaps others, because {why}")));
    let databases = report::each(&remains.databases, |(_, error)| error.to_string());
    let shared = remains.shared_objects.iter();
    let shared =
        shared.map(|(digest, keys)| format!("{}, of {}", digest.short(), names(keys).join(", ")));
    let object =
        |digest| hoarder.root().join(format!("objects/sha256/{digest}.gz")).display().to_string();
    let unnamed = remains.unnamed_objects.iter().map(object).collect();

    let report::Remains { files, containers, .. } = report::Remains::of(remains);
    let groups: [(_, Vec<String>); 9] = [
        ("Session files", files),
        (
            "Files that may hold other sessions too (delete the session in its agent, or the whole export)",
            containers,
        ),
        ("Sidecars", paths(&remains.sidecars)),
        ("Its subagents, and sessions that share its entries (purge each separately)", forks),
        ("Objects that other sessions also use (purge those to erase them)", shared.collect()),
        ("Objects that belong to no known session", unnamed),
        ("Git catalogs, which hold no text", paths(&remains.git_catalogs)),
        ("Project databases", databases),
        (
            "Bucket keys (--json lists them, and --remote deletes those under the selected prefix)",
            by_bucket(&remains.bucket_keys),
        ),
    ];
    let mut lines = Vec::new();
    for (title, items) in groups.into_iter().filter(|(_, items)| !items.is_empty()) {
        lines.push(format!("  {title}:"));
        lines.extend(listed(&items));
    }
    if !lines.is_empty() {
        lines.insert(0, "Left for you to delete or clean:".into());
    }
    if !remains.dependents.is_empty() {
        lines.push(
            "These sessions continue the purged session. They lose its turns, and cannot be \
             resumed without its files:"
                .into(),
        );
        lines.extend(names(&remains.dependents).iter().map(|name| format!("  {name}")));
    }
    lines
}

/// A line for each bucket, with its number of keys.
pub fn by_bucket(keys: &[BucketKey]) -> Vec<String> {
    let mut buckets = BTreeMap::<_, usize>::new();
    for BucketKey { target_id, endpoint, bucket, key, .. } in keys {
        let (path, folders) = (format!("/{key}"), ["/objects/", "/revisions/", "/memory/"]);
        let prefix = &path[..folders.iter().filter_map(|it| path.rfind(it)).max().unwrap_or(0)];
        let address = match (bucket, endpoint) {
            (Some(bucket), Some(endpoint)) => format!("s3://{bucket}{prefix} at {endpoint}"),
            (Some(bucket), None) => format!("s3://{bucket}{prefix}"),
            (None, _) => format!("the target {target_id:?}"),
        };
        *buckets.entry(address).or_default() += 1;
    }
    buckets
        .into_iter()
        .map(|(address, keys)| format!("{} in {address}", count(keys, "key")))
        .collect()
}

pub fn describe_remote(purge: &RemotePurge) -> Vec<String> {
    let RemotePurge { target, deleted, shared, old_versions, .. } = purge;
    let mut lines = vec![match deleted {
        0 => format!("{target} has no key left to delete"),
        _ => format!("Deleted {} from {target}", count(*deleted, "key")),
    }];
    if *shared > 0 {
        lines.push(format!("Kept {} there that other sessions need", count(*shared, "object")));
    }
    if !old_versions.is_empty() {
        lines.push(format!(
            "The bucket has versioning, and still keeps the content of {}. Delete the old versions \
             with the service's tools:",
            count(old_versions.len(), "key")
        ));
        lines.extend(listed(old_versions));
    }
    lines
}
