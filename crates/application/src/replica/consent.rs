//! Which sources the user has agreed to upload, for each bucket.

use std::collections::BTreeSet;

use hoarder_domain::{archive::Provider, replica::Target, settings::Sources};

use super::{Consent, Replica};
use crate::{Error, Result, sources::Source};

impl Consent {
    /// The consent for `target`. If a program set the bucket in code, that counts as confirmation.
    pub(crate) fn of(replica: &Replica, target: &Target) -> Result<Self> {
        let location = target.location().id();
        let consent = match replica.consents.consent(location)? {
            Some(consent) => consent,
            None if replica.consents.has_blanket_consent(location)? => Self::from_blanket(replica),
            None => Self::default(),
        };
        let is_fixed = replica.buckets.is_fixed();
        Ok(if is_fixed { consent.confirm(chosen_sources(replica)) } else { consent })
    }

    /// The consent for the selected bucket, if there is one.
    pub(crate) fn selected(replica: &Replica) -> Result<Option<Self>> {
        replica.task.settings.selected_target().map(|target| Self::of(replica, target)).transpose()
    }

    /// Whether any data from `source` may be uploaded.
    ///
    /// A bucket that was set by hand and never confirmed permits only Pi, as in pi-session-hoarder.
    pub(crate) fn permits(&self, source: &Provider) -> bool {
        self.allowed.contains(source)
            || (!self.confirmed && *source == Provider::pi() && !self.denied.contains(source))
    }

    pub(crate) fn sources(&self, replica: &Replica) -> Vec<Provider> {
        let all = replica.archive.sources.all().map(Source::name);
        all.filter(|source| self.permits(source)).collect()
    }

    /// Confirms the bucket, and allows those of `sources` that the user has not denied.
    pub(crate) fn confirm(mut self, sources: BTreeSet<Provider>) -> Self {
        self.allowed.extend(sources.into_iter().filter(|source| !self.denied.contains(source)));
        Self { confirmed: true, ..self }
    }

    pub(crate) fn decide(&mut self, source: Provider, allow: bool) {
        let (to, from) = match allow {
            true => (&mut self.allowed, &mut self.denied),
            false => (&mut self.denied, &mut self.allowed),
        };
        from.remove(&source);
        to.insert(source);
    }

    /// Converts a blanket consent, which an older release stored without listing sources, to the
    /// sources that were on then. Under `auto`, a source that was never imported is left out, as it
    /// may have been installed since.
    fn from_blanket(replica: &Replica) -> Self {
        let mut sources = chosen_sources(replica);
        if replica.task.settings.sources == Sources::Auto {
            sources.retain(|source| {
                *source == Provider::pi() || replica.archive.cache.last_import(source).is_some()
            });
        }
        sources.retain(|source| BLANKET_SOURCES.contains(&source.as_str()));
        Self::default().confirm(sources)
    }
}

/// The sources known to the releases that stored blanket consents.
const BLANKET_SOURCES: [&str; 3] = ["pi", "claude", "codex"];

/// The sources that the user turned on, or else Pi. A source that is collected only by default is
/// never uploaded unless the user names it.
pub(crate) fn chosen_sources(replica: &Replica) -> BTreeSet<Provider> {
    let is_chosen = |source: &&dyn Source| match &replica.task.settings.sources {
        Sources::Listed(names) => names.contains(&source.name()) && !source.is_export(),
        Sources::Auto if source.is_installed() => true,
        Sources::Auto | Sources::Unset => source.name() == Provider::pi(),
    };
    replica.archive.sources.all().filter(is_chosen).map(Source::name).collect()
}

/// Whether the user has confirmed the configured bucket.
pub fn has_consent(replica: &Replica) -> Result<bool> {
    let confirmed = |target| Ok(Consent::of(replica, target)?.confirmed);
    replica.task.settings.target.as_ref().map_or(Ok(false), confirmed)
}

/// The state of the configured bucket after the user has allowed or denied some sources.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ConsentChange {
    /// The bucket.
    pub target: Target,
    /// Whether uploads to the bucket are on.
    pub selected: bool,
    /// All sources whose sessions may now be uploaded.
    pub sources: Vec<Provider>,
    /// Sentences that tell the user what the change means.
    pub lines: Vec<String>,
}

/// Gives or withdraws consent to upload the sessions of `sources` to the configured bucket.
pub fn allow_uploads(
    replica: &Replica,
    sources: Vec<Provider>,
    allow: bool,
) -> Result<ConsentChange> {
    let titles = sources.iter().map(|name| Ok(replica.archive.sources.named(name)?.title()));
    let whose =
        titles.collect::<Result<Vec<_>>>()?.join(if sources.len() > 2 { ", " } else { " and " });
    let none = "no valid bucket is configured, so nothing is uploaded; `hoarder storage s3` selects \
                one and asks which sources go to it";
    let target = replica.task.settings.target.clone().ok_or_else(|| Error::Refused(none.into()))?;
    let _lock = replica.locks.lock(LOCK, &replica.task.cancel)?;
    let mut consent = Consent::of(replica, &target)?;
    sources.into_iter().for_each(|source| consent.decide(source, allow));
    replica.consents.set_consent(target.location().id(), &consent)?;

    let selected = replica.task.settings.s3_selected;
    let mut lines = vec![match allow {
        true => format!("The sessions of {whose} may be uploaded to {target}"),
        false => {
            format!("The sessions of {whose} stay local. Those already in {target} stay there")
        }
    }];
    if allow && !selected {
        lines.push(
            "Storage is local, so nothing is uploaded until you run `hoarder storage s3`".into(),
        );
    }
    Ok(ConsentChange { sources: consent.sources(replica), target, selected, lines })
}

pub(crate) fn store(replica: &Replica, target: &Target, consent: &Consent) -> Result<()> {
    let _lock = replica.locks.lock(LOCK, &replica.task.cancel)?;
    replica.consents.set_consent(target.location().id(), consent)
}

/// Converts each blanket consent to a list of sources, so that it covers none that is added later.
pub fn pin_consents(replica: &Replica) -> Result<()> {
    for location in replica.consents.blanket_consents()? {
        let _lock = replica.locks.lock(LOCK, &replica.task.cancel)?;
        let consent = replica.consents.consent(location)?;
        let consent = consent.unwrap_or_else(|| Consent::from_blanket(replica));
        replica.consents.set_consent(location, &consent)?;
    }
    Ok(())
}

/// Held while a consent is read, changed and stored, so that a concurrent withdrawal is not lost.
const LOCK: &str = "consent";
