-- The views at the end are for people's own SQL, and are documented. The tables may change.

CREATE TABLE pass (parser INTEGER NOT NULL);

CREATE TABLE session (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    catalog TEXT NOT NULL UNIQUE,
    source TEXT NOT NULL,
    id TEXT NOT NULL,
    project TEXT,
    root TEXT,
    file TEXT,
    opening TEXT NOT NULL,
    title TEXT,
    entries INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    is_fork INTEGER NOT NULL,
    started_at INTEGER,
    updated_at INTEGER,
    texts INTEGER NOT NULL,
    words INTEGER NOT NULL,
    batches INTEGER NOT NULL,
    mark TEXT NOT NULL
);
-- Every search reads these for all sessions.
CREATE INDEX session_outline ON session (updated_at, texts, words);
CREATE INDEX session_cwd ON session (json_extract(opening, '$.cwd'), root);
CREATE INDEX session_fork ON session (is_fork) WHERE is_fork;

CREATE TABLE progress (session INTEGER PRIMARY KEY, state TEXT NOT NULL);

-- A key is the session's number times 4194304, plus the entry's position.
CREATE TABLE entry (
    key INTEGER PRIMARY KEY,
    id TEXT NOT NULL,
    parent_id TEXT,
    fingerprint INTEGER NOT NULL,
    id_is_made INTEGER NOT NULL,
    file INTEGER NOT NULL,
    setting INTEGER NOT NULL,
    standing INTEGER NOT NULL,
    copy_of INTEGER,
    type TEXT NOT NULL,
    role TEXT,
    at INTEGER,
    line INTEGER NOT NULL,
    offset INTEGER NOT NULL,
    length INTEGER NOT NULL,
    tools TEXT,
    tool_call_id TEXT,
    is_error INTEGER,
    provider TEXT,
    model TEXT,
    response_model TEXT,
    selected_model TEXT,
    effort TEXT,
    stop_reason TEXT,
    usage_kind TEXT,
    input INTEGER,
    output INTEGER,
    cache_read INTEGER,
    cache_write INTEGER,
    reasoning INTEGER,
    cost REAL,
    detail TEXT
);
CREATE INDEX entry_fingerprint ON entry (fingerprint);
CREATE INDEX entry_veil ON entry (key) WHERE type = 'context_edit' OR (role = 'bashExecution' AND detail IS NOT NULL);
CREATE INDEX entry_copy ON entry (copy_of) WHERE copy_of IS NOT NULL;

CREATE TABLE text (key INTEGER PRIMARY KEY, content TEXT NOT NULL);
CREATE TABLE fact (key INTEGER NOT NULL, kind TEXT NOT NULL, value TEXT NOT NULL, subject TEXT, PRIMARY KEY (key, kind, value)) WITHOUT ROWID;
CREATE TABLE problem (session INTEGER NOT NULL, file INTEGER NOT NULL, line INTEGER NOT NULL, text TEXT NOT NULL, PRIMARY KEY (session, file, line, text)) WITHOUT ROWID;

-- Hoarder cuts the text into tokens itself, so the tokenizer only has to split at spaces.
CREATE VIRTUAL TABLE conversation_fts USING fts5(words, parts, content='', contentless_delete=1, tokenize='ascii');
CREATE VIRTUAL TABLE output_fts USING fts5(words, parts, content='', contentless_delete=1, tokenize='ascii');
INSERT INTO conversation_fts (conversation_fts, rank) VALUES ('hashsize', 8000000), ('automerge', 16), ('crisismerge', 32);
INSERT INTO output_fts (output_fts, rank) VALUES ('hashsize', 16000000), ('automerge', 16), ('crisismerge', 32);
CREATE TABLE word (word TEXT PRIMARY KEY) WITHOUT ROWID;

CREATE VIEW sessions AS SELECT
    id AS session_id,
    file AS session_file,
    json_extract(opening, '$.version') AS version,
    json_extract(opening, '$.cwd') AS cwd,
    json_extract(opening, '$.started_at') AS created_at,
    json_extract(opening, '$.parent') AS parent_session,
    entries AS entry_count,
    bytes AS file_size,
    source,
    project,
    substr(catalog, 1, 64) AS repository_id,
    title,
    strftime('%Y-%m-%dT%H:%M:%fZ', updated_at / 1000.0, 'unixepoch') AS updated_at,
    root
FROM session;

CREATE VIEW entries AS SELECT
    e.key AS rowid,
    s.id AS session_id,
    e.id AS entry_id,
    e.parent_id,
    e.type AS entry_type,
    strftime('%Y-%m-%dT%H:%M:%fZ', e.at / 1000.0, 'unixepoch') AS timestamp,
    e.role,
    CASE e.role WHEN 'toolResult' THEN e.tools END AS tool_name,
    e.tool_call_id,
    e.provider,
    e.model,
    e.stop_reason,
    e.is_error,
    json_extract(e.detail, '$.model.provider') AS model_change_provider,
    json_extract(e.detail, '$.model.id') AS model_change_model_id,
    json_extract(e.detail, '$.effort') AS thinking_level,
    CASE e.type WHEN 'compaction' THEN t.content END AS compaction_summary,
    json_extract(e.detail, '$.firstKept') AS compaction_first_kept_entry_id,
    json_extract(e.detail, '$.tokensBefore') AS compaction_tokens_before,
    CASE e.type WHEN 'branch_summary' THEN t.content END AS branch_summary,
    json_extract(e.detail, '$.from') AS branch_from_id,
    json_extract(e.detail, '$.source') AS custom_type,
    CASE e.type WHEN 'label' THEN json_extract(e.detail, '$.target') END AS label_target_id,
    json_extract(e.detail, '$.label') AS label,
    json_extract(e.detail, '$.name') AS session_name,
    t.content AS text_content,
    e.line,
    CASE e.standing WHEN 0 THEN 'active' WHEN 1 THEN 'abandoned' WHEN 2 THEN 'lost' ELSE 'replaced' END AS standing,
    e.copy_of IS NOT NULL AS is_copy,
    e.response_model,
    e.selected_model,
    e.effort AS reasoning_effort,
    e.usage_kind,
    e.input AS input_tokens,
    e.output AS output_tokens,
    e.cache_read AS cache_read_tokens,
    e.cache_write AS cache_write_tokens,
    e.reasoning AS reasoning_tokens,
    e.cost AS estimated_cost
FROM session s
JOIN entry e ON e.key BETWEEN s.number * 4194304 AND s.number * 4194304 + 4194303
LEFT JOIN text t USING (key);

CREATE VIEW facts AS SELECT s.id AS session_id, e.id AS entry_id, f.kind, f.value, f.subject
FROM fact f JOIN entry e USING (key) JOIN session s ON s.number = f.key / 4194304;

CREATE VIEW problems AS SELECT s.id AS session_id, p.line, p.text AS problem
FROM problem p JOIN session s ON s.number = p.session;
