//! Sessions and entries as rows.
//!
//! Writes use `OR FAIL`. Otherwise SQLite takes a savepoint to undo a half-done statement, which
//! makes FTS5 flush its memory. Any failure rolls back the whole transaction anyway.

use hoarder_application::index::ports::{Batch, IndexedSession, Row};
use hoarder_domain::{
    Time,
    archive::{CatalogKey, SessionId},
    conversation::{Body, Entry, Exclusion, Fact, Kept, Standing, Usage},
    search::{EntryKey, SessionSize},
};
use rusqlite::{Connection, Result, params, types::Type};
use serde::de::DeserializeOwned;
use serde_json::json;

use super::{cached::execute, sharing::Holding};

/// What [`session`] reads, except the last column, which is the project's name.
pub const SESSION_COLUMNS: &str = "number, catalog, source, id, project_id, root, file, opening, title, \
    updated_at, entries, bytes, texts, words, seen_remote, parent_id, folded_under";

/// Writes a batch's session, as a new one if it has no `number`, and returns its number.
pub fn put_session(
    db: &Connection,
    batch: &Batch,
    number: Option<i64>,
    batches: i64,
) -> Result<i64> {
    let indexed = &batch.session;
    let sql = match number {
        None => "INSERT OR FAIL INTO session VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,NULL,NULL,NULL,NULL,NULL)",
        Some(_) => "UPDATE OR FAIL session SET
            (project, root, file, opening, title, entries, bytes, is_fork, started_at, updated_at, texts, words, batches, mark, seen_remote, sidecar_title)
            = (?5, ?6, coalesce(?7, file), ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17, ?18, ?19, ?20),
            project_id = CASE WHEN (project, opening, seen_remote) IS (?5, ?8, ?19) THEN project_id END WHERE number = ?1",
    };
    db.prepare_cached(sql)?.execute(params![
        number,
        indexed.key.to_string(),
        indexed.session.provider.as_str(),
        indexed.session.id,
        indexed.project,
        indexed.root,
        indexed.file,
        json!(indexed.opening).to_string(),
        indexed.title,
        indexed.entries,
        indexed.bytes,
        indexed.opening.parent.is_some(),
        indexed.opening.started_at.map(Time::millis),
        indexed.updated_at.map(Time::millis),
        indexed.size.texts,
        indexed.size.words,
        batches,
        json!(batch.mark).to_string(),
        indexed.seen_remote.as_ref().map(|remote| json!(remote).to_string()),
        batch.sidecar_title,
    ])?;
    let number = number.unwrap_or_else(|| db.last_insert_rowid());
    execute(db, "DELETE FROM progress WHERE session = ?", [number])?;
    execute(db, "INSERT OR FAIL INTO progress VALUES (?, ?)", (number, &batch.progress))?;
    Ok(number)
}

/// Reads [`SESSION_COLUMNS`] and a project's name.
pub fn session(row: &rusqlite::Row<'_>) -> Result<(i64, IndexedSession)> {
    let provider = row.get::<_, String>(2)?.try_into().map_err(|_| unreadable(2))?;
    let session = IndexedSession {
        key: catalog_key(row, 1)?,
        session: SessionId { provider, id: row.get(3)? },
        project: row.get(17)?,
        project_id: row.get_ref(4)?.as_str_or_null()?.and_then(|id| id.parse().ok()),
        seen_remote: row.get_ref(14)?.as_str_or_null()?.map(|_| from_json(row, 14)).transpose()?,
        parent_id: row.get(15)?,
        folded_under: row.get(16)?,
        root: row.get(5)?,
        file: row.get(6)?,
        opening: from_json(row, 7)?,
        title: row.get(8)?,
        updated_at: time(row, 9)?,
        entries: row.get(10)?,
        bytes: row.get(11)?,
        size: SessionSize { texts: row.get(12)?, words: row.get(13)? },
    };
    Ok((row.get(0)?, session))
}

