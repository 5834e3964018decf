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
