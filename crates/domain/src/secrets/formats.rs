//! The formats of vendors' tokens. Most lengths are minimums, since vendors lengthen their tokens.

use Alphabet::{Base64, Capitals, Crypt, Digits, Dotted, Encoded, Hex, Path, Plain, Url};
use Part::{AtLeast, Exactly, Text};
use Start::Before;

/// How one kind of token is written.
pub struct Format {
    pub kind: &'static str,
    pub start: Start,
    /// Every token of this kind contains one of these texts, usually as its prefix.
    pub marks: &'static [&'static str],
    /// What follows the mark.
    pub parts: &'static [Part],
}

/// Where a token starts.
pub enum Start {
    Mark,
    /// The mark is part of a URL, and is not masked.
    AfterMark,
    /// Between a minimum and a maximum number of bytes before the mark.
    Before(Alphabet, usize, usize),
}

/// A piece of a token.
pub enum Part {
    Text(&'static str),
    Exactly(Alphabet, usize),
    AtLeast(Alphabet, usize),
}

/// The bytes that a part is made of.
#[derive(Clone, Copy)]
pub enum Alphabet {
    Digits,
    Hex,
    Capitals,
    Plain,
    Url,
    Dotted,
    Base64,
    Encoded,
    Path,
    Crypt,
}

impl Alphabet {
    pub fn has(self, byte: u8) -> bool {
        /// For each byte, the alphabets that have it, as bits.
        static MEMBERS: [u16; 256] = {
            let (mut members, mut index) = ([0; 256], 0);
            while index < ALPHABETS.len() {
                let (alphabet, has_letters, others) = ALPHABETS[index];
                let mut byte = 0u8;
                while byte < 128 {
                    if byte.is_ascii_digit() || has_letters && byte.is_ascii_alphabetic() {
                        members[byte as usize] |= 1 << alphabet as u16;
                    }
                    if (byte as usize) < others.len() {
                        members[others.as_bytes()[byte as usize] as usize] |= 1 << alphabet as u16;
                    }
                    byte += 1;
                }
                index += 1;
            }
            members
        };
        MEMBERS[usize::from(byte)] & 1 << self as u16 != 0
    }
}

/// Every alphabet has the digits. Listed here: whether it has all letters, and its other bytes.
const ALPHABETS: &[(Alphabet, bool, &str)] = &[
    (Digits, false, ""),
    (Hex, false, "abcdefABCDEF"),
    (Capitals, false, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"),
    (Plain, true, ""),
    (Url, true, "_-"),
    (Dotted, true, "_-.=~"),
    (Base64, true, "+/=_-"),
    (Encoded, true, "%"),
    (Path, true, "/@_-"),
    (Crypt, true, "./$=,+"),
];

type Marks = &'static [&'static str];

const fn token(kind: &'static str, prefixes: Marks, parts: &'static [Part]) -> Format {
    marked(kind, Start::Mark, prefixes, parts)
}

const fn webhook(kind: &'static str, addresses: Marks) -> Format {
    marked(kind, Start::AfterMark, addresses, &[AtLeast(Path, 20)])
}

const fn marked(kind: &'static str, start: Start, marks: Marks, parts: &'static [Part]) -> Format {
    Format { kind, start, marks, parts }
}

const DOT: Part = Text(".");

/// If two formats match a token, the first one gives the kind.
#[rustfmt::skip]
pub const FORMATS: &[Format] = &[
    token("1password-key", &["A3-"], &[Exactly(Capitals, 6), Text("-"), AtLeast(Url, 29)]),
    token("1password-token", &["ops_eyJ"], &[AtLeast(Base64, 60)]),
    token("adobe-secret", &["p8e-"], &[AtLeast(Url, 32)]),
    token("age-key", &["AGE-SECRET-KEY-1"], &[AtLeast(Capitals, 50)]),
    token("airtable-token", &["pat"], &[Exactly(Plain, 14), DOT, AtLeast(Plain, 64)]),
    token("alibaba-access-key", &["LTAI"], &[AtLeast(Plain, 12)]),
    token("anthropic-key", &["sk-ant-"], &[AtLeast(Url, 20)]),
    token("artifactory-token", &["AKCp", "cmVmd"], &[AtLeast(Plain, 50)]),
    token("atlassian-token", &["ATATT3", "ATCTT3", "ATBB"], &[AtLeast(Base64, 28)]),
    token("authress-key", &["sc_", "ext_", "scauth_", "authress_"],
        &[AtLeast(Plain, 5), DOT, AtLeast(Plain, 4), Text(".acc"), AtLeast(Url, 11), DOT,
        AtLeast(Base64, 30)]),
    token("aws-access-key", &["AKIA", "ASIA", "ABIA", "ACCA"], &[Exactly(Capitals, 16)]),
    token("aws-access-key", &["A3T"], &[Exactly(Capitals, 17)]),
    token("aws-bedrock-key", &["ABSK", "bedrock-api-key-"], &[AtLeast(Base64, 28)]),
    token("aws-session-token", &["IQoJb3JpZ2lu", "FwoGZXIvYXdz"], &[AtLeast(Base64, 60)]),
    token("brevo-key", &["xkeysib-", "xsmtpsib-"], &[AtLeast(Url, 64)]),
    token("buildkite-token", &["bkua_", "bkaa_", "bkct_"], &[AtLeast(Dotted, 30)]),
    token("circleci-token", &["CCIPAT_", "CCIPRJ_"], &[AtLeast(Url, 40)]),
    token("clickhouse-key", &["4b1d"], &[Exactly(Plain, 38)]),
    token("clojars-token", &["CLOJARS_"], &[AtLeast(Plain, 60)]),
    token("cloudflare-key", &["v1.0-"], &[Exactly(Hex, 24), Text("-"), AtLeast(Hex, 100)]),
    token("contentful-token", &["CFPAT-"], &[AtLeast(Url, 40)]),
    token("crates-io-token", &["cio"], &[Exactly(Plain, 32)]),
    token("databricks-token", &["dapi"], &[Exactly(Hex, 32), AtLeast(Url, 0)]),
    token("defined-networking-token", &["dnkey-"], &[AtLeast(Dotted, 70)]),
    token("digitalocean-token", &["dop_v1_", "doo_v1_", "dor_v1_"], &[AtLeast(Plain, 30)]),
    token("docker-token", &["dckr_pat_", "dckr_oat_", "SWMTKN-1-"], &[AtLeast(Url, 20)]),
    token("doppler-token", &["dp.pt.", "dp.st.", "dp.sa.", "dp.ct."], &[AtLeast(Dotted, 40)]),
    token("dropbox-token", &["sl."], &[AtLeast(Dotted, 130)]),
    token("duffel-token", &["duffel_test_", "duffel_live_"], &[AtLeast(Dotted, 40)]),
    token("dynatrace-token", &["dt0c01."], &[AtLeast(Dotted, 80)]),
    token("easypost-key", &["EZAK", "EZTK"], &[AtLeast(Plain, 54)]),
    token("figma-token", &["figd_"], &[AtLeast(Url, 36)]),
    token("flutterwave-key", &["FLWSECK_TEST-", "FLWSECK-", "FLWPUBK_TEST-"], &[AtLeast(Url, 12)]),
    token("fly-token", &["fo1_", "fm1a_", "fm1r_", "fm2_"], &[AtLeast(Base64, 40)]),
    token("frameio-token", &["fio-u-"], &[AtLeast(Dotted, 60)]),
    token("github-token", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"],
        &[AtLeast(Url, 20)]),
    token("gitlab-token", &["glpat-", "glptt-", "glrt-", "gldt-", "glft-", "glffct-", "glimt-",
        "glagent-", "gloas-", "glsoat-", "glcbt-", "GR1348941"], &[AtLeast(Dotted, 20)]),
    token("google-api-key", &["AIza"], &[AtLeast(Url, 30)]),
    token("google-oauth-secret", &["GOCSPX-"], &[AtLeast(Url, 24)]),
    token("google-oauth-token", &["ya29.", "1//0"], &[AtLeast(Dotted, 20)]),
    token("grafana-token", &["glc_", "glsa_", "eyJrIjoi"], &[AtLeast(Base64, 32)]),
    token("groq-key", &["gsk_"], &[AtLeast(Plain, 30)]),
    token("harness-token", &["pat.",
        "sat."], &[Exactly(Url, 22), DOT, Exactly(Plain, 24), DOT, AtLeast(Plain, 20)]),
    token("heroku-key", &["HRKU-"], &[AtLeast(Url, 36)]),
    token("hubspot-token", &["pat-na1-", "pat-eu1-"], &[AtLeast(Url, 36)]),
    token("huggingface-token", &["hf_", "api_org_"], &[AtLeast(Plain, 30)]),
    token("infracost-key", &["ico-"], &[Exactly(Plain, 32)]),
    token("intra42-secret", &["s-s4t2ud-", "s-s4t2af-"], &[AtLeast(Hex, 64)]),
    token("langsmith-key", &["lsv2_pt_", "lsv2_sk_"], &[AtLeast(Url, 32)]),
    token("linear-key", &["lin_api_", "lin_oauth_"], &[AtLeast(Plain, 32)]),
    token("mailgun-key", &["key-"], &[Exactly(Plain, 32)]),
    token("mapbox-token", &["sk.eyJ", "pk.eyJ"], &[AtLeast(Dotted, 40)]),
    token("netlify-token", &["nfp_"], &[AtLeast(Plain, 32)]),
    token("new-relic-key", &["NRAK-", "NRII-", "NRJS-"], &[AtLeast(Url, 19)]),
    token("notion-token", &["ntn_", "secret_"], &[AtLeast(Plain, 40)]),
    token("npm-token", &["npm_"], &[AtLeast(Plain, 30)]),
    token("nuget-key", &["oy2"], &[Exactly(Plain, 43)]),
    token("nvidia-key", &["nvapi-"], &[AtLeast(Url, 40)]),
    token("octopus-key", &["API-"], &[AtLeast(Capitals, 26)]),
    token("openrouter-key", &["sk-or-"], &[AtLeast(Url, 20)]),
    token("openai-key", &["sk-proj-", "sk-svcacct-", "sk-admin-"], &[AtLeast(Url, 20)]),
    token("openshift-token", &["sha256~"], &[AtLeast(Url, 43)]),
    token("perplexity-key", &["pplx-"], &[AtLeast(Plain, 40)]),
    token("pinecone-key", &["pcsk_"], &[AtLeast(Url, 40)]),
    token("plaid-token", &["access-sandbox-", "access-development-", "access-production-"],
        &[Exactly(Url, 36)]),
    token("planetscale-token", &["pscale_tkn_", "pscale_oauth_", "pscale_pw_"],
        &[AtLeast(Dotted, 32)]),
    token("postman-key", &["PMAK-"], &[AtLeast(Url, 50)]),
    token("prefect-key", &["pnu_", "pnb_"], &[AtLeast(Plain, 36)]),
    token("pulumi-token", &["pul-"], &[AtLeast(Plain, 40)]),
    token("pypi-token", &["pypi-"], &[AtLeast(Url, 40)]),
    token("readme-key", &["rdme_"], &[AtLeast(Plain, 60)]),
    token("render-key", &["rnd_"], &[AtLeast(Plain, 24)]),
    token("replicate-token", &["r8_"], &[AtLeast(Plain, 36)]),
    token("resend-key", &["re_"], &[Exactly(Plain, 8), Text("_"), AtLeast(Plain, 24)]),
    token("rubygems-key", &["rubygems_"], &[AtLeast(Plain, 48)]),
    token("scalingo-token", &["tk-us-"], &[AtLeast(Url, 48)]),
    token("sendgrid-key", &["SG."], &[AtLeast(Dotted, 33)]),
    token("sentry-token", &["sntrys_", "sntryu_"], &[AtLeast(Base64, 40)]),
    token("settlemint-token", &["sm_aat_", "sm_pat_", "sm_sat_"], &[AtLeast(Plain, 16)]),
    token("shippo-token", &["shippo_live_", "shippo_test_"], &[AtLeast(Plain, 40)]),
    token("shopify-token", &["shpat_", "shpca_", "shppa_", "shpss_"], &[AtLeast(Plain, 32)]),
    token("slack-token", &["xoxe.xoxb-", "xoxe.xoxp-", "xoxa-", "xoxb-", "xoxc-", "xoxe-", "xoxo-",
        "xoxp-", "xoxr-", "xoxs-", "xapp-"], &[AtLeast(Url, 10)]),
    token("sonar-token", &["squ_", "sqp_", "sqa_"], &[AtLeast(Plain, 40)]),
    token("sourcegraph-token", &["sgp_"], &[AtLeast(Url, 40)]),
    token("square-token", &["sq0atp-", "sq0csp-"], &[AtLeast(Url, 22)]),
    token("square-token", &["EAAA"], &[Exactly(Url, 60)]),
    token("facebook-token", &["EAAB", "EAAC", "EAAG", "EAAM"], &[AtLeast(Plain, 90)]),
    token("stripe-key", &["sk_live_", "sk_test_", "sk_prod_", "rk_live_", "rk_test_", "rk_prod_"],
        &[AtLeast(Plain, 10)]),
    token("supabase-key", &["sbp_", "sb_secret_"], &[AtLeast(Url, 30)]),
    token("tailscale-key", &["tskey-"], &[AtLeast(Url, 24)]),
    token("tavily-key", &["tvly-"], &[AtLeast(Url, 28)]),
    token("twilio-key", &["SK"], &[Exactly(Hex, 32)]),
    token("twitter-token", &["AAAAAAAAAAAAAAAAAAAAA"], &[AtLeast(Encoded, 80)]),
    token("typeform-token", &["tfp_"], &[AtLeast(Dotted, 40)]),
    token("vault-token", &["hvs.", "hvb.", "hvr."], &[AtLeast(Url, 24)]),
    token("vault-token", &["s."], &[Exactly(Plain, 24)]),
    token("webhook-secret", &["whsec_"], &[AtLeast(Base64, 24)]),
    token("xai-key", &["xai-"], &[AtLeast(Url, 40)]),
    token("yandex-key", &["AQVN"], &[AtLeast(Url, 35)]),
    token("yandex-token", &["t1."], &[AtLeast(Dotted, 88)]),
    // Many vendors write their keys like this.
    token("api-key", &["sk-"], &[AtLeast(Url, 20)]),
    token("api-key", &["sk_"], &[AtLeast(Plain, 32)]),
    token("jwt", &["eyJhbGci", "eyJ0eXAi", "eyJraWQi"], &[AtLeast(Dotted, 40)]),
    token("jwt", &["eyJ"], &[AtLeast(Url, 8), DOT, AtLeast(Url, 8), DOT, AtLeast(Url, 0)]),
    // Secrets encoded in base64: a JWT, a private key, a credentials file.
    token("jwt", &["ZXlK"], &[AtLeast(Base64, 48)]),
    token("private-key", &["LS0tLS1CRUdJTiBQUklWQVRF", "LS0tLS1CRUdJTiBSU0EgUFJJVkFU",
        "LS0tLS1CRUdJTiBFQyBQUklWQVRF", "LS0tLS1CRUdJTiBPUEVOU1NI", "b3BlbnNzaC1rZXktdjE"],
        &[AtLeast(Base64, 40)]),
    token("registry-credentials", &["eyJhdXRocyI6", "ewoJImF1dGhzIjo"], &[AtLeast(Base64, 40)]),
    token("google-service-account", &["ewogICJ0eXBlIjogInNlcnZpY2VfYWNj",
        "eyJ0eXBlIjoic2VydmljZV9hY2Nv"], &[AtLeast(Base64, 40)]),
    token("cloudflare-token", &["eyJhIjoi"], &[AtLeast(Base64, 80)]),
    token("password-hash", &["$2a$", "$2b$", "$2y$", "$1$", "$5$", "$6$", "$y$", "$apr1$",
        "$argon2"], &[AtLeast(Crypt, 28)]),
    webhook("discord-webhook", &["discord.com/api/webhooks/", "discordapp.com/api/webhooks/"]),
    webhook("slack-webhook", &["hooks.slack.com/services/", "hooks.slack.com/workflows/",
        "hooks.slack.com/triggers/"]),
    webhook("teams-webhook", &["webhook.office.com/webhookb2/", "outlook.office.com/webhook/"]),
    webhook("webhook", &["hooks.zapier.com/hooks/catch/", "/with/key/", "hc-ping.com/",
        "api.netlify.com/build_hooks/"]),
    webhook("api-key", &["infura.io/v3/", "infura.io/ws/v3/", "alchemy.com/v2/",
        "alchemyapi.io/v2/", "quiknode.pro/"]),
    // A Discord token starts with a number in base64.
    token("discord-token", &["MT", "Mj", "Mz", "ND", "NT", "Nj", "Nz", "OD", "OT"],
        &[AtLeast(Plain, 21), DOT, Exactly(Url, 6), DOT, AtLeast(Url, 27)]),
    marked("azure-secret", Before(Dotted, 4, 4), &["Q~"], &[AtLeast(Dotted, 31)]),
    marked("facebook-token", Before(Digits, 14, 15),
        &["0|", "1|", "2|", "3|", "4|", "5|", "6|", "7|", "8|", "9|"], &[AtLeast(Url, 27)]),
    marked("mailchimp-key", Before(Hex, 32, 32), &["-us"], &[AtLeast(Digits, 1)]),
    marked("maxmind-key", Before(Url, 36, 36), &["_mmk"], &[]),
    marked("telegram-token", Before(Digits, 5, 16), &[":A"], &[AtLeast(Url, 32)]),
    marked("terraform-token", Before(Plain, 14, 14), &[".atlasv1."], &[AtLeast(Dotted, 60)]),
];
