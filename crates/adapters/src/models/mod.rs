//! The models of semantic search, installed in the archive's `models/` and run on the CPU.

mod bert;
mod hub;
mod layers;
mod model;
mod vocabulary;
mod weights;

use std::{
    fs,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use hoarder_application::{
    Cancel, Error, OnProgress, Result,
    index::models::{Effort, Installed, ModelChoice, ModelName, ModelSource, Models},
};
use hoarder_domain::{Digest, search::Vector};
use rayon::prelude::*;

use self::{
    hub::Published,
    model::{FILES, Model, Role},
};
use crate::{filesystem::Disk, locked};

/// Why a model cannot be used.
type Fault = Box<dyn std::error::Error + Send + Sync>;

const FOLDER: &str = "models";
/// Names the installed models. Each is in a file that is named by its digest.
const LIST: &str = "installed.json";
/// A larger model would be too slow to use.
const MAX_FILE_BYTES: u64 = 1_000_000_000;

/// A model in memory, with its digest.
type Loaded = (Digest, Arc<Model>);

/// The models in an archive's folder. Each stays in memory once it has been used.
pub struct LocalModels {
    disk: Arc<Disk>,
    /// One for each [`Role`].
    loaded: [Mutex<Option<Loaded>>; 2],
}

impl LocalModels {
    /// The models of the archive on `disk`.
    pub fn new(disk: Arc<Disk>) -> Self {
        Self { disk, loaded: Default::default() }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.disk.path(FOLDER).join(name)
    }

    /// A model's name and its file.
    fn obtain(
        &self,
        role: Role,
        source: &ModelSource,
        cancel: &Cancel,
        on_progress: &OnProgress,
    ) -> Result<(String, Vec<u8>)> {
        let pack = |files| Model::pack(&files).and_then(|it| Model::load(&it, role).map(|_| it));
        match source {
            ModelSource::Hub(mirror) => {
                let published = Published::usual(role);
                let packed = match self.intact_file_of(published.name) {
                    Some(packed) => packed,
                    None => pack(published.download(mirror.as_deref(), cancel, on_progress)?)
                        .map_err(damaged)?,
                };
                Ok((published.name.to_owned(), packed))
            }
            ModelSource::Folder(folder) => match read_folder(folder).and_then(pack) {
                Ok(packed) => Ok((folder.display().to_string(), packed)),
                Err(fault) => {
                    Err(Error::ModelUnusable { folder: folder.clone(), reason: fault.to_string() })
                }
            },
        }
    }

    fn intact_file_of(&self, name: &str) -> Option<Vec<u8>> {
        let Installed { embedder, reranker } = self.installed().ok()??;
        let model = reranker.into_iter().chain([embedder]).find(|model| model.name == name)?;
        fs::read(self.path(&file_name(&model))).ok().filter(|it| Digest::of(it) == model.digest)
    }

    fn remove_except(&self, kept: &[String]) -> Result<()> {
        let folder = self.disk.path(FOLDER);
        let mut names = self.disk.list(&folder, ".safetensors")?;
        names.iter_mut().for_each(|name| name.push_str(".safetensors"));
        names.retain(|name| !kept.contains(name));
        self.disk.erase(&folder, &names)
    }

    fn load(&self, name: &ModelName, role: Role) -> Result<Arc<Model>> {
        let slot = &self.loaded[role as usize];
        if let Some((_, model)) = locked(slot).clone().filter(|(it, _)| *it == name.digest) {
            return Ok(model);
        }
        let _span = tracing::debug_span!("load_model").entered();
        let packed = fs::read(self.path(&file_name(name))).map_err(damaged)?;
        let (model, digest) = rayon::join(|| Model::load(&packed, role), || Digest::of(&packed));
        if digest != name.digest {
            return Err(damaged(format!("{} has been changed", file_name(name))));
        }
        let model = Arc::new(model.map_err(damaged)?);
        *locked(slot) = Some((name.digest, model.clone()));
        Ok(model)
    }

    /// Runs a model on each input, with threads that last no longer than that.
    fn run<T: Sync, R: Send>(
        &self,
        (name, role): (&ModelName, Role),
        inputs: &[T],
        Effort { threads, cancel }: Effort,
        compute: impl Fn(&Model, &T) -> Result<R, Fault> + Sync,
    ) -> Result<Vec<R>> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        pool.map_err(std::io::Error::other)?.install(|| {
            let model = self.load(name, role)?;
            let one = |input| cancel.check().and_then(|()| compute(&model, input).map_err(damaged));
            inputs.par_iter().with_max_len(1).map(one).collect()
        })
    }
}

