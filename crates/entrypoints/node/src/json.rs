//! Hands reports to JavaScript, and their schemas to `npm run types`.

use std::marker::PhantomData;

use napi::{
    Env, JsValue, Result, Unknown,
    bindgen_prelude::{Function, JsObjectValue, Object, ToNapiValue},
    sys::{napi_env, napi_value},
};
use napi_derive::napi;
use schemars::SchemaGenerator;
use serde::Serialize;
use serde_json::json;
use session_hoarder::{Tool, ToolAnswer, report};

use crate::tools::ToolCall;

/// A `T` as JSON text. `index.d.cts` shows it as plain `T`.
///
/// The text is made on a worker thread, so JavaScript's thread only has to parse it.
pub struct Json<T>(String, PhantomData<fn() -> T>);

/// A report in the form that Node gets.
pub fn json<T: Serialize>(report: T) -> Result<Json<T>> {
    Ok(Json(report::to_node(&report)?.to_string(), PhantomData))
}

#[expect(unsafe_code, reason = "the trait's method is unsafe")]
impl<T> ToNapiValue for Json<T> {
    unsafe fn to_napi_value(env: napi_env, json: Self) -> Result<napi_value> {
        let global = Env::from_raw(env).get_global()?;
        let parse: Function<'_, String, Unknown<'_>> =
            global.get_named_property::<Object<'_>>("JSON")?.get_named_property("parse")?;
        Ok(parse.call(json.0)?.raw())
    }
}

/// The JSON Schema of `ToolCall` and of every `T` in a `Json<T>`. Only `npm run types`
/// calls this. A type that is missing here fails `npm run typecheck`.
#[napi(skip_typescript)]
pub fn schemas() -> String {
    let mut generator = SchemaGenerator::default();
    macro_rules! define {
        ($($report:ty),*) => { $(generator.subschema_for::<$report>();)* };
    }
    {
        use report::*;
        define!(Import, Session, Revision, Restoration, Verification, LiveStatus, LiveEvent);
        define!(Setup, ConsentChange, Upload, Pull, Prune, Found, Round, Stats, Reranking, Ranked);
        define!(Compaction, Handoff, Learning, Memory, Forgetting, MemoryStatus);
    }
    define!(Tool, ToolCall, ToolAnswer);
    json!(generator.definitions()).to_string()
}
