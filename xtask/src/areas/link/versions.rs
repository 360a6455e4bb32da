//! Clients that are compiled against one version of a library and run against another.
//!
//! Each client is one class with one use of its own library, so that the first error, which is
//! all that `java` shows, is the only one.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use fastrand::Rng;

use super::findings::findings;
use super::java::{Java, no_differences};
use crate::support::{Context, stdout_of};

const ERRORS: [&str; 6] = [
    "AbstractMethodError",
    "IllegalAccessError",
    "IncompatibleClassChangeError",
    "InstantiationError",
    "NoSuchFieldError",
    "NoSuchMethodError",
];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Use {
    Call,
    MethodReference,
    Read,
    Write,
    New,
    /// The client implements `Service`, which the library then calls.
    Implement,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Place {
    Api,
    Base,
    Nowhere,
}

/// One version of a library: `Api extends Base`, and `Service`. All members vary alike.
#[derive(Clone, Copy, Debug)]
struct Library {
    class_access: &'static str,
    kind: &'static str,
    place: Place,
    access: &'static str,
    is_static: bool,
    is_final: bool,
    value: &'static str,
    /// What `Service` has besides the method that the client implements.
    extra: &'static str,
}

struct Pair {
    usage: Use,
    in_same_package: bool,
    versions: [Library; 2],
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

impl Pair {
    fn generate(rng: &mut Rng) -> Self {
        let old = Library {
            class_access: "public",
            kind: "class",
            place: pick(rng, &[Place::Api, Place::Api, Place::Base]),
            access: "public",
            is_static: rng.bool(),
            is_final: false,
            value: "int",
            extra: "",
        };
        let usage = pick(
            rng,
            &[Use::Call, Use::MethodReference, Use::Read, Use::Write, Use::New, Use::Implement],
        );
        let mut new = old;
        for _ in 0..rng.usize(1..3) {
            match rng.u8(..8) {
                _ if usage == Use::Implement => {
                    new.extra = pick(rng, &["", "void added();", "default void added() {}"]);
                }
                0 => new.class_access = "",
                1 | 2 => new.kind = pick(rng, &["abstract class", "interface"]),
                3 => new.place = pick(rng, &[Place::Api, Place::Base, Place::Nowhere]),
                4 => new.access = pick(rng, &["protected", "", "private"]),
                5 => new.is_static = !old.is_static,
                6 => new.is_final = true,
                _ => new.value = "long",
            }
        }
        Self { usage, in_same_package: rng.u8(..4) == 0, versions: [old, new] }
    }

    fn client_package(&self, number: usize) -> String {
        format!("{}{number}", if self.in_same_package { "lib" } else { "app" })
    }

    fn client(&self, number: usize) -> String {
        let api = format!("lib{number}.Api");
        let is_static = self.versions[0].is_static;
        // Linking comes before the check for null.
        let target = if is_static { &api } else { "api" };
        let statement = match self.usage {
            Use::Call => format!("{target}.method(1);"),
            Use::MethodReference if is_static => {
                format!("java.util.function.IntConsumer f = {api}::method;")
            }
            Use::MethodReference => {
                format!("java.util.function.ObjIntConsumer<{api}> f = {api}::method;")
            }
            Use::Read => format!("int value = {target}.field;"),
            Use::Write => format!("{target}.field = 1;"),
            Use::New => format!("new {api}(1);"),
            Use::Implement => format!("lib{number}.Service.drive(new Client());"),
        };
        let supertype = if self.usage == Use::Implement {
            format!("implements lib{number}.Service")
        } else {
            String::new()
        };
        format!(
            "package {};
            class Client {supertype} {{
                public void serve() {{}}
                static Object run(Object unused) {{ {api} api = null; {statement} return \"ok\"; }}
            }}",
            self.client_package(number)
        )
    }
}

impl Library {
    /// The name and the source of each type.
    fn sources(self) -> [(&'static str, String); 3] {
        let Self { class_access, kind, place, access, value, extra, .. } = self;
        let is_static = if self.is_static { "static" } else { "" };
        let is_final = if self.is_final { "final" } else { "" };
        let members = format!(
            "{access} {is_static} {is_final} {value} field = Integer.signum(1);
            {access} {is_static} void method({value} argument) {{}}"
        );
        let at = |wanted| if place == wanted { members.as_str() } else { "" };
        let api = if kind == "interface" {
            let manner = if self.is_static { "static" } else { "default" };
            format!(
                "{{ {value} field = Integer.signum(1); {manner} void method({value} argument) {{}} }}"
            )
        } else {
            format!("extends Base {{ {access} Api({value} argument) {{}} {} }}", at(Place::Api))
        };
        let added = if extra.is_empty() { "" } else { "it.added();" };
        let drive = format!("static void drive(Service it) {{ it.serve(); {added} }}");
        [
            ("Api", format!("{class_access} {kind} Api {api}")),
            ("Base", format!("public class Base {{ {} }}", at(Place::Base))),
            ("Service", format!("public interface Service {{ void serve(); {extra} {drive} }}")),
        ]
    }
}

pub fn compare(context: &Context, java: &Java<'_>, jvmkit: &Path) -> Result<String> {
    let mut rng = Rng::with_seed(context.seed);
    let pairs: Vec<_> = (0..context.count(120, 1000)).map(|_| Pair::generate(&mut rng)).collect();
    let scratch = context.scratch("link-versions")?;
    let [old, new] = [0, 1].map(|version| {
        let sources = pairs.iter().enumerate().flat_map(move |(number, pair)| {
            let file = move |(name, text)| {
                (format!("lib{number}/{name}"), format!("package lib{number};\n{text}"))
            };
            pair.versions[version].sources().map(file)
        });
        compile(java, &scratch.join(format!("library-{version}")), None, sources)
    });
    let names: Vec<_> = pairs
        .iter()
        .enumerate()
        .map(|(n, it)| format!("{}/Client", it.client_package(n)))
        .collect();
    let sources = pairs.iter().enumerate().map(|(n, pair)| (names[n].clone(), pair.client(n)));
    let (new, clients) = (new?, compile(java, &scratch.join("clients"), Some(&old?), sources)?);

    let lines: Vec<_> = names.iter().map(|name| format!("call {name} run")).collect();
    let theirs = java.run(&scratch, &[], &[&clients, &new], &lines)?;
    let found = findings(jvmkit, java.jdk, &[clients, new])?;
    let (mut differences, mut seen) = (Vec::new(), BTreeMap::<_, usize>::new());
    for ((name, pair), theirs) in names.iter().zip(&pairs).zip(&theirs) {
        let mut ours = found.iter().filter(|it| it.class == *name).map(|it| it.error.as_str());
        let theirs = theirs.ends_with("Error").then_some(theirs.as_str());
        // After a `new` that fails, the constructor may fail for a reason of its own.
        let (first, rest) = (ours.next(), ours.collect::<BTreeSet<_>>());
        if first != theirs || pair.usage != Use::New && !rest.is_empty() {
            let Pair { usage, versions, .. } = pair;
            differences.push(format!(
                "{name}: java {theirs:?}, we {first:?} {rest:?}: {usage:?} {versions:?}"
            ));
        }
        *seen.entry(theirs.unwrap_or("none")).or_default() += 1;
    }
    let in_library = found.iter().filter(|it| !it.class.ends_with("/Client"));
    differences.extend(in_library.map(|it| format!("{}: we {}", it.class, it.error)));
    no_differences(&differences)?;
    ensure!(ERRORS.iter().all(|it| seen.contains_key(it)), "not all six errors arose: {seen:?}");
    Ok(format!("{} pairs agree on the errors of linking; java threw {seen:?}", pairs.len()))
}

/// Writes the sources to a directory, and compiles them there.
fn compile(
    java: &Java<'_>,
    directory: &Path,
    class_path: Option<&Path>,
    sources: impl Iterator<Item = (String, String)>,
) -> Result<PathBuf> {
    let mut javac = java.jdk.tool("javac");
    javac.args(["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-nowarn", "-implicit:none"]);
    javac.arg("-cp").arg(class_path.unwrap_or(directory));
    for (name, text) in sources {
        let file = directory.join(format!("{name}.java"));
        fs::create_dir_all(file.parent().unwrap_or(directory))?;
        fs::write(file, text)?;
        javac.arg(format!("{name}.java"));
    }
    stdout_of(javac.current_dir(directory))?;
    Ok(directory.to_owned())
}
