//! Reads the names of a provider and a model as agents record them.
//!
//! Only the parts of a name that cannot mean a different model are removed. The rest must match in
//! full, so that a new model never gets the price of an older one with a similar name.

/// Programs that run a model on the user's own hardware, as a part of a provider's name.
const LOCAL_SERVERS: [&str; 11] = [
    "koboldcpp",
    "llamacpp",
    "llamafile",
    "llamaserver",
    "llamaswap",
    "lmstudio",
    "localai",
    "mlx",
    "ollama",
    "sglang",
    "vllm",
];
/// Words that mean a local server only as a provider's whole name.
const LOCAL_NAMES: [&str; 4] = ["jan", "local", "localhost", "oss"];

/// The makers in Bedrock's names, such as `us.anthropic.claude-opus-4-6-v1`.
const BEDROCK_MAKERS: [&str; 15] = [
    "amazon",
    "anthropic",
    "deepseek",
    "google",
    "meta",
    "minimax",
    "mistral",
    "moonshot",
    "moonshotai",
    "nvidia",
    "openai",
    "qwen",
    "writer",
    "xai",
    "zai",
];

/// Endings that leave the model the same, in the order in which they are taken off: Claude Code's
/// long context, OpenRouter's route without moderation, and Bedrock's first release.
const ENDINGS: [&str; 4] = ["[1m]", ":beta", ":0", "-v1"];

/// A model's name in its parts, all in lower case.
pub(super) struct Name {
    /// Empty if none was recorded.
    pub provider: String,
    /// The model's name up to and including its last slash, such as `openrouter/anthropic/`.
    pub path: String,
    /// The rest of the model's name.
    pub recorded: String,
    /// The table's seller for Bedrock, if the name is in Bedrock's style.
    pub bedrock: Option<&'static str>,
    /// The name as the table would have it.
    plain: String,
    /// The letters and digits of the provider and of each part of the path.
    hosts: Vec<String>,
}

impl Name {
    pub fn new(provider: Option<&str>, model: &str) -> Self {
        let provider = provider.unwrap_or_default().trim().to_lowercase();
        let mut path = model.trim().to_lowercase();
        let recorded = path.split_off(path.rfind('/').map_or(0, |slash| slash + 1));
        let hosts = [provider.as_str()].into_iter().chain(path.split_terminator('/'));
        let hosts = hosts.map(|host| host.replace(|c: char| !c.is_alphanumeric(), "")).collect();

        let in_bedrock = without_bedrock_prefix(&recorded);
        let is_global = recorded.starts_with("global.");
        let bedrock = in_bedrock.map(|_| if is_global { "bedrock-global" } else { "bedrock" });
        let plain = folded(without_endings(in_bedrock.unwrap_or(&recorded)));
        Self { provider, path, recorded, bedrock, plain, hosts }
    }

    /// The names to look up, the most exact first.
    pub fn spellings(&self) -> impl Iterator<Item = &str> {
        [self.plain.as_str()].into_iter().chain(without_date(&self.plain))
    }

    /// The names of those who may have served the request, the nearest to the user first.
    pub fn hosts(&self) -> impl Iterator<Item = &str> {
        self.hosts.iter().map(String::as_str)
    }

    pub fn is_local(&self) -> bool {
        self.hosts().any(|host| {
            LOCAL_NAMES.contains(&host) || LOCAL_SERVERS.iter().any(|server| host.contains(server))
        })
    }
}

/// What is the same in all the names of one model, whoever served it and whichever dated snapshot.
pub fn model_key(model: &str) -> String {
    let Name { plain, .. } = Name::new(None, model);
    without_date(&plain).unwrap_or(&plain).into()
}

/// Makes `Claude-Opus-4.5@20251101` and `claude-opus-4-5-20251101` the same.
pub(super) fn folded(name: &str) -> String {
    name.trim().to_lowercase().replace(['.', '@'], "-")
}

/// What follows `maker.` or `region.maker.`.
fn without_bedrock_prefix(name: &str) -> Option<&str> {
    let after_maker = |name| {
        let (maker, model) = str::split_once(name, '.')?;
        BEDROCK_MAKERS.contains(&maker).then_some(model)
    };
    after_maker(name).or_else(|| after_maker(name.split_once('.')?.1))
}

fn without_endings(name: &str) -> &str {
    let name = ENDINGS.iter().fold(name, |name, end| name.strip_suffix(end).unwrap_or(name));
    // Thinking is a mode of Claude, but `kimi-k2-thinking` is a model of its own.
    name.strip_suffix("-thinking").filter(|_| name.starts_with("claude-")).unwrap_or(name)
}

/// The model of which `name` is a dated snapshot.
pub fn without_date(name: &str) -> Option<&str> {
    ["-20######", "-20##-##-##"].into_iter().find_map(|shape| {
        let (model, date) = name.split_at_checked(name.len().checked_sub(shape.len())?)?;
        let fits = |(found, wanted): (u8, u8)| match wanted {
            b'#' => found.is_ascii_digit(),
            _ => found == wanted,
        };
        date.bytes().zip(shape.bytes()).all(fits).then_some(model)
    })
}
