//! The rates here are those of past days, which a newer table keeps.

use std::{collections::HashSet, path::Path};

use hoarder_domain::{
    Digest,
    prices::{Prices, Request, Speed},
    settings::{Assignment, Edit, Effect, ProjectSettings, Settings},
};
use serde_json::{Value, json};

const TABLE: &str = include_str!("../../src/prices/table.jsonl");
const MILLION: u64 = 1_000_000;

/// A million input tokens in requests too short for a long-context tier.
fn request<'a>(provider: &'a str, model: &'a str) -> Request<'a> {
    let provider = Some(provider).filter(|provider| !provider.is_empty());
    at("2026-06-01T12:00Z", Request { provider, model, input: MILLION, ..Request::default() })
}

fn at<'a>(time: &str, request: Request<'a>) -> Request<'a> {
    Request { at: Some(time.parse().unwrap()), ..request }
}

fn cost_by(prices: &Prices, request: Request<'_>) -> Option<f64> {
    prices.cost(&request).map(|dollars| (dollars * 1e9).round() / 1e9)
}

fn cost(request: Request<'_>) -> Option<f64> {
    cost_by(&Prices::default(), request)
}

fn settings(prices: &Value) -> Settings {
    let text = json!({ "prices": prices }).to_string();
    Settings::parse(Path::new("global.json"), Some(text.as_bytes())).unwrap()
}

#[test]
fn each_kind_of_token_has_its_rate() {
    let none = Request { input: 0, ..request("", "claude-opus-4-7") };
    for (request, dollars) in [
        (none, 0.0),
        (Request { input: MILLION, ..none }, 5.0),
        (Request { output: MILLION, ..none }, 25.0),
        (Request { cache_read: MILLION, ..none }, 0.5),
        (Request { cache_write: MILLION, ..none }, 6.25),
        (Request { cache_write: 3 * MILLION, cache_write_1h: MILLION, ..none }, 22.5),
        (Request { cache_write: MILLION, cache_write_1h: u64::MAX, ..none }, 10.0),
        (Request { model: "gpt-5.4", cache_write: MILLION, cache_write_1h: 7, ..none }, 2.5),
    ] {
        assert_eq!(cost(request), Some(dollars), "{request:?}");
    }
}

#[test]
fn a_long_context_raises_the_price_of_all_tokens() {
    let usual = Request { output: MILLION, ..request("openai", "gpt-5.4") };
    assert_eq!(cost(Request { context: 272_000, ..usual }), Some(17.5));
    assert_eq!(cost(Request { context: 272_001, ..usual }), Some(27.5));
}

#[test]
fn a_request_gets_the_price_of_its_day() {
    let long = Request { context: 300_000, ..request("", "claude-opus-4-6") };
    assert_eq!(cost(at("2026-03-12T23:59:59.999Z", long)), Some(10.0));
    assert_eq!(cost(at("2026-03-13T00:00Z", long)), Some(5.0));
    let on_the_tables_date = at(&format!("{}T00:00Z", Prices::date()), long);
    assert_eq!(cost(Request { at: None, ..long }), cost(on_the_tables_date));
}

#[test]
fn peak_hours_cost_more_but_not_before_they_were_introduced() {
    for (time, dollars) in [
        ("2026-09-01T00:59Z", 0.66),
        ("2026-09-01T01:00Z", 1.32),
        ("2026-09-01T04:00Z", 0.66),
        ("2026-09-01T09:59Z", 1.32),
        ("2026-08-01T01:00Z", 0.435),
    ] {
        assert_eq!(cost(at(time, request("deepseek", "deepseek-v4-pro"))), Some(dollars), "{time}");
    }
}

#[test]
fn a_fast_request_costs_more_where_the_model_has_a_price_for_that() {
    for (model, dollars) in [
        ("claude-opus-4-6", 30.0),
        ("claude-opus-4-8", 10.0),
        ("gpt-5.4", 5.0),
        ("gpt-5.5", 12.5),
        ("claude-haiku-4-5", 1.0),
    ] {
        let fast = Request { speed: Speed::Fast, ..request("", model) };
        assert_eq!(cost(fast), Some(dollars), "{model}");
    }
}

#[test]
fn names_are_understood_as_agents_record_them() {
    for (provider, model, dollars) in [
        ("", "claude-haiku-4-5-20251001", 1.0),
        ("", "claude-sonnet-4-20250514", 3.0),
        ("", "claude-opus-4-20250514", 15.0),
        ("", "claude-opus-4-6[1m]", 5.0),
        ("", "anthropic/claude-opus-4.6", 5.0),
        ("", "MiniMax-M2.5", 0.3),
        ("", "glm-4.7", 0.6),
        ("", "qwen3-max", 1.2),
        ("openai", "gpt-5.1-codex-max", 1.25),
        ("openai", "gpt-5.1-codex-mini", 0.25),
        ("openai", "gpt-4o-2024-08-06", 2.5),
        ("openai", "gpt-4o-2024-05-13", 5.0),
        ("openai-codex", "gpt-5.3-codex", 1.75),
        ("my-relay", "gpt-5.4-mini", 0.75),
        ("my-local-proxy", "team/gpt-5.4", 2.5),
        ("azure-openai-responses", "gpt-5.4", 2.5),
        ("github-copilot", "claude-opus-4.6", 5.0),
        ("google-gemini-cli", "gemini-3.1-pro-preview-customtools", 2.0),
        ("google", "models/gemini-2.5-flash", 0.3),
        ("google-antigravity", "claude-opus-4-6-thinking", 5.0),
        ("google-vertex", "claude-opus-4-1@20250805", 15.0),
    ] {
        assert_eq!(cost(request(provider, model)), Some(dollars), "{provider} {model}");
    }
}