pub fn put_entry(db: &Connection, key: EntryKey, row: &Row, holding: Holding) -> Result<()> {
    let Row { entry, node, place, setting, .. } = row;
    let (reply, call_id, is_error) = match &entry.body {
        Body::Reply(reply) => (Some(reply), None, None),
        Body::ToolResult { call_id, is_error, .. } => (None, call_id.as_ref(), *is_error),
        _ => (None, None, None),
    };
    if !row.is_new {
        execute(db, "DELETE FROM entry WHERE key = ?", [key.0])?;
    }
    let usage = entry.usage.unwrap_or_default();
    let sql = "INSERT OR FAIL INTO entry VALUES (?,?,?,?,?,?,?,?,NULL,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)";
    db.prepare_cached(sql)?.execute(params![
        key.0,
        entry.id,
        row.parent,
        node.fingerprint,
        node.id_is_made,
        node.file,
        node.setting,
        node.standing as u8,
        entry.kind,
        entry.role(),
        entry.at.map(Time::millis),
        place.line,
        place.offset,
        place.length,
        tools(entry),
        call_id,
        is_error,
        entry.model().and_then(|model| model.provider.as_ref()),
        entry.model().map(|model| &model.id),
        reply.and_then(|reply| reply.response_model.as_ref()),
        setting.model.as_ref().map(|model| &model.id),
        reply.and_then(|reply| reply.effort.as_ref().or(setting.effort.as_ref())),
        reply.and_then(|reply| reply.stop_reason.as_ref()),
        entry.usage.map(|_| entry.usage_kind().name()),
        usage.input,
        usage.output,
        usage.cache_read,
        usage.cache_write,
        usage.reasoning,
        usage.cost,
        detail(entry),
        entry.billing.context.filter(|_| entry.usage.is_some()),
        entry.billing.cache_write_1h,
        entry.billing.fast,
        entry.billing.repeats,
        row.list_cost,
        holding.holder,
        holding.checksum,
    ])?;
    Ok(())
}

pub fn put_fact(db: &Connection, key: EntryKey, fact: &Fact) -> Result<()> {
    let unhashed = |subject| format!("? {subject}");
    let (kind, value, subject) = match fact {
        Fact::Read { path } => ("read", path, None),
        Fact::Changed { path } => ("changed", path, None),
        Fact::Commit { hash, subject } if hash.is_empty() => {
            ("commit", &unhashed(subject), Some(subject))
        }
        Fact::Commit { hash, subject } => {
            let sql = "DELETE FROM fact INDEXED BY fact_unhashed
                WHERE key BETWEEN ? AND ? AND kind = 'commit' AND value = ? AND value GLOB '[?] *'";
            execute(db, sql, (EntryKey::bounds(key.session()).0, key.0, unhashed(subject)))?;
            ("commit", hash, Some(subject))
        }
        Fact::PullRequest { url, title } => ("pull_request", url, Some(title)),
    };
    execute(db, "INSERT OR IGNORE INTO fact VALUES (?, ?, ?, ?)", (key.0, kind, value, subject))
}

/// The tool whose result an entry is, or those that it calls, with spaces between.
fn tools(entry: &Entry) -> Option<String> {
    if let Body::ToolResult { tool, .. } = &entry.body {
        return tool.clone();
    }
    let mut names: Vec<_> = entry.calls().map(|call| call.name.as_str()).collect();
    names.sort_unstable();
    names.dedup();
    (!names.is_empty()).then(|| names.join(" "))
}

/// The fields that only the rarer kinds of entry have.
fn detail(entry: &Entry) -> Option<String> {
    let detail = match &entry.body {
        Body::ModelChange { .. }
        | Body::EffortChange { .. }
        | Body::Label { .. }
        | Body::Name { .. } => json!(entry.body),
        Body::Data { source } | Body::Note { source, .. } => json!({ "source": source }),
        Body::BranchSummary { from, .. } => json!({ "from": from }),
        Body::Compaction { first_kept, tokens_before, .. } => {
            let first_kept = first_kept.as_ref().filter(|kept| matches!(kept, Kept::Id(_)));
            json!({ "firstKept": first_kept, "tokensBefore": tokens_before })
        }
        Body::Reply(reply) if reply.continues => json!({ "continues": true }),
        _ => json!(Exclusion::of(entry)?),
    };
    Some(detail.to_string())
}

/// Reads a row's first six columns.
pub fn usage(row: &rusqlite::Row<'_>) -> Result<Usage> {
    let (input, output, cache_read) = (row.get(0)?, row.get(1)?, row.get(2)?);
    let (cache_write, reasoning, cost) = (row.get(3)?, row.get(4)?, row.get(5)?);
    Ok(Usage { input, output, cache_read, cache_write, reasoning, cost })
}

pub fn catalog_key(row: &rusqlite::Row<'_>, column: usize) -> Result<CatalogKey> {
    CatalogKey::parse(row.get_ref(column)?.as_str()?).ok_or(unreadable(column))
}

pub fn from_json<T: DeserializeOwned>(row: &rusqlite::Row<'_>, column: usize) -> Result<T> {
    serde_json::from_str(row.get_ref(column)?.as_str()?).map_err(|_| unreadable(column))
}

pub fn time(row: &rusqlite::Row<'_>, column: usize) -> Result<Option<Time>> {
    Ok(row.get::<_, Option<i64>>(column)?.map(Time::from_millis))
}

pub fn standing(row: &rusqlite::Row<'_>, column: usize) -> Result<Standing> {
    Standing::ALL.get(row.get::<_, usize>(column)?).copied().ok_or(unreadable(column))
}

fn unreadable(column: usize) -> rusqlite::Error {
    rusqlite::Error::InvalidColumnType(column, String::new(), Type::Text)
}
