//! Finds the causes of a refusal that `object_store` would hide or misreport, since it drops a
//! reply's headers and takes any 409 to mean that the key exists.

use hoarder_application::replica::BucketFault;
use jiff::{Timestamp, fmt::rfc2822::DateTimeParser};
use reqwest::{StatusCode, header::HeaderMap};

use super::errors::{Cause, between, code_in, is_expired};

/// What Amazon S3 and MinIO answer, with a 400, to a request that is signed for another region.
const WRONG_REGION: [&str; 3] =
    ["AuthorizationHeaderMalformed", "IllegalLocationConstraintException", "InvalidRegion"];

/// A reply that is not a success.
pub struct Refusal<'a> {
    pub status: StatusCode,
    pub headers: &'a HeaderMap,
    pub body: &'a str,
}

impl Refusal<'_> {
    /// The cause, if it is one of those. The request was signed for `region`.
    pub fn cause(&self, region: &str, now: Timestamp) -> Option<Cause> {
        let code = code_in(self.body);
        let reply = format!("{} {}", self.status.as_u16(), code.unwrap_or_default());
        let reply = reply.trim_end();
        let is_redirect = self.status.is_redirection() && self.status != StatusCode::NOT_MODIFIED;
        let about_region = is_redirect || code.is_some_and(|code| WRONG_REGION.contains(&code));

        let (fault, detail) = match self.region().filter(|right| *right != region) {
            Some(right) if about_region => (
                BucketFault::WrongRegion,
                format!(
                    "the bucket is in {right}, not {region}; \
                     run `hoarder storage s3 --region {right}`"
                ),
            ),
            _ if is_redirect => (
                BucketFault::WrongRegion,
                format!("the bucket is in another region or at another endpoint ({reply})"),
            ),
            _ if code == Some("RequestTimeTooSkewed") => {
                let error = self.clock_error(now).unwrap_or_else(|| "too far from".into());
                (BucketFault::Clock, format!("this machine's clock is {error} the server's"))
            }
            _ if is_expired(code) => return Some(Cause::expired()),
            _ if self.status == StatusCode::CONFLICT => (
                BucketFault::Conflict,
                format!("the server keeps reporting a conflict with another request ({reply})"),
            ),
            _ => return None,
        };
        Some(Cause::new(fault, detail))
    }

    fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// The bucket's region. It goes into a command, so it must be a plain name.
    fn region(&self) -> Option<&str> {
        let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
        self.header("x-amz-bucket-region")
            .or_else(|| between(self.body, "<Region>", "</Region>"))
            .filter(|name| (1..=32).contains(&name.len()) && name.chars().all(is_plain))
    }

    /// Such as "20 minutes ahead of".
    fn clock_error(&self, now: Timestamp) -> Option<String> {
        let server = DateTimeParser::new().parse_timestamp(self.header("date")?).ok()?;
        let ahead = now.duration_since(server);
        let minutes = (ahead.as_secs().abs() + 30) / 60;
        let amount = match minutes {
            // The reply to a slow upload can come long after the request was signed.
            ..2 => return None,
            2..120 => format!("{minutes} minutes"),
            120..2880 => format!("{} hours", (minutes + 30) / 60),
            _ => format!("{} days", (minutes + 720) / 1440),
        };
        Some(format!("{amount} {}", if ahead.is_positive() { "ahead of" } else { "behind" }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn detail(status: u16, header: (&'static str, &str), body: &str) -> Option<String> {
        let headers =
            HeaderMap::from_iter([(header.0.parse().unwrap(), header.1.parse().unwrap())]);
        let refusal = Refusal { status: status.try_into().unwrap(), headers: &headers, body };
        let now = "2026-03-10T12:00:00Z".parse().unwrap();
        refusal.cause("us-east-1", now).map(|cause| cause.to_string())
    }

    #[test]
    fn a_wrong_clock_is_measured_against_the_date_of_the_reply() {
        for (date, error) in [
            ("Tue, 10 Mar 2026 11:40:01 GMT", "20 minutes ahead of"),
            ("Tue, 10 Mar 2026 14:59:58 GMT", "3 hours behind"),
            ("Sun, 01 Mar 2026 12:00:00 GMT", "9 days ahead of"),
            ("Tue, 10 Mar 2026 12:00:00 GMT", "too far from"),
            ("yesterday", "too far from"),
        ] {
            let said = detail(403, ("date", date), "<Code>RequestTimeTooSkewed</Code>");
            assert_eq!(said.unwrap(), format!("this machine's clock is {error} the server's"));
        }
    }

    #[test]
    fn a_region_is_named_only_if_it_is_the_cause_and_a_plain_name() {
        let region = |name| ("x-amz-bucket-region", name);
        assert_eq!(detail(403, region("eu-west-1"), "<Code>AccessDenied</Code>"), None);
        let malformed = "<Code>AuthorizationHeaderMalformed</Code>";
        assert_eq!(detail(400, region("us-east-1"), malformed), None);
        assert_eq!(
            detail(301, region("x; reboot"), "").unwrap(),
            "the bucket is in another region or at another endpoint (301)"
        );
    }
}