#[test]
fn a_reseller_has_its_own_price() {
    let arn = "arn:aws:bedrock:eu-west-1:1:inference-profile/eu.anthropic.claude-opus-4-6-v1";
    for (provider, model, dollars) in [
        ("", "us.anthropic.claude-sonnet-4-5-20250929-v1:0", 3.3),
        ("", "us.anthropic.claude-opus-4-6-v1[1m]", 5.5),
        ("", arn, 5.5),
        ("amazon-bedrock", "anthropic.claude-opus-4-7", 5.5),
        ("amazon-bedrock", "global.anthropic.claude-opus-4-6-v1", 5.0),
        ("moonshotai", "kimi-k2.5", 0.6),
        ("openrouter", "moonshotai/kimi-k2.5", 0.4),
        ("litellm", "openrouter/moonshotai/kimi-k2.5", 0.4),
        ("openrouter", "moonshotai/kimi-k2.6:free", 0.0),
        ("fireworks", "accounts/fireworks/models/kimi-k2p5", 0.6),
        ("groq", "openai/gpt-oss-120b", 0.15),
    ] {
        assert_eq!(cost(request(provider, model)), Some(dollars), "{provider} {model}");
    }
}

#[test]
fn a_name_that_only_resembles_a_known_one_has_no_price() {
    for model in [
        "claude-opus-4-99",
        "claude-opus-4-60",
        "claude-opus-4-6-mini",
        "claude-opus-4-6-1",
        "us.anthropic.claude-opus-4-6-v2:0",
        "gpt-5.4-codex-mini",
        "gpt-5.3-codex-spark",
        "gpt-5.4-thinking",
        "gemini-2.5-pro-ultra",
        "kimi-k2.55",
        "not-claude-opus-4-6",
        "qwen3:32b",
        "opus",
        "<synthetic>",
        "gpt-5-20éééé",
        "-20260101",
        "/",
        "",
    ] {
        assert_eq!(cost(request("", model)), None, "{model}");
    }
}

#[test]
fn a_model_that_runs_locally_has_no_price() {
    assert!(cost(request("", "qwen/qwen3-32b")).is_some());
    for provider in ["ollama", "LM Studio", "lmstudio", "llama.cpp", "my-vllm", "local", "oss"] {
        assert_eq!(cost(request(provider, "qwen/qwen3-32b")), None, "{provider}");
    }
    assert_eq!(cost(request("litellm", "ollama_chat/qwen3-32b")), None);
}

#[test]
fn the_table_is_as_the_script_wrote_it_and_every_name_in_it_is_found() {
    let lines: Vec<_> = TABLE.lines().collect();
    let header: Value = serde_json::from_str(lines[0]).unwrap();
    let digest = Digest::of(lines[1..].join("\n") + "\n");
    assert_eq!(header["digest"], digest.to_string(), "run scripts/update-prices");
    assert!(header["license"].as_str().unwrap().contains("The MIT License"));

    let mut seen = HashSet::new();
    for line in &lines[1..] {
        let model: Value = serde_json::from_str(line).unwrap();
        let is_maker = header["makers"].as_array().unwrap().contains(&model["seller"]);
        let seller = if is_maker { "" } else { model["seller"].as_str().unwrap() };
        let prices = model["prices"].as_array().unwrap().iter();
        let unconditional = |price: &&Value| {
            ["from", "minutes", "above"].iter().all(|key| price.get(key).is_none())
        };
        let first_rate = prices.rev().find(unconditional).unwrap()["rates"][0].as_f64();
        for name in model["names"].as_array().unwrap() {
            let start = if seller == "bedrock-global" { "global.amazon." } else { "" };
            let name = format!("{start}{}", name.as_str().unwrap());
            let found = cost(at("1970-01-01T00:00Z", request(seller, &name)));
            assert_eq!(found, first_rate, "{seller} {name}");
            assert!(seen.insert((seller.to_owned(), name)), "a name is listed twice: {line}");
        }
    }
}

