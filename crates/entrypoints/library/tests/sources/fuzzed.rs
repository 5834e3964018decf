//! An agent's database with random changes to its cells. `HOARDER_FUZZ_ROUNDS` asks for a longer run.

use fastrand::Rng;
use rusqlite::{Connection, types::Value as Cell};
use serde_json::{Value, json};

use crate::{forms::Form, looking::for_forms, support::World};

for_forms!([leaves_a_sound_archive_whatever_its_cells_hold]:
    OPENCODE_1 OPENCODE_2 GOOSE CRUSH CURSOR_EDITOR CURSOR_STORE);

async fn leaves_a_sound_archive_whatever_its_cells_hold(_: &World, form: &Form) {
    let rounds = std::env::var("HOARDER_FUZZ_ROUNDS").map_or(12, |text| text.parse().unwrap());
    let mut archived = 0;
    for seed in 0..rounds {
        println!("seed {seed}");
        let (world, mut rng) = (World::new(), Rng::with_seed(seed));
        let database = Connection::open(form.put(&world, &world.chat(&[1, 2]))).unwrap();
        (0..rng.u8(1..6)).for_each(|_| change_a_cell(&database, &mut rng));
        drop(database);

        let import = world.import_with_failures().await;
        assert!(import.index_failure.is_none() && import.index.unread.is_empty(), "{import:?}");
        if import.archived().count() == 0 {
            continue;
        }
        archived += 1;
        world.lose_cache();
        assert_eq!(world.import_with_failures().await.archived().count(), 0);
        world.assert_sound().await;
        for session in world.sessions().await {
            let name = session.key.handle(&session.session);
            world.hoarder().conversation(&name).await.unwrap();
        }
        world.hoarder().stats(Default::default(), None).await.unwrap();
    }
    assert!(archived > rounds / 4, "only {archived} were archived");
}

fn change_a_cell(database: &Connection, rng: &mut Rng) {
    let sql = "SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table'";
    let mut columns = database.prepare(sql).unwrap();
    let columns = columns.query_map([], |row| <(String, String)>::try_from(row)).unwrap();
    let mut cells = Vec::new();
    for (table, column) in columns.map(Result::unwrap) {
        let mut rows =
            database.prepare(&format!("SELECT rowid, `{column}` FROM `{table}`")).unwrap();
        let rows = rows.query_map([], |row| <(i64, Cell)>::try_from(row)).unwrap();
        let update = format!("UPDATE OR IGNORE `{table}` SET `{column}` = ? WHERE rowid = ?");
        cells.extend(rows.map(|row| (update.clone(), row.unwrap())));
    }
    let (update, (row, old)) = rng.choice(&cells).unwrap();
    let bytes = match old {
        Cell::Text(text) => text.as_bytes(),
        Cell::Blob(bytes) => bytes,
        _ => b"",
    };
    let new = match (rng.u8(..8), serde_json::from_slice::<Value>(bytes)) {
        (0, _) => rng.choice(&cells).unwrap().1.1.clone(),
        (1, _) => Cell::Blob(bytes[..rng.usize(..=bytes.len())].into()),
        (2, _) => Cell::Blob(
            bytes.iter().map(|byte| if rng.u8(..20) == 0 { rng.u8(..) } else { *byte }).collect(),
        ),
        (3.., Ok(mut json @ (Value::Object(_) | Value::Array(_)))) => {
            change_a_value(&mut json, rng);
            Cell::Text(json.to_string())
        }
        _ => {
            let odd = [
                Cell::Null,
                i64::MAX.into(),
                i64::MIN.into(),
                1e308.into(),
                "../\0\n".to_owned().into(),
                String::new().into(),
            ];
            rng.choice(odd).unwrap()
        }
    };
    println!("{update}, with {new:?} and {row}");
    // SQLite refuses anything but a whole number as a row id.
    drop(database.execute(update, (new, row)));
}

fn change_a_value(json: &mut Value, rng: &mut Rng) {
    let inner = match json {
        Value::Object(fields) => rng.choice(fields.values_mut()),
        Value::Array(items) => rng.choice(items.iter_mut()),
        _ => None,
    };
    match inner.filter(|_| rng.u8(..8) > 0) {
        Some(inner) => change_a_value(inner, rng),
        None => {
            let odd = [
                json!(null),
                json!(u64::MAX),
                json!(-1),
                json!(1e308),
                json!("../\0"),
                json!([[]]),
                json!({}),
            ];
            *json = rng.choice(odd).unwrap();
        }
    }
}
