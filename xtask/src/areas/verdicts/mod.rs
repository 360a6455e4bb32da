//! Our verdicts against HotSpot's: on real jars, on mutants, and on the tests of the rules.

// Lowest first: the judges, and the comparison of their verdicts.
mod judges;
mod disputes;
mod wording;
mod cases;
mod tally;

use std::fs;
use std::path::Path;

use anyhow::Result;
use fastrand::Rng;

use self::judges::{ClassPath, Judges};
use self::tally::{Tally, Tolerance};
use self::wording::Wording;
use crate::mutate::{self, Library, write_jar};
use crate::support::{Context, Report};

/// The mutants for one run of each judge. HotSpot keeps them all in memory.
const BATCH: usize = 20_000;
/// Few sources have few dependencies for HotSpot to load.
const MUTANTS_PER_SOURCE: usize = 10;

/// The share of refused mutants whose message must be HotSpot's.
const SAME_WORDING: f64 = 0.98;

const COPIED_PACKAGES: [&str; 2] = ["jdk/internal/net/http/", "com/sun/tools/javac/"];

pub fn conformance(context: &Context, report: &mut Report) -> Result<()> {
    let Some(oldest) = context.jdks.first() else {
        report.skip("verdicts", "no JDK");
        return Ok(());
    };
    let (oracle, jvmkit) = (oldest.compile("verdicts")?, context.jvmkit()?);
    let panel: Vec<_> = context.jdks.iter().map(|jdk| Judges::new(jdk, &oracle, &jvmkit)).collect();
    let scratch = context.scratch("verdicts")?;

    let packages = if context.quick { &COPIED_PACKAGES[..1] } else { &COPIED_PACKAGES };
    let mut libraries = vec![Library::copied_from(oldest, packages, &scratch)?];
    for part in ["debian", "spark"] {
        match Library::of_corpus(context, part).filter(|_| !context.quick) {
            Some(library) => libraries.push(library),
            None => report.skip(part, "needs the corpus, without --quick"),
        }
    }

    if context.quick {
        report.skip("the tests of the rules", "too slow to build for --quick");
    } else {
        cases::confirm(&panel, &scratch.join("cases"), report)?;
        for library in &libraries {
            real_classes(&panel, library, &scratch, report)?;
        }
    }
    mutants(context, &panel, &libraries, &scratch, report)
}

pub fn bench(_: &Context, report: &mut Report) -> Result<()> {
    report.skip("verdicts", "their speed is the sweep's benchmark");
    Ok(())
}

fn real_classes(
    panel: &[Judges],
    library: &Library,
    scratch: &Path,
    report: &mut Report,
) -> Result<()> {
    let directory = scratch.join(library.name.replace(' ', "-"));
    fs::create_dir(&directory)?;
    let path = ClassPath { targets: &library.jars, dependencies: &[] };
    for judges in panel {
        let mut tally = Tally::default();
        tally.compare(judges, &judges.hotspot(&path)?, &path, &directory, |_| None)?;
        let name = format!("{}, JDK {}", library.name, judges.jdk.release);
        tally.report(&name, Tolerance::RealClasses, report);
    }
    Ok(())
}

fn mutants(
    context: &Context,
    panel: &[Judges],
    libraries: &[Library],
    scratch: &Path,
    report: &mut Report,
) -> Result<()> {
    let count = context.count(4_000, 200_000);
    let batch = count.div_ceil(libraries.len()).clamp(1, BATCH);
    let mut rng = Rng::with_seed(context.seed);
    let mut tallies = vec![Tally::default(); panel.len()];
    let mut wordings = panel.iter().map(|it| Wording::new(&it.jdk)).collect::<Result<Vec<_>>>()?;
    for (first, library) in (0..count).step_by(batch).zip(libraries.iter().rev().cycle()) {
        let sources = library.sample(batch.div_ceil(MUTANTS_PER_SOURCE), &mut rng)?;
        let numbers = first..count.min(first + batch);
        let mutants: Vec<_> = numbers.map(|n| mutate::mutant(context.seed, n, &sources)).collect();

        let directory = scratch.join(format!("mutants-{first}"));
        let jar = [directory.join("mutants.jar")];
        fs::create_dir(&directory)?;
        write_jar(&jar[0], mutants.iter().flat_map(|mutant| &mutant.classes))?;
        let path = ClassPath { targets: &jar, dependencies: &library.jars };
        let origin = |class: &str| Some(mutants[mutate::number_of(class)? - first].changes.clone());
        let mut differs = false;
        for ((judges, tally), wording) in panel.iter().zip(&mut tallies).zip(&mut wordings) {
            let verdicts = judges.hotspot(&path)?;
            differs |= tally.compare(judges, &verdicts, &path, &directory, origin)?;
            let named = verdicts.iter().map(|(class, verdict)| (&**class, &**class, verdict));
            wording.compare(&[&jar[..], &library.jars].concat(), named)?;
        }
        if !differs {
            fs::remove_dir_all(directory)?;
        }
    }
    for ((judges, tally), wording) in panel.iter().zip(tallies).zip(wordings).filter(|_| count > 0)
    {
        let name = format!("{count} mutants of seed {}, JDK {}", context.seed, judges.jdk.release);
        tally.report(&name, Tolerance::Mutants, report);
        wording.report(&name, SAME_WORDING, report);
    }
    Ok(())
}
