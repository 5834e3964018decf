//! The bytes of an image, which a conversation leaves in the archive until they are asked for.

use hoarder_domain::{archive::Catalog, conversation::Block};

use super::{Conversation, Span, Step};
use crate::{Result, archive::Archive};

/// One of the images on a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageRef {
    span: Span,
    index: usize,
}

impl ImageRef {
    /// The number of the revision that it is read from.
    pub fn revision(&self) -> u32 {
        self.span.revision
    }
}

impl Conversation {
    /// The image in block `block` of the step at `position`, if that block is an image.
    pub fn image(&self, position: usize, block: usize) -> Option<ImageRef> {
        let is_image = |block: &&Block| matches!(block, Block::Image { .. });
        let Step { entry, span, .. } = self.steps.get(position)?;
        entry.content().get(block).filter(is_image)?;
        let on_its_line = self.steps[..position].iter().rev().take_while(|step| step.span == *span);
        let before =
            on_its_line.flat_map(|step| step.entry.content()).chain(&entry.content()[..block]);
        Some(ImageRef { span: *span, index: before.filter(is_image).count() })
    }
}

/// Reads an image from its line, with no download. `None` if the line has only the image's URL.
pub fn read_image(
    archive: &Archive,
    catalog: &Catalog,
    image: ImageRef,
) -> Result<Option<Vec<u8>>> {
    let line = image.span.read(archive, catalog)?;
    let reader = archive.source_of(catalog)?.format().reader(None);
    Ok(reader.image(&line, image.index))
}
