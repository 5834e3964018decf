//! An entry in pi-archive's columns.

use std::path::Path;

use hoarder_application::{
    Result,
    project_database::{DatabaseError, ports::SessionRows},
};
use hoarder_domain::conversation::{Body, Entry, Kept, Opening};
use rusqlite::{OptionalExtension, ToSql, Transaction, params, params_from_iter};

use super::failed;

pub struct Rows<'a> {
    pub transaction: Transaction<'a>,
    pub id: &'a str,
    pub path: &'a Path,
}

impl SessionRows for Rows<'_> {
    fn progress(&self) -> Result<Option<String>, DatabaseError> {
        let sql = "SELECT state FROM hoarder_progress WHERE session_id = ?";
        let state = self.transaction.query_one(sql, [self.id], |row| row.get(0));
        state.optional().map_err(failed(self.path))
    }

    fn clear(&self) -> Result<(), DatabaseError> {
        let sql = "DELETE FROM entries WHERE session_id = ?";
        self.transaction.execute(sql, [self.id]).map(drop).map_err(failed(self.path))
    }

    fn add(&self, entry: &Entry, parent: Option<&str>, raw: &str) -> Result<bool, DatabaseError> {
        let (time, role) = (entry.at.map(String::from), entry.role());
        let role = role.filter(|_| entry.kind == "message");
        let text = Some(entry.full_text()).filter(|text| !text.is_empty());
        let mut columns: Vec<(&str, &dyn ToSql)> = vec![
            ("session_id", &self.id),
            ("entry_id", &entry.id),
            ("parent_id", &parent),
            ("entry_type", &entry.kind),
            ("timestamp", &time),
            ("role", &role),
            ("text_content", &text),
            ("raw_json", &raw),
        ];
        details(entry, |name, value| columns.push((name, value)));
        let (names, values): (Vec<_>, Vec<_>) = columns.into_iter().unzip();
        let (marks, names) = (vec!["?"; names.len()].join(", "), names.join(", "));
        let sql = format!("INSERT INTO entries ({names}) VALUES ({marks}) ON CONFLICT DO NOTHING");
        let statement = self.transaction.prepare_cached(&sql);
        let added = statement.and_then(|mut it| it.execute(params_from_iter(values)));
        added.map(|rows| rows > 0).map_err(failed(self.path))
    }

    fn commit(
        self: Box<Self>,
        opening: &Opening,
        file: &str,
        bytes: u64,
        progress: &str,
    ) -> Result<(), DatabaseError> {
        let Self { transaction, id, path } = *self;
        let Opening { version, cwd, started_at, parent, .. } = opening;
        let sql = "INSERT OR REPLACE INTO sessions VALUES (?1, ?2, ?3, ?4, ?5, ?6, \
                   (SELECT count(*) FROM entries WHERE session_id = ?1), ?7)";
        let values = params![id, file, version, cwd, started_at.map(String::from), parent, bytes];
        transaction.execute(sql, values).map_err(failed(path))?;
        let sql = "INSERT OR REPLACE INTO hoarder_progress VALUES (?, ?)";
        transaction.execute(sql, [id, progress]).map_err(failed(path))?;
        transaction.commit().map_err(failed(path))
    }
}

/// The columns that only some types of entry have.
fn details<'a>(entry: &'a Entry, mut set: impl FnMut(&'static str, &'a dyn ToSql)) {
    if let Some(model) = entry.model() {
        set("provider", &model.provider);
        set("model", &model.id);
    }
    match &entry.body {
        Body::Reply(reply) => set("stop_reason", &reply.stop_reason),
        Body::ToolResult { call_id, tool, is_error, .. } => {
            set("tool_name", tool);
            set("tool_call_id", call_id);
            set("is_error", is_error);
        }
        Body::ModelChange { model: Some(model) } => {
            set("model_change_provider", &model.provider);
            set("model_change_model_id", &model.id);
        }
        Body::EffortChange { effort } => set("thinking_level", effort),
        Body::Compaction { summary, first_kept, tokens_before } => {
            set("compaction_summary", summary);
            if let Some(Kept::Id(id)) = first_kept {
                set("compaction_first_kept_entry_id", id);
            }
            if tokens_before.is_some_and(|it| i64::try_from(it).is_ok()) {
                set("compaction_tokens_before", tokens_before);
            }
        }
        Body::BranchSummary { summary, from } => {
            set("branch_summary", summary);
            set("branch_from_id", from);
        }
        Body::Note { source, .. } | Body::Data { source } => set("custom_type", source),
        Body::Label { target, label } => {
            set("label_target_id", target);
            set("label", label);
        }
        Body::Name { name } => set("session_name", name),
        _ => {}
    }
}
