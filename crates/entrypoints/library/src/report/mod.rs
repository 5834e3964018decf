//! The reports as JSON: what `hoarder --json` prints, and what the Node addon returns.
//!
//! Each type here is made from the handle's answer with `of`. Serialise it with serde to get the
//! command's JSON, or with [`to_node`] to get the addon's. The two have the same fields, except:
//!
//! - Node leaves out a field that is null.
//! - Node has a few more fields, most of them other names for the same value.
//! - A [`Dual`] field has another shape in Node, usually a sentence in place of an object.
//!
//! The JSON Schemas of these types describe Node's form. `index.d.cts` is generated from them.
#![allow(missing_docs, reason = "docs/json.md describes the fields")]

/// Declares reports. Each field is written once, with its type and where its value comes from.
/// `struct Name(inputs) { fields }` gives the struct and `Name::of(inputs)`. The fields in a
/// `node` block are serialised only by [`to_node`].
macro_rules! reports {
    ($(
        $(#[$meta:meta])*
        struct $name:ident($($input:ident: $input_type:ty),*) {
            $($(#[$field_meta:meta])* $field:ident: $type:ty = $value:expr,)*
        } $(node {
            $($(#[$node_meta:meta])* $node_field:ident: $node_type:ty = $node_value:expr,)*
        })?
    )*) => {$(
        #[derive(Debug, Serialize, JsonSchema)]
        #[serde(rename_all = "camelCase")]
        #[non_exhaustive]
        $(#[$meta])*
        pub struct $name {
            $($(#[$field_meta])* pub $field: $type,)*
            $($(
                $(#[$node_meta])*
                #[serde(skip_serializing_if = "is_hidden")]
                pub $node_field: $node_type,
            )*)?
        }

        impl $name {
            pub fn of($($input: $input_type),*) -> Self {
                Self { $($field: $value,)* $($($node_field: $node_value,)*)? }
            }
        }
    )*};
}

mod archive;
mod blame;
mod conversation;
mod errors;
mod import;
mod memory;
mod purge;
mod replica;
mod search;
mod setup;
mod status;
mod wording;

pub mod text;

use std::{borrow::Cow, cell::Cell, path::Path};

pub use archive::*;
pub use blame::*;
pub use conversation::*;
pub use errors::*;
pub use import::*;
pub use memory::*;
pub use purge::*;
pub use replica::*;
use schemars::{JsonSchema, Schema, SchemaGenerator};
pub use search::*;
use serde::{Serialize, Serializer};
use serde_json::{Map, Value, json};
pub use setup::*;
pub use status::*;
pub use wording::*;

thread_local! {
    /// Set while [`to_node`] runs, because serde cannot pass a setting down to the fields.
    static FOR_NODE: Cell<bool> = const { Cell::new(false) };
}

/// A report as the Node addon returns it.
pub fn to_node(report: &impl Serialize) -> serde_json::Result<Value> {
    FOR_NODE.set(true);
    let json = serde_json::to_value(report);
    FOR_NODE.set(false);
    let mut json = json?;
    remove_null_fields(&mut json);
    Ok(json)
}

fn remove_null_fields(json: &mut Value) {
    match json {
        Value::Array(items) => items.iter_mut().for_each(remove_null_fields),
        Value::Object(fields) => {
            fields.retain(|_, value| !value.is_null());
            fields.values_mut().for_each(remove_null_fields);
        }
        _ => {}
    }
}

/// Whether to leave out a field of a `node` block.
fn is_hidden<T>(_field: &T) -> bool {
    !FOR_NODE.get()
}

/// A field that has one shape in the command's JSON and another in Node.
#[derive(Debug)]
pub struct Dual<J, N> {
    pub json: J,
    pub node: N,
}

/// A list of objects in the command's JSON, and of sentences in Node.
pub type Worded<T> = Dual<Vec<T>, Vec<String>>;

impl<J: Serialize, N: Serialize> Serialize for Dual<J, N> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match FOR_NODE.get() {
            true => self.node.serialize(serializer),
            false => self.json.serialize(serializer),
        }
    }
}

impl<J, N: JsonSchema> JsonSchema for Dual<J, N> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        N::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        generator.subschema_for::<N>()
    }
}

/// One report for each item.
pub fn each<I: IntoIterator, T>(items: I, report: impl FnMut(I::Item) -> T) -> Vec<T> {
    items.into_iter().map(report).collect()
}

fn worded<I: ToString, T>(items: &[I], report: impl Fn(&I) -> T) -> Worded<T> {
    Dual { json: each(items, report), node: texts(items) }
}

fn texts(items: &[impl ToString]) -> Vec<String> {
    each(items, ToString::to_string)
}

/// A path as text. Bytes that are not UTF-8 become U+FFFD.
pub fn path_text(path: impl AsRef<Path>) -> String {
    path.as_ref().to_string_lossy().into_owned()
}
