//! Keeps the entries' list prices in step with the price table and the user's own prices.

use hoarder_domain::{
    conversation::{Billing, Model},
    prices::Prices,
};
use rusqlite::{Connection, Result, Row};

use super::{
    cached::{all, execute},
    rows,
};

pub fn stamp(db: &Connection) -> Result<Option<i64>> {
    db.prepare_cached("SELECT max(stamp) FROM prices")?.query_one([], |row| row.get(0))
}

/// It needs only the rows, so a pruned session gets the new prices too.
pub fn apply(db: &Connection, prices: &Prices) -> Result<()> {
    let sql = "SELECT input, output, cache_read, cache_write, reasoning, cost,
            provider, model, at, context, cache_write_1h, fast, key, list_cost
        FROM entry WHERE usage_kind IS NOT NULL AND model IS NOT NULL AND coalesce(cost, 0) = 0";
    let change = |row: &Row<'_>| {
        let model = Model { provider: row.get(6)?, id: row.get(7)? };
        let (context, cache_write_1h, fast) = (row.get(9)?, row.get(10)?, row.get(11)?);
        let billing = Billing { context, cache_write_1h, fast, ..Billing::default() };
        let cost = prices.of_usage(Some(&model), rows::time(row, 8)?, &rows::usage(row)?, &billing);
        Ok((cost.list != row.get(13)?).then_some((cost.list, row.get::<_, i64>(12)?)))
    };
    let changes: Vec<_> = all(db, sql, [], change)?;
    for change in changes.into_iter().flatten() {
        execute(db, "UPDATE OR FAIL entry SET list_cost = ? WHERE key = ?", change)?;
    }
    execute(db, "DELETE FROM prices", [])?;
    execute(db, "INSERT OR FAIL INTO prices VALUES (?)", [prices.stamp()])
}
