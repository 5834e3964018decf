-- The views are for people's own SQL, and are documented. The tables behind them may change.

DROP VIEW IF EXISTS sessions;
DROP VIEW IF EXISTS entries;
DROP VIEW IF EXISTS facts;
DROP VIEW IF EXISTS problems;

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
    coalesce(project_name, project) AS project,
    substr(catalog, 1, 64) AS repository_id,
    title,
    strftime('%Y-%m-%dT%H:%M:%fZ', updated_at / 1000.0, 'unixepoch') AS updated_at,
    root,
    parent_id AS parent_session_id,
    json_extract(opening, '$.subagent') IS 1 AS is_subagent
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
    e.copy_of IS NOT NULL OR (e.repeats IS NOT NULL AND EXISTS (SELECT 1 FROM session child
        WHERE child.id = e.repeats OR (e.repeats = '' AND child.subagent_of = s.number))) AS is_copy,
    e.response_model,
    e.selected_model,
    e.effort AS reasoning_effort,
    e.usage_kind,
    e.input AS input_tokens,
    e.output AS output_tokens,
    e.cache_read AS cache_read_tokens,
    e.cache_write AS cache_write_tokens,
    e.reasoning AS reasoning_tokens,
    e.cost AS estimated_cost,
    e.list_cost
FROM session s
JOIN entry e ON e.key BETWEEN s.number * 4194304 AND s.number * 4194304 + 4194303
LEFT JOIN text t ON t.key = coalesce(e.holder, e.key);

-- A commit whose hash was never printed is stored as "? " and its subject.
CREATE VIEW facts AS SELECT s.id AS session_id, e.id AS entry_id, f.kind,
    CASE WHEN f.kind = 'commit' AND f.value LIKE '? %' THEN NULL ELSE f.value END AS value, f.subject
FROM fact f JOIN entry e USING (key) JOIN session s ON s.number = f.key / 4194304;

CREATE VIEW problems AS SELECT s.id AS session_id, p.line, p.text AS problem
FROM problem p JOIN session s ON s.number = p.session;
