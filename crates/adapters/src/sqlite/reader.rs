//! The queries of a search.

use std::{
    cell::OnceCell,
    collections::{HashMap, HashSet},
};

use hoarder_application::{
    Error, Result,
    conversation::Place,
    index::ports::{
        EntryFilter, IndexReader, IndexedEntry, IndexedSession, Outline, Period, Said,
        SyntaxMatches, Tally,
    },
};
use hoarder_domain::{
    Digest, Time,
    archive::CatalogKey,
    conversation::{EntrySpeaker, Exclusion, Fact, SLASH_COMMAND},
    search::{EntryKey, IndexQuery, PassageKey, Posting, SessionSize, Table, WordQuery},
};
use rusqlite::{Connection, Params, Row, params};

use super::{
    cached, calls, failed,
    fts5::{self, FtsQuery},
    links, prices, rows,
    sharing::Sharers,
    tallies, vectors,
};

pub struct Reader {
    db: Connection,
    sharers: OnceCell<Sharers>,
}

pub fn fts_name(table: Table) -> &'static str {
    match table {
        Table::Conversation => "conversation_fts",
        Table::Output => "output_fts",
    }
}

impl Reader {
    pub fn new(db: Connection) -> Self {
        Self { db, sharers: OnceCell::new() }
    }

    fn sharers(&self) -> Result<&Sharers> {
        if let Some(sharers) = self.sharers.get() {
            return Ok(sharers);
        }
        Sharers::read(&self.db).map(|read| self.sharers.get_or_init(|| read)).map_err(failed)
    }

