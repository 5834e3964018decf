//! Erases the remains of deleted rows from a database's files.

use rusqlite::{Connection, Error, Result, ffi};

/// Deleting from a full-text table only marks its rows, and leaves their words in the list of words.
pub fn words(db: &Connection) -> Result<()> {
    let transaction = db.unchecked_transaction()?;
    transaction.execute_batch(
        "INSERT INTO conversation_fts (conversation_fts) VALUES ('optimize');
         INSERT INTO passage_fts (passage_fts) VALUES ('optimize');
         INSERT INTO output_fts (output_fts) VALUES ('optimize');
         CREATE VIRTUAL TABLE IF NOT EXISTS temp.vocabulary USING fts5vocab(main, conversation_fts, row);
         DELETE FROM word WHERE word NOT IN (SELECT term FROM temp.vocabulary)",
    )?;
    transaction.commit()
}

/// Rewrites the file without free pages or old bytes inside pages.
pub fn pages(db: &Connection) -> Result<()> {
    db.execute_batch("PRAGMA synchronous = FULL; VACUUM")
}

/// Checkpoints and empties the WAL. Fails as busy while anyone reads an earlier state.
pub fn log(db: &Connection) -> Result<()> {
    if db.query_one("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))? {
        let reason = Some("another process is still reading it".into());
        return Err(Error::SqliteFailure(ffi::Error::new(ffi::SQLITE_BUSY), reason));
    }
    Ok(())
}