#[test]
fn the_users_most_specific_price_wins() {
    let rates = |input: u32| json!({ "input": input, "output": 0 });
    let Settings { prices, problems, .. } = settings(&json!({
        "Claude-Opus-4.5": rates(1),
        "work/claude-opus-4-5": rates(2),
        "claude-opus-4-5[1m]": rates(3),
        "acme/coder": rates(4),
        "openrouter/acme/coder": rates(6),
        "qwen3:0.6b": rates(0),
    }));
    assert_eq!(problems, []);
    for (provider, model, dollars) in [
        ("", "claude-opus-4-5-20251101", Some(1.0)),
        ("", "us.anthropic.claude-opus-4-5-20251101-v1:0", Some(1.0)),
        ("Work", "anthropic/claude-opus-4-5-20251101", Some(2.0)),
        ("", "claude-opus-4-5[1m]", Some(3.0)),
        ("acme", "coder", Some(4.0)),
        ("relay", "acme/coder", Some(4.0)),
        ("openrouter", "acme/coder", Some(6.0)),
        ("other", "coder", None),
        ("ollama", "qwen3:0.6b", Some(0.0)),
        ("", "claude-opus-4-6", Some(5.0)),
    ] {
        assert_eq!(cost_by(&prices, request(provider, model)), dollars, "{provider} {model}");
    }
}

#[test]
fn a_cache_rate_that_the_user_leaves_out_is_the_next_more_general_one() {
    let tokens = Request {
        cache_read: 10 * MILLION,
        cache_write: 1100 * MILLION,
        cache_write_1h: 1000 * MILLION,
        ..request("", "mine")
    };
    for (rates, dollars) in [
        (json!({ "input": 1, "output": 9 }), 1111.0),
        (json!({ "input": 1, "output": 9, "cacheRead": 2, "cacheWrite": 3 }), 3321.0),
        (json!({ "input": 1, "output": 9, "cacheWrite1h": 4 }), 4111.0),
    ] {
        assert_eq!(cost_by(&settings(&json!({ "mine": rates })).prices, tokens), Some(dollars));
    }
}

#[test]
fn the_stamp_follows_the_users_prices_but_not_their_order() {
    let stamp = |prices| settings(&prices).prices.stamp();
    let [one, two] = [1, 2].map(|input| json!({ "input": input, "output": 1 }));
    assert_eq!(stamp(json!({})), Prices::default().stamp());
    assert_eq!(stamp(json!({ "a": one, "b": two })), stamp(json!({ "b": two, "a": one })));
    let stamps = [json!({}), json!({ "a": one }), json!({ "a": two }), json!({ "b": one })];
    assert_eq!(HashSet::from(stamps.map(stamp)).len(), 4);
}

#[test]
fn a_model_with_a_bad_price_is_reported_and_the_others_are_kept() {
    let good = json!({ "input": 1.0, "output": 2.0 });
    for (model, rates, cause) in [
        ("bad", json!(3), "dollars per million tokens"),
        ("bad", json!({ "input": 1 }), r#"has no "output""#),
        ("bad", json!({ "input": "secret", "output": 1 }), r#"as its "input""#),
        ("bad", json!({ "input": 1, "output": 1e300 }), r#"as its "output""#),
        ("bad", json!({ "input": 1, "output": 1, "cacheRead": -1 }), r#"as its "cacheRead""#),
        ("bad", json!({ "input": 1, "output": 1, "cache_read": 1 }), r#"key "cache_read""#),
        ("acme/", good.clone(), "must name a model"),
    ] {
        let settings = settings(&json!({ model: rates, "good": good }));
        let [problem] = &settings.problems[..] else { panic!("{:?}", settings.problems) };
        let message = &problem.message;
        assert!(message.starts_with(&format!(r#""prices.{model}" "#)), "{message}");
        assert!(message.contains(cause) && !message.contains("secret"), "{message}");
        assert_eq!(problem.effect, Effect::Ignored);
        assert_eq!(settings.value("prices"), Some(json!({ "good": good })));
    }
    assert_eq!(settings(&json!([])).problems[0].effect, Effect::Ignored);
}

#[test]
fn a_project_cannot_set_prices() {
    let project = ProjectSettings::parse(Path::new("project.json"), br#"{ "prices": {} }"#);
    let message = r#"project.json: "prices" applies only in the global settings and is ignored"#;
    assert_eq!(project.problems.iter().map(ToString::to_string).collect::<Vec<_>>(), [message]);
}

#[test]
fn prices_are_set_all_at_once_or_for_one_model() {
    let file = Path::new("global.json");
    let set = |text: &[u8], key, value| {
        Edit::Set(Assignment::parse(key, value).unwrap()).apply(file, Some(text))
    };
    let text = set(b"", "prices", r#"{ "a": { "input": 1, "output": 2 } }"#).unwrap();
    let text = set(&text, "prices.x/gpt-5.4", r#"{ "input": 0.5, "output": 4 }"#).unwrap();
    let settings = Settings::parse(file, Some(&text)).unwrap();
    assert_eq!(settings.value("prices.a"), Some(json!({ "input": 1.0, "output": 2.0 })));
    assert_eq!(settings.values()["prices"]["x/gpt-5.4"], json!({ "input": 0.5, "output": 4.0 }));
    assert_eq!(settings.value("prices.b"), Some(Value::Null));

    assert_eq!(Assignment::parse("prices.a", "{}").unwrap_err(), r#""prices.a" has no "input""#);
    assert!(set(br#"{ "prices": [] }"#, "prices.a", r#"{ "input": 1, "output": 2 }"#).is_err());
}