    fn all<T, C: FromIterator<T>>(
        &self,
        sql: &str,
        values: impl Params,
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<C> {
        cached::all(&self.db, sql, values, read).map_err(failed)
    }

    fn one<T>(
        &self,
        sql: &str,
        values: impl Params,
        read: impl FnOnce(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<T> {
        self.db.prepare_cached(sql).map_err(failed)?.query_one(values, read).map_err(failed)
    }

    fn postings(&self, table: Table, expression: &str) -> Result<Vec<Posting>> {
        let sql = format!("SELECT rowid FROM {}(?)", fts_name(table));
        let stored = self.all(&sql, [expression], |row| row.get(0).map(Posting));
        let stored = stored.map_err(|error| match error {
            Error::Index(text) if text.starts_with("fts5") => Error::QuerySyntax(
                text.trim_start_matches("fts5: ").replace("near \"\"", "at its end"),
            ),
            error => error,
        })?;
        let is_sidecar = |posting: Posting| table == Table::Output && posting.is_marked();
        let holder = |posting: Posting| (!is_sidecar(posting)).then(|| posting.entry());
        Ok(self.sharers()?.expand(stored, holder, Posting::moved_to))
    }
}

fn key(row: &Row<'_>) -> rusqlite::Result<EntryKey> {
    row.get(0).map(EntryKey)
}

impl IndexReader for Reader {
    fn parser(&self) -> Result<Option<u32>> {
        self.one("SELECT max(parser) FROM pass", [], |row| row.get(0))
    }

    fn parser_of(&self, session: i64) -> Result<u32> {
        self.one("SELECT mark ->> 'parser' FROM session WHERE number = ?", [session], |row| {
            row.get(0)
        })
    }

    fn prices(&self) -> Result<Option<i64>> {
        prices::stamp(&self.db).map_err(failed)
    }

    fn with_id(&self, id: &str, partly: bool) -> Result<Vec<i64>> {
        let sql = match partly {
            true => {
                "SELECT number FROM session WHERE ?1 IN (substr(id, 1, length(?1)), substr(id, -length(?1)))"
            }
            false => "SELECT number FROM session WHERE id = ?",
        };
        self.all(sql, [id], |row| row.get(0))
    }

    fn sidecar_titles(&self) -> Result<Vec<(i64, String)>> {
        self.all(
            "SELECT number, sidecar_title FROM session WHERE sidecar_title IS NOT NULL",
            [],
            |row| row.try_into(),
        )
    }

    fn is_linked(&self) -> Result<bool> {
        links::are_due(&self.db).map(|due| !due).map_err(failed)
    }

    fn first_words(&self, session: i64) -> Result<Option<EntryKey>> {
        let sql =
            "SELECT key FROM entry WHERE key BETWEEN ? AND ? AND standing < 2 AND coalesce(holder, key) IN (SELECT key FROM text)
            ORDER BY copy_of IS NOT NULL, role IS NOT 'user', key LIMIT 1";
        Ok(self.all::<_, Vec<_>>(sql, EntryKey::bounds(session), key)?.pop())
    }

    fn outlines(&self) -> Result<Vec<Outline>> {
        self.all("SELECT number, updated_at, texts, words, folded_under FROM session", [], |row| {
            let size = SessionSize { texts: row.get(2)?, words: row.get(3)? };
            Ok(Outline {
                number: row.get(0)?,
                updated_at: rows::time(row, 1)?,
                size,
                folded_under: row.get(4)?,
            })
        })
    }

    fn sessions(&self) -> Result<Vec<(i64, IndexedSession)>> {
        self.all(
            &format!(
                "SELECT {}, coalesce(project_name, project) FROM session",
                rows::SESSION_COLUMNS
            ),
            [],
            rows::session,
        )
    }

    fn by_place(&self) -> Result<Vec<Vec<i64>>> {
        // These are the columns of the index `session_place`.
        let sql = "SELECT json_group_array(number) FROM session GROUP BY substr(catalog, 1, 64),
            json_extract(opening, '$.cwd', '$.remote'), project_id, project_name, project";
        self.all(sql, [], |row| rows::from_json(row, 0))
    }

    fn numbers(
        &self,
        key: Option<&CatalogKey>,
        cwd: Option<&str>,
        own_only: bool,
    ) -> Result<HashSet<i64>> {
        let tests =
            [key.map(|_| "catalog = ?1"), cwd.map(|_| "json_extract(opening, '$.cwd') = ?2")];
        let tests: Vec<_> =
            tests.into_iter().flatten().chain(["(root IS NULL OR NOT ?3)"]).collect();
        let sql = format!("SELECT number FROM session WHERE {}", tests.join(" AND "));
        self.all(&sql, params![key.map(ToString::to_string), cwd, own_only], |row| row.get(0))
    }

    fn branch(&self, session: i64, leaf: Option<&str>) -> Result<HashSet<EntryKey>> {
        let sql = "SELECT key, id, parent_id, standing FROM entry WHERE key BETWEEN ? AND ? AND standing < 2";
        let read =
            |row: &Row<'_>| Ok((row.get(1)?, (key(row)?, row.get(2)?, row.get::<_, u8>(3)? == 0)));
        let entries: HashMap<String, (EntryKey, Option<String>, bool)> =
            self.all(sql, EntryKey::bounds(session), read)?;
        let Some(leaf) = leaf.and_then(|leaf| entries.get(leaf)) else {
            let active = entries.into_values().filter(|(.., active)| *active);
            return Ok(active.map(|(key, ..)| key).collect());
        };
        let upwards =
            std::iter::successors(Some(leaf), |(_, parent, _)| entries.get(parent.as_ref()?));
        Ok(upwards.take(entries.len()).map(|(key, ..)| *key).collect())
    }

    fn exclusions(&self) -> Result<Vec<(EntryKey, String, Exclusion)>> {
        let sql = "SELECT key, id, detail FROM entry INDEXED BY entry_veil
            WHERE type = 'context_edit' OR (role = 'bashExecution' AND detail IS NOT NULL) ORDER BY key";
        self.all(sql, [], |row| Ok((key(row)?, row.get(1)?, rows::from_json(row, 2)?)))
    }

    fn named(&self, session: i64, id: &str) -> Result<Vec<EntryKey>> {
        let (first, last) = EntryKey::bounds(session);
        let sql = "SELECT key FROM entry WHERE key BETWEEN ? AND ? AND id = ?";
        self.all(sql, (first, last, id), key)
    }

    fn removed(&self) -> Result<HashSet<EntryKey>> {
        // A rewrite that only gave an entry another id has not removed it.
        let sql = "WITH original AS (
                SELECT coalesce(copy_of, key) FROM entry gone WHERE standing >= 2 AND NOT EXISTS (
                    SELECT 1 FROM entry WHERE fingerprint = gone.fingerprint AND standing < 2
                    AND key BETWEEN gone.key / 4194304 * 4194304 AND gone.key | 4194303))
            SELECT * FROM original UNION ALL SELECT key FROM entry WHERE copy_of IN original";
        self.all(sql, [], key)
    }

    fn names_and_prompts(&self, session: i64) -> Result<Vec<EntryKey>> {
        let sql = "SELECT key FROM entry WHERE key BETWEEN ? AND ?
            AND (role = 'user' OR (role IS NULL AND detail ->> 'is' = 'name'))
            ORDER BY role, file DESC, offset";
        self.all(sql, EntryKey::bounds(session), key)
    }

    fn folders(&self) -> Result<Vec<(i64, String)>> {
        let sql = "SELECT number, json_extract(opening, '$.cwd') FROM session
            WHERE json_extract(opening, '$.cwd') > '' ORDER BY 2";
        self.all(sql, [], |row| row.try_into())
    }

    fn session(&self, number: i64) -> Result<IndexedSession> {
        let sql = format!(
            "SELECT {}, coalesce(project_name, project) FROM session WHERE number = ?",
            rows::SESSION_COLUMNS
        );
        Ok(self.one(&sql, [number], rows::session)?.1)
    }

    fn matching(&self, table: Table, query: &IndexQuery) -> Result<Vec<Posting>> {
        self.postings(table, &fts5::expression(query))
    }

    fn passages(&self, query: &IndexQuery) -> Result<Vec<PassageKey>> {
        let (sql, unordered) = ("SELECT rowid FROM passage_fts(?)", query.in_any_order());
        let stored =
            self.all(sql, [fts5::expression(&unordered)], |row| row.get(0).map(PassageKey))?;
        let mut passages =
            self.sharers()?.expand(stored, |it: PassageKey| Some(it.entry()), PassageKey::moved_to);
        // Only the table of whole entries knows which tokens stand in a row.
        if unordered != *query && !passages.is_empty() {
            let entries = self.matching(Table::Conversation, query)?;
            passages.retain(|passage| {
                entries.binary_search_by_key(&passage.entry(), |posting| posting.entry()).is_ok()
            });
        }
        Ok(passages)
    }

    fn matching_syntax(&self, table: Table, query: &str) -> Result<SyntaxMatches> {
        let FtsQuery { expression, phrases } =
            FtsQuery::parse(query).map_err(|reason| Error::QuerySyntax(reason.into()))?;
        Ok(SyntaxMatches { postings: self.postings(table, &expression)?, phrases })
    }

    fn words(&self, query: WordQuery<'_>, limit: usize) -> Result<Vec<String>> {
        let pattern = match query {
            WordQuery::Prefix(start) => format!("{start}*"),
            WordQuery::Substring(part) => format!("?*{part}*"),
            WordQuery::Subsequence(letters) => letters.chars().flat_map(|c| [c, '*']).collect(),
            WordQuery::Among(words) => {
                let sql = "SELECT word FROM word WHERE word IN (SELECT value FROM json_each(?)) ORDER BY length(word), word LIMIT ?";
                let words = serde_json::Value::from(words).to_string();
                return self.all(sql, params![words, limit], |row| row.get(0));
            }
        };
        // The range limits SQLite to words that start with the text before the first wildcard.
        let start = pattern.split(['*', '?']).next().unwrap_or_default();
        let sql = "SELECT word FROM word WHERE word >= ?1 AND word < ?1 || char(1114111) AND +word GLOB ?2 ORDER BY length(word), word LIMIT ?3";
        self.all(sql, params![start, pattern, limit], |row| row.get(0))
    }

    fn containing(&self, text: &str, intermediate: bool) -> Result<Vec<EntryKey>> {
        let sql = "WITH found AS MATERIALIZED (SELECT key FROM text WHERE instr(content, ?1))
            SELECT key FROM entry WHERE (key IN found OR holder IN found)
                AND (?2 OR role IS NOT 'assistant' OR tools IS NULL) ORDER BY +key";
        self.all(sql, params![text, intermediate], key)
    }

    fn texts(&self) -> Result<usize> {
        self.one("SELECT count(*) FROM text", [], |row| row.get(0))
    }

    fn waiting(&self, model: Digest) -> Result<usize> {
        vectors::waiting(&self.db, model).map_err(failed)
    }

    fn vectors(
        &self,
        model: Digest,
        sessions: Option<&HashSet<i64>>,
        visit: &mut dyn FnMut(Posting, &[u8]),
    ) -> Result<()> {
        vectors::visit(&self.db, self.sharers()?, model, sessions, visit).map_err(failed)
    }

    fn text_before(&self, entry: EntryKey) -> Result<Option<EntryKey>> {
        let sql = "SELECT key FROM entry WHERE key >= ? AND key < ? AND coalesce(holder, key) IN (SELECT key FROM text)
            ORDER BY key DESC LIMIT 1";
        Ok(self.all::<_, Vec<_>>(sql, (EntryKey::bounds(entry.session()).0, entry.0), key)?.pop())
    }

    fn copies(&self) -> Result<Vec<(EntryKey, EntryKey)>> {
        let sql = "SELECT copy_of, key FROM entry WHERE copy_of IS NOT NULL ORDER BY copy_of, key";
        self.all(sql, [], |row| Ok((key(row)?, EntryKey(row.get(1)?))))
    }

    fn original_and_copies(&self, entry: EntryKey) -> Result<Vec<EntryKey>> {
        let sql = "WITH original AS (SELECT coalesce(copy_of, key) FROM entry WHERE key = ?)
            SELECT * FROM original UNION ALL SELECT key FROM entry WHERE copy_of IN original";
        self.all(sql, [entry.0], key)
    }

    fn relatives(&self, session: i64) -> Result<Vec<CatalogKey>> {
        let sql = "SELECT catalog FROM session WHERE number IN (
            SELECT other.key / 4194304 FROM entry own JOIN entry other USING (fingerprint)
            WHERE own.key BETWEEN ?1 AND ?2 AND other.key NOT BETWEEN ?1 AND ?2)";
        self.all(sql, EntryKey::bounds(session), |row| rows::catalog_key(row, 0))
    }

    fn passing(&self, filter: &EntryFilter) -> Result<HashMap<EntryKey, bool>> {
        let sql = "SELECT key, role IS 'user' FROM entry
            WHERE (?1 IS NULL OR at >= ?1) AND (?2 IS NULL OR at < ?2)
            AND (?3 IS NULL OR instr(?3, ' ' || coalesce(role, type) || ' '))
            AND (?4 IS NULL OR instr(' ' || lower(tools) || ' ', ' ' || lower(?4) || ' '))
            AND (?5 IS NULL OR instr(lower(concat(provider, '/', coalesce(model, selected_model), ' ', response_model)), lower(?5)))";
        let EntryFilter { since, until, roles, tool, model } = filter;
        let roles = (!roles.is_empty()).then(|| format!(" {} ", roles.join(" ")));
        self.all(
            sql,
            (since.map(Time::millis), until.map(Time::millis), roles, tool, model),
            |row| Ok((key(row)?, row.get(1)?)),
        )
    }

    fn time(&self, key: EntryKey) -> Result<Option<Time>> {
        self.one("SELECT at FROM entry WHERE key = ?", [key.0], |row| rows::time(row, 0))
    }

    fn entry(&self, key: EntryKey) -> Result<IndexedEntry> {
        let sql = "SELECT id, type, role, tools, at, standing, content, fingerprint, file, line, offset, length,
                detail ->> 'source'
            FROM entry LEFT JOIN text ON text.key = coalesce(holder, entry.key) WHERE entry.key = ?";
        self.one(sql, [key.0], |row| {
            let (role, source): (Option<String>, Option<String>) = (row.get(2)?, row.get(12)?);
            let speaker = |role| EntrySpeaker::from_role(role, source.as_deref());
            let (line, offset, length) = (row.get(9)?, row.get(10)?, row.get(11)?);
            Ok(IndexedEntry {
                id: row.get(0)?,
                kind: row.get(1)?,
                speaker: role.as_deref().and_then(speaker),
                role,
                tool: row.get(3)?,
                at: rows::time(row, 4)?,
                standing: rows::standing(row, 5)?,
                text: row.get(6)?,
                fingerprint: row.get(7)?,
                file: row.get(8)?,
                place: Place { line, offset, length, again: false },
            })
        })
    }

    fn file_facts(&self, wanted: &dyn Fn(&str) -> bool) -> Result<Vec<(EntryKey, Fact)>> {
        calls::file_facts(&self.db, wanted).map_err(failed)
    }

    fn commit_facts(
        &self,
        wanted: &dyn Fn(EntryKey, &str, &str) -> bool,
    ) -> Result<Vec<(EntryKey, Fact)>> {
        calls::commit_facts(&self.db, wanted).map_err(failed)
    }

    fn calls_among(&self, keys: &[EntryKey]) -> Result<Vec<(EntryKey, String)>> {
        calls::among(&self.db, keys).map_err(failed)
    }

    fn call_before(&self, key: EntryKey) -> Result<Option<EntryKey>> {
        calls::before(&self.db, key).map_err(failed)
    }

    fn calls_within(&self, key: EntryKey, id: &str) -> Result<Vec<EntryKey>> {
        calls::within(&self.db, key, id).map_err(failed)
    }

    fn result_of(&self, key: EntryKey, id: &str) -> Result<Option<(EntryKey, bool)>> {
        calls::result_of(&self.db, key, id).map_err(failed)
    }

    fn said_in(&self, session: i64) -> Result<Vec<Said>> {
        let sql = "SELECT key, role != 'assistant', at,
                (SELECT role FROM entry earlier WHERE earlier.key < entry.key AND earlier.key >= ?1
                    AND role IN ('assistant', 'toolResult') ORDER BY key DESC LIMIT 1) IS 'toolResult'
            FROM entry WHERE key BETWEEN ?1 AND ?2 AND standing < 2 AND role IN ('user', 'custom', 'assistant')
                AND (coalesce(holder, key) IN (SELECT key FROM text) OR detail ->> 'source' = ?3) ORDER BY key";
        let (first, last) = EntryKey::bounds(session);
        self.all(sql, (first, last, SLASH_COMMAND), |row| {
            let (is_prompt, interrupts) = (row.get(1)?, row.get(3)?);
            Ok(Said { key: key(row)?, is_prompt, interrupts, at: rows::time(row, 2)? })
        })
    }

    fn progress(&self, number: i64) -> Result<String> {
        self.one("SELECT state FROM progress WHERE session = ?", [number], |row| row.get(0))
    }

    fn changed_files(&self, session: i64) -> Result<Vec<String>> {
        let sql = "SELECT DISTINCT value FROM fact JOIN entry USING (key)
            WHERE key BETWEEN ? AND ? AND kind = 'changed' AND copy_of IS NULL";
        self.all(sql, EntryKey::bounds(session), |row| row.get(0))
    }

    fn tallies(&self, session: Option<i64>, period: Period) -> Result<Vec<Tally>> {
        tallies::read(&self.db, session, period).map_err(failed)
    }
}
