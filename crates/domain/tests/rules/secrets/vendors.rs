//! Tokens that are known by their format.

use super::{filler, kinds, masked};

/// Kinds, and tokens of each. `{8}` stands for eight letters and digits, `{8x}` for eight
/// hexadecimal digits and `{8d}` for eight decimal ones.
const TOKENS: &[(&str, &str)] = &[
    ("1password-key", "A3-{6}-{11}-{5}-{5}-{5}"),
    ("1password-token", "ops_eyJ{250}"),
    ("adobe-secret", "p8e-{32}"),
    ("age-key", "AGE-SECRET-KEY-1{58}"),
    ("airtable-token", "pat{14}.{64x}"),
    ("alibaba-access-key", "LTAI{20}"),
    ("anthropic-key", "sk-ant-api03-{95} sk-ant-admin01-{95}"),
    ("api-key", "sk-{48} sk_{48}"),
    ("artifactory-token", "AKCp{69} cmVmd{59}"),
    ("atlassian-token", "ATATT3{186}"),
    ("authress-key", "sc_{12}.{4}.acc_{12}.{60}"),
    ("aws-access-key", "AKIA{16} ASIA{16} A3T{17}"),
    ("aws-bedrock-key", "ABSK{120} bedrock-api-key-{80}"),
    ("aws-session-token", "IQoJb3JpZ2lu{300}"),
    ("azure-secret", "{3}8Q~{34}"),
    ("brevo-key", "xkeysib-{64x}-{16}"),
    ("buildkite-token", "bkua_{40x}"),
    ("circleci-token", "CCIPAT_{22}_{40x}"),
    ("clickhouse-key", "4b1d{38}"),
    ("clojars-token", "CLOJARS_{60x}"),
    ("cloudflare-key", "v1.0-{24x}-{146x}"),
    ("contentful-token", "CFPAT-{43}"),
    ("crates-io-token", "cio{32}"),
    ("databricks-token", "dapi{32x} dapi{32x}-2"),
    ("defined-networking-token", "dnkey-{26}-{52}"),
    ("digitalocean-token", "dop_v1_{64x} doo_v1_{64x} dor_v1_{64x}"),
    ("discord-token", "MT{24}.{6}.{38}"),
    ("docker-token", "dckr_pat_{27}"),
    ("doppler-token", "dp.pt.{43}"),
    ("dropbox-token", "sl.{135}"),
    ("duffel-token", "duffel_live_{43}"),
    ("dynatrace-token", "dt0c01.{24}.{64}"),
    ("easypost-key", "EZAK{54} EZTK{54}"),
    ("facebook-token", "EAAM{120} {15d}|{27}"),
    ("figma-token", "figd_{40}"),
    ("flutterwave-key", "FLWSECK_TEST-{12x} FLWSECK_TEST-{32x}-X FLWPUBK_TEST-{32x}-X"),
    ("fly-token", "fo1_{43} fm2_{120}"),
    ("frameio-token", "fio-u-{64}"),
    ("github-token", "ghp_{36} gho_{36} ghs_{36} ghr_{36} github_pat_{22}_{59}"),
    ("gitlab-token", "glpat-{20} glpat-{27}.{9} glcbt-{2}_{20} gldt-{20} glffct-{20}"),
    ("gitlab-token", "glft-{20} glimt-{25} glagent-{50} gloas-{64} glptt-{40x} GR1348941{20}"),
    ("gitlab-token", "glrt-{20} glrt-t1_{27}.{9} glsoat-{20}"),
    ("google-api-key", "AIza{35}"),
    ("google-oauth-secret", "GOCSPX-{28}"),
    ("google-oauth-token", "ya29.{60}"),
    ("grafana-token", "eyJrIjoi{80} glc_{60} glsa_{32}_{8x}"),
    ("groq-key", "gsk_{52}"),
    ("harness-token", "pat.{22}.{24}.{20}"),
    ("heroku-key", "HRKU-AA{58}"),
    ("hubspot-token", "pat-na1-{36}"),
    ("huggingface-token", "hf_{34} api_org_{34}"),
    ("infracost-key", "ico-{32}"),
    ("intra42-secret", "s-s4t2ud-{64x}"),
    ("jwt", "eyJ{8}.{8}.{43} eyJhbGci{12}.eyJ{300}.{43} ZXlKaGJHY2lPaU{60}"),
    ("langsmith-key", "lsv2_pt_{32x}_{10x}"),
    ("linear-key", "lin_api_{40}"),
    ("mailchimp-key", "{32x}-us12"),
    ("mailgun-key", "key-{32x}"),
    ("mapbox-token", "sk.eyJ{57}.{22}"),
    ("maxmind-key", "{6}_{29}_mmk"),
    ("netlify-token", "nfp_{36}"),
    ("new-relic-key", "NRAK-{27} NRII-{32} NRJS-{19x}"),
    ("notion-token", "ntn_{11d}{35}"),
    ("npm-token", "npm_{36}"),
    ("nuget-key", "oy2{43}"),
    ("nvidia-key", "nvapi-{64}"),
    ("octopus-key", "API-{26}"),
    ("openai-key", "sk-proj-{156}"),
    ("openrouter-key", "sk-or-v1-{64x}"),
    ("openshift-token", "sha256~{43}"),
    ("password-hash", "$2b$12${53}"),
    ("perplexity-key", "pplx-{48}"),
    ("pinecone-key", "pcsk_{6}_{63}"),
    ("plaid-token", "access-sandbox-{8x}-{4x}-{4x}-{4x}-{12x}"),
    ("planetscale-token", "pscale_tkn_{43} pscale_oauth_{43} pscale_pw_{43}"),
    ("postman-key", "PMAK-{24x}-{34x}"),
    ("prefect-key", "pnu_{36}"),
    ("private-key", "LS0tLS1CRUdJTiBQUklWQVRF{200}"),
    ("pulumi-token", "pul-{40x}"),
    ("pypi-token", "pypi-{90}"),
    ("readme-key", "rdme_{70}"),
    ("registry-credentials", "eyJhdXRocyI6{80}"),
    ("google-service-account", "ewogICJ0eXBlIjogInNlcnZpY2VfYWNj{80}"),
    ("cloudflare-token", "eyJhIjoi{120}"),
    ("render-key", "rnd_{28}"),
    ("replicate-token", "r8_{37}"),
    ("resend-key", "re_{8}_{24}"),
    ("rubygems-key", "rubygems_{48x}"),
    ("scalingo-token", "tk-us-{48}"),
    ("sendgrid-key", "SG.{22}.{43}"),
    ("sentry-token", "sntrys_eyJ{90}=_{43} sntryu_{64x}"),
    ("settlemint-token", "sm_aat_{16} sm_pat_{16} sm_sat_{16}"),
    ("shippo-token", "shippo_live_{40x}"),
    ("shopify-token", "shpat_{32x} shpca_{32x} shppa_{32x} shpss_{32x}"),
    ("slack-token", "xoxb-{12d}-{12d}-{24} xoxp-{12d}-{32x} xapp-1-{11}-{13d}-{64x}"),
    ("slack-token", "xoxe.xoxb-1-{164} xoxe-1-{146} xoxs-{12d}-{10x} xoxa-2-{20}"),
    ("sonar-token", "squ_{40x}"),
    ("sourcegraph-token", "sgp_{16x}_{40x}"),
    ("square-token", "sq0atp-{22} EAAA{60}"),
    ("stripe-key", "sk_live_{24} rk_test_{99}"),
    ("supabase-key", "sbp_{40x}"),
    ("tailscale-key", "tskey-auth-{12}-{32}"),
    ("tavily-key", "tvly-{32}"),
    ("telegram-token", "{10d}:A{34}"),
    ("terraform-token", "{14}.atlasv1.{67}"),
    ("twilio-key", "SK{32x}"),
    ("twitter-token", "AAAAAAAAAAAAAAAAAAAAAA{40}%3D{50}"),
    ("typeform-token", "tfp_{59}"),
    ("vault-token", "hvs.{95} hvb.{140} s.{24}"),
    ("webhook-secret", "whsec_{32}"),
    ("xai-key", "xai-{80}"),
    ("yandex-key", "AQVN{36}"),
    ("yandex-token", "t1.{40}.{86}"),
];

