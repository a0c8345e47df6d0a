//! `export`: the current version of each page, as WARC or JSON Lines. Both can be imported again.

use std::io::Write;

use serde::Serialize;
use souluo_model::{PageUrl, Published, Reason, Status, Timestamp, coded_enum};
use souluo_store::Page;
use souluo_store::warc::Encoder;

use super::Library;
use crate::write::{Preparer, in_order, read};
use crate::{Control, Error, Problems, RebuildReport, Result};

coded_enum! {
    pub enum ExportFormat {
        Warc = 0 "warc",
        Jsonl = 1 "jsonl",
    }
}

#[derive(Serialize)]
struct Line<'a> {
    url: &'a PageUrl,
    title: &'a str,
    text: String,
    published: Option<Published>,
    links: Vec<&'a PageUrl>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    private: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    internal: bool,
}

impl Library {
    /// With `is_compressed`, the output is gzip, a member per record.
    pub fn export(
        &self,
        format: ExportFormat,
        is_compressed: bool,
        output: &mut dyn Write,
        control: &Control,
    ) -> Result<RebuildReport> {
        let (folder, archive) = (&self.engine.folder, self.engine.folder.archive());
        // Unpacked in any case: a damaged record would hide all after it from whoever reads the export.
        let packed = |member: Vec<u8>| {
            souluo_store::warc::unpack(&member).map(|record| if is_compressed { member } else { record })
        };
        if format == ExportFormat::Warc {
            output
                .write_all(&packed(Encoder::default().preamble(Timestamp::now())).unwrap_or_default())
                .map_err(Error::Output)?;
        }
        // Redirects carry link rank, so a WARC keeps them.
        let is_exported = |page: &Page| {
            page.status.is_searchable() || (format == ExportFormat::Warc && page.status == Status::Redirect)
        };
        let produce = |send: &mut dyn FnMut(_, usize) -> bool| {
            folder.catalog()?.each_page_since(0, |page| {
                let Some(stored) = page.stored.as_ref().filter(|_| is_exported(&page)) else { return Ok(()) };
                let size = stored.size as usize;
                if send(page, size) { Ok(()) } else { Err(Error::Interrupted) }
            })
        };
        // A page whose record was compacted away meanwhile is exported as it is now, if at all.
        let work = |preparer: &mut Preparer, mut page: Page| {
            let mut failed_service = None;
            let unreadable = |error: souluo_store::Error| {
                let cause = Reason::Unreadable.because(&error);
                failed_service = Some(error).filter(souluo_store::Error::is_of_service);
                cause
            };
            let bytes = preparer.guarded(|preparer| match format {
                ExportFormat::Warc => {
                    let record = archive.record_of(&mut page).map_err(unreadable)?.filter(|_| is_exported(&page));
                    record.map(packed).transpose().map_err(|why| Reason::Unreadable.because(why))
                }
                ExportFormat::Jsonl => {
                    let capture = archive.capture_of(&mut page).map_err(unreadable)?.filter(|_| is_exported(&page));
                    let Some(capture) = capture else { return Ok(None) };
                    let document = read(&capture, page.link_text())?;
                    let links = document.links.iter().filter(|link| !link.nofollow).map(|link| &link.url).collect();
                    let (url, text, private) = (&page.url, document.content.main_text(), capture.is_private);
                    let (published, internal) = (document.published, capture.is_internal());
                    let line = Line { url, title: &document.title, text, published, links, private, internal };
                    let mut bytes = serde_json::to_vec(&line).expect("a line is plain data");
                    bytes.push(b'\n');
                    Ok(Some(if is_compressed { preparer.encoder.gzip(&bytes) } else { bytes }))
                }
            });
            failed_service.map_or(Ok((page.status, bytes.map_err(|cause| format!("{}: {cause}", page.url)))), Err)
        };
        let mut report = RebuildReport { pages: 0, problems: Problems::default() };
        in_order(archive.readers(), produce, work, |outcome| {
            let (status, bytes) = outcome?;
            control.check()?;
            match bytes {
                Ok(None) => Ok(()),
                Ok(Some(bytes)) => output
                    .write_all(&bytes)
                    .map_err(Error::Output)
                    .map(|()| report.pages += u64::from(status.is_searchable())),
                Err(problem) => {
                    report.problems.add(problem);
                    Ok(())
                }
            }
        })?;
        output.flush().map_err(Error::Output).map(|()| report)
    }
}
