//! The sweep over one renamed copy of the JDK's classes, and over ten; and over extreme shapes.

use std::env;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context as _, Result, ensure};
use serde_json::Value;
use vm_classpath::Entry;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::{growth, shapes};
use crate::support::{
    Context, Jdk, Options, Report, Target, Usage, hand_over, measure, target_dir,
};

const COPIES: u8 = 10;
const ROUNDS: usize = 3;
/// Ten times the work may cost this many times the time: a quarter is left for noise and caches.
const TIME_BOUND: f64 = 12.5;
/// A copy has its digit in place of the first letter of each of these.
const ROOTS: [&str; 6] = ["java/", "javax/", "jdk/", "sun/", "com/", "org/"];
/// The classes that the verifier knows by name. All copies use the real JDK's.
const SHARED: [&str; 8] = [
    "java/io/Serializable",
    "java/lang/Class",
    "java/lang/Cloneable",
    "java/lang/Object",
    "java/lang/String",
    "java/lang/Throwable",
    "java/lang/invoke/MethodHandle",
    "java/lang/invoke/MethodType",
];

pub fn run(options: Options) -> Result<ExitCode> {
    let only = options.only.clone();
    let (context, mut report) = (Context::new(options)?, Report::default());
    let Jdk { home, release, .. } = context.jdks.first().context("no JDK")?;
    // Writing the inputs takes longer than measuring, so they stay for the next run.
    let copies = target_dir().join(format!("xtask/scale-{release}"));
    let shapes = target_dir().join(format!("xtask/shapes-{}", shapes::ALL.len()));
    let wants = |area: &str| only.is_empty() || only.iter().any(|it| it == area);
    let lacks_copies = wants("jdk") && !copies.exists();
    if lacks_copies || wants("shapes") && !shapes.exists() {
        let draft = context.scratch("scale")?;
        if lacks_copies {
            let jdk = vm_classpath::Jdk::open(home)?;
            write_copies(jdk.image().context("the JDK has no image")?, &draft)?;
        } else {
            growth::write(&draft)?;
        }
        fs::rename(draft, if lacks_copies { copies } else { shapes })?;
        // A child's peak memory starts at its parent's, so a fresh process must measure.
        return hand_over(Command::new(env::current_exe()?).args(env::args_os().skip(1)));
    }
    ensure!(wants("jdk") || wants("shapes"), "--only takes jdk and shapes");
    let jvmkit = context.jvmkit()?;
    if wants("shapes") {
        report.area("shapes", |report| growth::compare(&jvmkit, home, &shapes, report));
    }
    if wants("jdk") {
        report.area("jdk", |report| compare(&jvmkit, home, &copies, report));
    }
    Ok(report.finish())
}

fn compare(jvmkit: &Path, home: &Path, directory: &Path, report: &mut Report) -> Result<()> {
    report.figure("over a gigabyte of jars stays in", directory.display());
    let jars = jars_in(directory);

    let sweep = |jars: &[PathBuf]| {
        let mut command = Command::new(jvmkit);
        command.args(["verify", "--format", "json", "--jdk"]).arg(home).args(jars);
        let runs = (0..ROUNDS).map(|_| measure(&mut command)).collect::<Result<Vec<_>>>()?;
        runs.into_iter().min_by_key(|usage| usage.wall).context("no run")
    };
    let (one, ten) = (sweep(&jars[..1])?, sweep(&jars)?);

    report.check("the work is tenfold", is_tenfold(&one, &ten));
    let mut ratio = |name: &str, unit: &str, bound: f64, figure: fn(&Usage) -> f64| {
        let basis = format!("{:.2} {unit} against {:.2} {unit}", figure(&ten), figure(&one));
        report.target(name, figure(&ten) / figure(&one), Target::AtMost(bound), basis);
    };
    ratio("times the wall time", "s", TIME_BOUND, |usage| usage.wall.as_secs_f64());
    ratio("times the CPU time", "s", TIME_BOUND, |usage| usage.cpu.as_secs_f64());
    ratio("times the peak memory", "MiB", COPIES.into(), |usage| usage.peak_mib);
    Ok(())
}

/// Classes that fail early would make any sweep look cheap.
fn is_tenfold(one: &Usage, ten: &Usage) -> Result<String> {
    let counts = |usage: &Usage| -> Result<[u64; 3]> {
        let last: Value = serde_json::from_str(usage.stdout.lines().last().context("no output")?)?;
        Ok(["classes", "ok", "methods"].map(|name| last["summary"][name].as_u64().unwrap_or(0)))
    };
    let (one, ten) = (counts(one)?, counts(ten)?);
    ensure!(one.map(|count| count * u64::from(COPIES)) == ten, "{ten:?} against {one:?}");
    let [classes, ok, methods] = ten;
    ensure!(ok > classes / 100 * 99, "only {ok} of {classes} classes verify");
    Ok(format!("{ok} of {classes} classes verify, with {methods} methods"))
}

fn jars_in(directory: &Path) -> Vec<PathBuf> {
    (0..COPIES).map(|copy| directory.join(format!("{copy}.jar"))).collect()
}

fn write_copies(image: &dyn Entry, directory: &Path) -> Result<()> {
    let create = |path| Ok(ZipWriter::new(BufWriter::with_capacity(1 << 20, File::create(path)?)));
    let mut jars = jars_in(directory).into_iter().map(create).collect::<Result<Vec<_>>>()?;
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);

    for class in image.classes()?.iter().filter(|class| is_renamed(class.name())) {
        let mut name = Renamed::of([class.name(), b".class"].concat());
        let mut bytes = Renamed::of(image.read_listed(class)?.into());
        for (digit, jar) in (b'0'..).zip(&mut jars) {
            jar.start_file(str::from_utf8(name.with(digit))?, stored)?;
            jar.write_all(bytes.with(digit))?;
        }
    }
    for jar in jars {
        jar.finish()?.flush()?;
    }
    Ok(())
}

/// Bytes with the places where a name begins. No length changes, so a class stays well-formed.
struct Renamed {
    bytes: Vec<u8>,
    places: Vec<usize>,
}

impl Renamed {
    fn of(bytes: Vec<u8>) -> Self {
        let mut places = Vec::new();
        for slash in memchr::memchr_iter(b'/', &bytes) {
            let root = ROOTS.iter().find(|root| bytes[..=slash].ends_with(root.as_bytes()));
            places.extend(
                root.map(|root| slash + 1 - root.len()).filter(|&at| is_renamed(&bytes[at..])),
            );
        }
        Self { bytes, places }
    }

    fn with(&mut self, digit: u8) -> &[u8] {
        self.places.iter().for_each(|&at| self.bytes[at] = digit);
        &self.bytes
    }
}

fn is_renamed(text: &[u8]) -> bool {
    let ends_name =
        |rest: &[u8]| !rest.first().is_some_and(|&c| c.is_ascii_alphanumeric() || c == b'$');
    ROOTS.iter().any(|root| text.starts_with(root.as_bytes()))
        && !SHARED.iter().any(|name| text.strip_prefix(name.as_bytes()).is_some_and(ends_name))
}
