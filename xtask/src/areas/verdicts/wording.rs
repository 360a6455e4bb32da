//! Compares `Error::hotspot_message` with what HotSpot says.

use std::collections::{BTreeMap, HashSet};
use std::ops::ControlFlow;
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use vm_classfile::verify::Verifier;
use vm_classfile::{Bytes, ClassId, Error, Hierarchy, JavaStr, Loader};
use vm_classpath::ClassPath;

use super::judges::Verdict;
use crate::support::{Jdk, Report};

/// Of each kind of difference.
const MOST_PRINTED: usize = 2;
/// Where the first line of a message ends, once the oracle has put it on one line.
const DETAILS: &str = " Exception Details:";

/// How well we word the errors of one JDK.
pub struct Wording {
    release: u16,
    /// Its classes come before those of any class path.
    jdk: ClassPath,
    score: Score,
}

#[derive(Default)]
struct Score {
    compared: usize,
    same_first_line: usize,
    same_details: usize,
    /// Examples of differences, by how HotSpot's message and ours start.
    differences: BTreeMap<[String; 2], (usize, Vec<String>)>,
}

impl Wording {
    pub fn new(jdk: &Jdk) -> Result<Self> {
        Ok(Self {
            release: jdk.release,
            jdk: ClassPath::builder().jdk(&vm_classpath::Jdk::open(&jdk.home)?).open()?.path,
            score: Score::default(),
        })
    }

    /// Adds the classes of a class path that both judges refuse with the same error. Each
    /// verdict comes after a label and the name of its class.
    pub fn compare<'v>(
        &mut self,
        entries: &[PathBuf],
        verdicts: impl IntoIterator<Item = (&'v str, &'v str, &'v Verdict)>,
    ) -> Result<()> {
        let mut verdicts = verdicts.into_iter().filter(|it| is_worded(it.2)).peekable();
        if verdicts.peek().is_none() {
            return Ok(());
        }
        let options = vm_classpath::Options::new().manifests(false);
        let path = ClassPath::builder().options(options).targets(entries).open()?.path;
        let source = |name: JavaStr<'_>| {
            [&self.jdk, &path].into_iter().find_map(|it| Some(it.find_class(name).ok()??.bytes))
        };
        let options = vm_classfile::Options::new().release(self.release);
        let mut loader = Loader::new(source).options(options);
        let mut sound = HashSet::new();
        for (label, class, theirs) in verdicts {
            let errors = match loader.load_class(class) {
                Ok(class) => link(&mut loader, class, &mut sound),
                Err(error) => vec![error],
            };
            let alike = errors.iter().filter(|error| error.kind().simple_name() == theirs.word);
            // HotSpot has no words for a limit of ours.
            let alike = alike.filter(|error| !error.message().contains("limit of"));
            let ours: Vec<_> =
                alike.map(|it| on_one_line(&it.hotspot_message(self.release))).collect();
            self.score.add(label, &on_one_line(&theirs.message), &ours);
        }
        Ok(())
    }

    /// Fails unless at least the share `floor` has the same first line, location and reason.
    pub fn report(&self, name: &str, floor: f64, report: &mut Report) {
        let score = &self.score;
        let share = |count: usize| count as f64 / score.compared as f64;
        let text = format!(
            "of {} messages, {:.2}% have HotSpot's first line, and {:.2}% its location and reason too",
            score.compared,
            100.0 * share(score.same_first_line),
            100.0 * share(score.same_details)
        );
        let passed = share(score.same_details) >= floor;
        for (count, examples) in score.differences.values().filter(|_| !passed) {
            examples
                .iter()
                .for_each(|it| println!("one of {count} that are worded otherwise: {it}"));
        }
        report
            .check(&format!("{name}, wording"), if passed { Ok(text) } else { Err(anyhow!(text)) });
    }
}

impl Score {
    /// HotSpot stops at one of the methods that fail, so any of our messages may be the same.
    fn add(&mut self, label: &str, theirs: &str, ours: &[String]) {
        let Some(first) = ours.first() else { return };
        let alike = ours.iter().filter(|ours| first_line(ours) == first_line(theirs));
        let in_full = alike.clone().any(|ours| theirs.starts_with(ours.trim_end()));
        self.compared += 1;
        self.same_first_line += usize::from(alike.clone().next().is_some());
        self.same_details += usize::from(in_full);
        if !in_full {
            let ours = alike.clone().next().unwrap_or(first);
            let (count, examples) = self.differences.entry([theirs, ours].map(gist)).or_default();
            *count += 1;
            if examples.len() < MOST_PRINTED {
                examples
                    .push(format!("{label}\n    HotSpot  {theirs:.400}\n    jvmkit   {ours:.400}"));
            }
        }
    }
}

/// The other errors name loaders and modules, which `vm-classfile` does not know.
fn is_worded(verdict: &Verdict) -> bool {
    match &*verdict.word {
        "ClassFormatError" | "UnsupportedClassVersionError" | "VerifyError" | "LinkageError" => {
            true
        }
        "NoClassDefFoundError" => verdict.message.contains(' '),
        _ => false,
    }
}

/// The errors of the first class that does not verify, supertypes first.
fn link<S>(loader: &mut Loader<S>, class: ClassId, sound: &mut HashSet<ClassId>) -> Vec<Error>
where
    S: FnMut(JavaStr<'_>) -> Option<Bytes>,
{
    let mut errors = Vec::new();
    if sound.contains(&class) || loader.name(&class).as_bytes().starts_with(b"java/") {
        return errors;
    }
    let supertypes: Vec<_> =
        loader.superclass(&class).into_iter().chain(loader.interfaces(&class)).collect();
    let inherited =
        supertypes.into_iter().map(|it| link(loader, it, sound)).find(|it| !it.is_empty());
    if let Some(errors) = inherited {
        return errors;
    }
    let (file, options) = (loader.file(class).clone(), vm_classfile::Options::new());
    _ = Verifier::new().verify_each(&file, &class, loader, options, |_, failure| {
        errors.push(failure.flatten());
        ControlFlow::<()>::Continue(())
    });
    if errors.is_empty() {
        sound.insert(class);
    }
    errors
}

/// As the oracle prints a message: half a surrogate pair is a question mark there.
fn on_one_line(message: &str) -> String {
    message.replace(char::is_control, " ").replace(char::REPLACEMENT_CHARACTER, "?")
}

fn first_line(message: &str) -> &str {
    message.split(DETAILS).next().unwrap_or(message)
}

/// The first words that are the same for every class.
fn gist(message: &str) -> String {
    let message =
        message.strip_prefix("(class: ").and_then(|it| it.rsplit(") ").next()).unwrap_or(message);
    let words = message.split(' ').filter(|word| word.chars().all(char::is_alphabetic));
    words.take(4).collect::<Vec<_>>().join(" ")
}