fn filled(shape: &str) -> String {
    let pieces = shape.split(['{', '}']).enumerate().map(|(index, piece)| {
        let repeated = |digits: &str| {
            digits.chars().cycle().take(piece[..piece.len() - 1].parse().unwrap()).collect()
        };
        match piece.chars().last() {
            _ if index % 2 == 0 => piece.to_owned(),
            Some('x') => repeated("3fa9"),
            Some('d') => repeated("5820"),
            _ => filler(piece.parse().unwrap()),
        }
    });
    pieces.collect()
}

#[test]
fn a_token_is_masked_wherever_it_stands() {
    let places = ["§", "use §.", "(\"§\")", "é§鍵", "-§", "?a=§&b=c", "a%3D§", r#"["one\n§\n"]"#];
    for (kind, shapes) in TOKENS {
        for token in shapes.split(' ').map(filled) {
            assert_eq!(kinds(&token), [*kind], "{token}");
            for place in places {
                assert_eq!(masked(&place.replace('§', &token)), place.replace('§', "[secret]"));
            }
        }
    }
}

#[test]
fn a_key_in_capitals_is_masked_even_if_it_can_be_pronounced() {
    assert_eq!(kinds(&format!("AKIA{}", "TOBE".repeat(4))), ["aws-access-key"]);
}

#[test]
fn the_address_of_a_webhook_stays() {
    let hooks = [
        ("https://hooks.slack.com/services/§", "T{8}/B{8}/{24}"),
        ("https://discord.com/api/webhooks/§", "{18d}/{68}"),
        ("https://acme.webhook.office.com/webhookb2/§", "{8x}@{8x}/IncomingWebhook/{32x}/{8x}"),
        ("https://api.telegram.org/bot§/getMe", "{10d}:A{34}"),
    ];
    for (place, shape) in hooks {
        assert_eq!(masked(&place.replace('§', &filled(shape))), place.replace('§', "[secret]"));
    }
}
