//! The columns that tie a session to its project and its parent.

use hoarder_application::index::ports::{IndexedSession, Links};
use rusqlite::{Connection, Result, params};

use super::{
    cached::{all, execute},
    rows,
};

pub fn are_due(db: &Connection) -> Result<bool> {
    db.prepare_cached("SELECT 1 FROM session WHERE project_id IS NULL")?.exists([])
}

pub fn all_if_any_is_due(db: &Connection) -> Result<Vec<(i64, IndexedSession)>> {
    if !are_due(db)? {
        return Ok(Vec::new());
    }
    all(db, &format!("SELECT {}, project FROM session", rows::SESSION_COLUMNS), [], rows::session)
}

/// Writes only a row that changes. Another process may have removed the parent meanwhile.
pub fn set(db: &Connection, number: i64, links: &Links) -> Result<()> {
    let sql = "UPDATE OR FAIL session SET (project_id, project_name, parent_id, subagent_of, folded_under)
            = (?2, ?3, ?4, (SELECT number FROM session WHERE number = ?5), (SELECT number FROM session WHERE number = ?6))
        WHERE number = ?1 AND (project_id, project_name, parent_id, subagent_of, folded_under) IS NOT (?2, ?3, ?4, ?5, ?6)";
    let Links { project_id, project, parent_id, subagent_of, folded_under } = links;
    execute(
        db,
        sql,
        params![number, project_id.to_string(), project, parent_id, subagent_of, folded_under],
    )
}

/// Unties the subagents of a session that is removed.
pub fn release(db: &Connection, number: i64) -> Result<()> {
    execute(db, "UPDATE OR FAIL session SET subagent_of = NULL WHERE subagent_of = ?", [number])?;
    execute(db, "UPDATE OR FAIL session SET folded_under = NULL WHERE folded_under = ?", [number])
}

/// Clears the links of a session's whole project, whose name may have come from that session alone.
pub fn forget_project_of(db: &Connection, number: i64) -> Result<()> {
    let sql = "UPDATE OR FAIL session SET project_id = NULL, project_name = NULL
        WHERE project_id = (SELECT project_id FROM session WHERE number = ?)";
    execute(db, sql, [number])
}
