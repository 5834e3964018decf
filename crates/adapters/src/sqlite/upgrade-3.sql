-- From version 2 to 3. The rows are kept, since those of a pruned session cannot be made again.

-- `project_id` and the columns after it are the links. It is NULL while they are due.
ALTER TABLE session ADD seen_remote TEXT;
ALTER TABLE session ADD sidecar_title TEXT;
ALTER TABLE session ADD project_id TEXT;
ALTER TABLE session ADD project_name TEXT;
ALTER TABLE session ADD parent_id TEXT;
ALTER TABLE session ADD subagent_of INTEGER;
ALTER TABLE session ADD folded_under INTEGER;
-- Every search reads these for all sessions.
DROP INDEX IF EXISTS session_outline;
CREATE INDEX session_outline ON session (updated_at, texts, words, folded_under);
CREATE INDEX session_place ON session (substr(catalog, 1, 64), json_extract(opening, '$.cwd', '$.remote'), project_id, project_name, project);
CREATE INDEX session_id ON session (id);
CREATE INDEX session_titled ON session (sidecar_title) WHERE sidecar_title IS NOT NULL;
CREATE INDEX session_unlinked ON session (project_id) WHERE project_id IS NULL;
CREATE INDEX session_subagent ON session (subagent_of) WHERE subagent_of IS NOT NULL;
CREATE INDEX session_folded ON session (folded_under) WHERE folded_under IS NOT NULL;

ALTER TABLE entry ADD context INTEGER;
ALTER TABLE entry ADD cache_write_1h INTEGER NOT NULL DEFAULT 0;
ALTER TABLE entry ADD fast INTEGER NOT NULL DEFAULT 0;
ALTER TABLE entry ADD repeats TEXT;
ALTER TABLE entry ADD list_cost REAL;
CREATE INDEX IF NOT EXISTS entry_removed ON entry (key) WHERE standing >= 2;
CREATE INDEX fact_unhashed ON fact (value) WHERE value GLOB '[?] *';

-- Ranking only asks which passages have a token, so positions are not stored.
CREATE VIRTUAL TABLE passage_fts USING fts5(tokens, content='', contentless_delete=1, detail=none, tokenize='ascii');
INSERT INTO passage_fts (passage_fts, rank) VALUES ('hashsize', 4000000), ('automerge', 16), ('crisismerge', 32);

-- Stands for the prices that `list_cost` was worked out with.
CREATE TABLE prices (stamp INTEGER NOT NULL);