impl Models for LocalModels {
    fn installed(&self) -> Result<Option<Installed>> {
        let Some(list) = self.disk.read(&self.path(LIST)).map_err(damaged)? else {
            self.loaded.iter().for_each(|slot| *locked(slot) = None);
            return Ok(None);
        };
        let list: Installed = serde_json::from_slice(&list).map_err(damaged)?;
        let is_missing = |name: &String| !self.path(name).exists();
        let missing = list.reranker.iter().chain([&list.embedder]).map(file_name).find(is_missing);
        match missing {
            Some(name) => Err(damaged(format!("{name} is missing"))),
            None => Ok(Some(list)),
        }
    }

    fn install(
        &self,
        choice: &ModelChoice,
        cancel: &Cancel,
        on_progress: &OnProgress,
    ) -> Result<()> {
        let embedder = self.obtain(Role::Embedder, &choice.embedder, cancel, on_progress)?;
        let reranker = choice.reranker.as_ref();
        let reranker =
            reranker.map(|it| self.obtain(Role::Reranker, it, cancel, on_progress)).transpose()?;
        let (_lock, mut files) = (self.disk.lock(FOLDER, cancel)?, Vec::new());
        let mut store = |(name, packed): (String, Vec<u8>)| {
            let model = ModelName { name, digest: Digest::of(&packed) };
            files.push(file_name(&model));
            self.disk.replace(&self.path(&file_name(&model)), &packed).map(|()| model)
        };
        let list =
            Installed { embedder: store(embedder)?, reranker: reranker.map(store).transpose()? };
        self.disk.replace(&self.path(LIST), &serde_json::to_vec(&list).map_err(damaged)?)?;
        self.remove_except(&files)
    }

    fn remove(&self) -> Result<()> {
        self.disk.erase(&self.disk.path(FOLDER), &[LIST.into()])?;
        self.remove_except(&[])
    }

    fn embed(&self, model: &ModelName, texts: &[&str], effort: Effort) -> Result<Vec<Vector>> {
        self.run((model, Role::Embedder), texts, effort, |model, text| model.embed(text))
    }

    fn rerank(
        &self,
        model: &ModelName,
        query: &str,
        texts: &[String],
        effort: Effort,
    ) -> Result<Vec<f32>> {
        self.run((model, Role::Reranker), texts, effort, |model, text| model.score(query, text))
    }
}

fn file_name(model: &ModelName) -> String {
    format!("{}.safetensors", model.digest)
}

fn damaged(fault: impl std::fmt::Display) -> Error {
    Error::ModelDamaged(fault.to_string())
}

fn read_folder(folder: &Path) -> Result<[Vec<u8>; 4], Fault> {
    let mut contents = <[Vec<u8>; 4]>::default();
    for (name, bytes) in FILES.iter().zip(&mut contents) {
        let about = |error| format!("{name}: {error}");
        let metadata = fs::metadata(folder.join(name)).map_err(about)?;
        if !metadata.is_file() || metadata.len() > MAX_FILE_BYTES {
            return Err(format!("{name} is not a file of at most 1 GB").into());
        }
        *bytes = fs::read(folder.join(name)).map_err(about)?;
    }
    Ok(contents)
}
