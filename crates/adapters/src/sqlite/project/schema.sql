-- pi-archive's layout, on which its users' SQL relies.

CREATE TABLE sessions (
    session_id TEXT PRIMARY KEY,
    session_file TEXT NOT NULL,
    version INTEGER,
    cwd TEXT,
    created_at TEXT,
    parent_session TEXT,
    entry_count INTEGER NOT NULL DEFAULT 0,
    file_size INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE entries (
    rowid INTEGER PRIMARY KEY,
    session_id TEXT NOT NULL,
    entry_id TEXT NOT NULL,
    parent_id TEXT,
    entry_type TEXT NOT NULL,
    timestamp TEXT,
    role TEXT,
    tool_name TEXT,
    tool_call_id TEXT,
    provider TEXT,
    model TEXT,
    stop_reason TEXT,
    is_error INTEGER,
    model_change_provider TEXT,
    model_change_model_id TEXT,
    thinking_level TEXT,
    compaction_summary TEXT,
    compaction_first_kept_entry_id TEXT,
    compaction_tokens_before INTEGER,
    branch_summary TEXT,
    branch_from_id TEXT,
    custom_type TEXT,
    label_target_id TEXT,
    label TEXT,
    session_name TEXT,
    text_content TEXT,
    raw_json TEXT NOT NULL,
    UNIQUE (session_id, entry_id)
);
CREATE INDEX entries_timestamp ON entries (timestamp);

CREATE VIRTUAL TABLE entries_fts USING fts5(text_content, content='entries', content_rowid='rowid');
CREATE TRIGGER entries_added AFTER INSERT ON entries BEGIN
    INSERT INTO entries_fts (rowid, text_content) VALUES (new.rowid, new.text_content);
END;
CREATE TRIGGER entries_removed AFTER DELETE ON entries BEGIN
    INSERT INTO entries_fts (entries_fts, rowid, text_content) VALUES ('delete', old.rowid, old.text_content);
END;

-- Hoarder's own notes.
CREATE TABLE hoarder_progress (session_id TEXT PRIMARY KEY, state TEXT NOT NULL);
CREATE TABLE hoarder_filled (filled INTEGER PRIMARY KEY);
