-- The tables of version 2. The upgrades add to them, in a new index too.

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
