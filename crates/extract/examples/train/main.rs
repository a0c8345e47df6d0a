//! Trains the networks that find main text, and reports their F1 by cross-validation.
//!
//! `cargo run --release --example train -- WEIGHTS FOLDER...`. Each folder holds `gold.jsonl`, with the `id`, `url` and
//! main `text` of each page, and the pages as `ID.html`. `WEIGHTS` is `src/html/main_text/weights.bin`.

mod gold;
mod network;

use std::path::Path;

use gold::Labelled;
use network::{Example, Network};
use souluo_extract::training::{logistic, select};

const FOLDS: usize = 5;

/// Per page and block, the inputs of one network.
type Inputs = Vec<Vec<Vec<f32>>>;

/// For each page the verdicts of a network that never saw its site, and the network that saw all.
fn train(pages: &[Labelled], inputs: &Inputs) -> (Vec<Vec<f32>>, Network) {
    let fit = |left_out: usize| {
        let seen = pages.iter().zip(inputs).filter(|(page, _)| page.site % FOLDS != left_out);
        let examples = seen.flat_map(|(page, blocks)| {
            blocks.iter().zip(&page.labels).map(|(inputs, &(label, weight))| Example { inputs, label, weight })
        });
        Network::fit(examples.collect())
    };
    let mut networks = std::thread::scope(|scope| {
        let fitting: Vec<_> = (0..=FOLDS).map(|fold| scope.spawn(move || fit(fold))).collect();
        fitting.into_iter().map(|thread| thread.join().expect("fitting does not panic")).collect::<Vec<_>>()
    });
    let judge = |(page, blocks): (&Labelled, &Vec<Vec<f32>>)| {
        blocks.iter().map(|inputs| logistic(networks[page.site % FOLDS].score(inputs))).collect()
    };
    (pages.iter().zip(inputs).map(judge).collect(), networks.swap_remove(FOLDS))
}

fn report(stage: &str, folders: &[String], pages: &[Labelled], verdicts: &[Vec<f32>]) {
    let of_set = |set: usize| {
        gold::f1(
            pages
                .iter()
                .zip(verdicts)
                .filter(|(page, _)| page.set == set)
                .map(|(page, verdicts)| (page, select(verdicts))),
        )
    };
    let scores: Vec<_> = (0..folders.len()).map(of_set).collect();
    let named = folders
        .iter()
        .zip(&scores)
        .map(|(folder, score)| format!("{} {score:.3}", Path::new(folder).file_name().unwrap_or_default().display()));
    println!(
        "{stage}: mean {:.4}; {}",
        scores.iter().sum::<f32>() / scores.len() as f32,
        named.collect::<Vec<_>>().join(", ")
    );
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let (weights, folders) = arguments.split_first().ok_or("name the file of weights, and the folders of pages")?;
    let pages = folders
        .iter()
        .enumerate()
        .map(|(set, folder)| gold::read(Path::new(folder), set))
        .collect::<Result<Vec<_>, _>>()?;
    let pages: Vec<_> = pages.into_iter().flatten().collect();
    report(
        "best possible",
        folders,
        &pages,
        &pages.iter().map(|page| page.labels.iter().map(|(label, _)| *label).collect()).collect::<Vec<_>>(),
    );

    let mut inputs: Inputs =
        pages.iter().map(|page| page.sample.features().iter().map(|features| features.to_vec()).collect()).collect();
    let (verdicts, first) = train(&pages, &inputs);
    report("first network", folders, &pages, &verdicts);
    for ((page, blocks), verdicts) in pages.iter().zip(&mut inputs).zip(&verdicts) {
        blocks
            .iter_mut()
            .zip(page.sample.context_features(verdicts))
            .for_each(|(inputs, context)| inputs.extend(context));
    }
    let (verdicts, second) = train(&pages, &inputs);
    report("second network", folders, &pages, &verdicts);
    Ok(std::fs::write(weights, [first.to_bytes(), second.to_bytes()].concat())?)
}
