-- From version 3 to 4.

-- Sums of entries, which tallies.rs keeps. A row's key is that of its first entry.
CREATE TABLE tally (
    input INTEGER,
    output INTEGER,
    cache_read INTEGER,
    cache_write INTEGER,
    reasoning INTEGER,
    cost REAL,
    key INTEGER PRIMARY KEY,
    quarter INTEGER,
    model TEXT,
    usage_kind TEXT,
    messages INTEGER NOT NULL,
    list_cost REAL,
    unpriced_tokens REAL NOT NULL,
    repeats TEXT
);

-- An entry with a `holder` has its text and tokens under that key: see sharing.rs.
ALTER TABLE entry ADD holder INTEGER;
ALTER TABLE entry ADD checksum INTEGER;
CREATE INDEX entry_holder ON entry (holder) WHERE holder IS NOT NULL;
