//! A class to judge, and the judging.

use std::panic::Location;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{env, fs};

use vm_classfile::build::{ClassBuilder, CodeBuilder};
use vm_classfile::instruction::Opcode;
use vm_classfile::verify::Verifier;
use vm_classfile::{AccessFlags, Error, ErrorKind, Failure, JavaStr, Loader, Options, Version};

pub use super::world::*;

/// Classes of this release are verified by inference.
pub const OLD: u16 = 5;
/// Classes of this release are verified against their frames.
pub const NEW: u16 = 17;

pub trait WriteCode:
    for<'c, 'p> FnOnce(&'c mut CodeBuilder<'p>) -> &'c mut CodeBuilder<'p>
{
}
impl<F: for<'c, 'p> FnOnce(&'c mut CodeBuilder<'p>) -> &'c mut CodeBuilder<'p>> WriteCode for F {}

#[must_use]
pub struct Case {
    class: ClassBuilder,
    /// The class is judged once with each.
    versions: Vec<Version>,
    others: Files,
    patch: fn(&mut Vec<u8>),
    dissenter: Option<u16>,
}

/// A class of Java 17.
pub fn class(edit: impl FnOnce(&mut ClassBuilder) -> &mut ClassBuilder) -> Case {
    let (class, versions) = (ClassBuilder::new(CASE), vec![Version::of_release(NEW)]);
    Case { class, versions, others: Files::new(), patch: |_| {}, dissenter: None }.edit(edit)
}

/// A class with one method, for both verifiers. It has only the frames that `write` states.
pub fn method(flags: AccessFlags, name: &str, descriptor: &str, write: impl WriteCode) -> Case {
    let body = |code: &mut CodeBuilder<'_>| _ = write(code.no_frames().limits(8, 8));
    class(|class| class.method(flags, name, descriptor, body)).on(&[OLD, NEW])
}

pub fn code(descriptor: &str, write: impl WriteCode) -> Case {
    method(STATIC, "run", descriptor, write)
}

pub fn instance(descriptor: &str, write: impl WriteCode) -> Case {
    method(PUBLIC, "run", descriptor, write)
}

pub fn constructor(descriptor: &str, write: impl WriteCode) -> Case {
    method(PUBLIC, "<init>", descriptor, write)
}

/// A static method of these instructions and a `return`.
pub fn ops(descriptor: &str, opcodes: &[Opcode]) -> Case {
    code(descriptor, |c| c.ops(opcodes.iter().copied()).op(Opcode::Return))
}

impl Case {
    pub fn edit(mut self, edit: impl FnOnce(&mut ClassBuilder) -> &mut ClassBuilder) -> Self {
        edit(&mut self.class);
        self
    }

    pub fn extends(self, superclass: &str) -> Self {
        self.edit(|class| class.superclass(superclass))
    }

    pub fn implements(self, interface: &str) -> Self {
        self.edit(|class| class.interface(interface))
    }

    /// Adds another class.
    pub fn with(
        mut self,
        name: &str,
        edit: impl FnOnce(&mut ClassBuilder) -> &mut ClassBuilder,
    ) -> Self {
        let bytes = edit(&mut ClassBuilder::new(name)).build().unwrap();
        self.others.insert(name.into(), bytes.into());
        self
    }

    /// Gives the class the version of each of these releases in turn.
    pub fn on(self, releases: &[u16]) -> Self {
        Self { versions: releases.iter().map(|&it| Version::of_release(it)).collect(), ..self }
    }

    pub fn version(self, major: u16, minor: u16) -> Self {
        Self { versions: vec![Version { major, minor }], ..self }
    }

    pub fn inferred(self) -> Self {
        self.on(&[OLD])
    }

    pub fn checked(self) -> Self {
        self.on(&[NEW])
    }

    /// Changes the finished file.
    pub fn patch(self, patch: fn(&mut Vec<u8>)) -> Self {
        Self { patch, ..self }
    }

    /// The HotSpot of this release leaves the JVMS here, while another keeps to it.
    pub fn despite_hotspot(self, release: u16) -> Self {
        Self { dissenter: Some(release), ..self }
    }

    #[track_caller]
    pub fn passes(self) {
        self.expect(None);
    }

    /// With a `VerifyError`.
    #[track_caller]
    pub fn fails(self) {
        self.throws(ErrorKind::Verify);
    }

    /// With a `ClassFormatError`.
    #[track_caller]
    pub fn fails_format(self) {
        self.throws(ErrorKind::ClassFormat);
    }

    #[track_caller]
    pub fn needs_the_missing_class(self) {
        self.throws(ErrorKind::NoClassDefFound);
    }

    #[track_caller]
    pub fn throws(self, kind: ErrorKind) {
        self.expect(Some(kind));
    }

    #[track_caller]
    fn expect(mut self, expected: Option<ErrorKind>) {
        for version in self.versions.clone() {
            let files = self.files(version);
            if let Some(directory) = env::var_os("JVMKIT_SAVE_CASES") {
                self.save(&files, expected, directory.as_ref());
                continue;
            }
            let error = judge(&files, Options::new()).err();
            let found = error.as_ref().map_or("it passes".into(), Error::to_string);
            assert_eq!(error.map(|it| it.kind()), expected, "with version {version}: {found}");
        }
    }

    /// The verdict on its first version, for what HotSpot cannot confirm.
    pub fn verdict(mut self, options: Options) -> Result<(), Error> {
        judge(&self.files(self.versions[0]), options)
    }

    fn files(&mut self, Version { major, minor }: Version) -> Files {
        let mut bytes = self.class.version(major, minor).build().unwrap();
        (self.patch)(&mut bytes);
        let mut files = WORLD.clone();
        files.extend(self.others.clone());
        files.insert(CASE.into(), bytes.into());
        files
    }

    /// Leaves the judging to HotSpot.
    #[track_caller]
    fn save(&self, files: &Files, expected: Option<ErrorKind>, all_cases: &Path) {
        static SAVED: AtomicUsize = AtomicUsize::new(0);
        let (caller, number) = (Location::caller(), SAVED.fetch_add(1, Ordering::Relaxed));
        let module = Path::new(caller.file()).file_stem().unwrap().display();
        let directory = all_cases.join(format!("{module}-line-{}-{number}", caller.line()));
        for (name, bytes) in files.iter().filter(|(name, _)| !name.starts_with("java/")) {
            let file = directory.join(format!("{name}.class"));
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, bytes).unwrap();
        }
        let verdict = expected.map_or("ok", ErrorKind::simple_name);
        let dissenter = self.dissenter.map(|it| it.to_string()).unwrap_or_default();
        fs::write(directory.join("case"), format!("{CASE}\n{verdict}\n{dissenter}\n")).unwrap();
    }
}

fn judge(files: &Files, options: Options) -> Result<(), Error> {
    let source = |name: JavaStr<'_>| files.get(&*name.to_string_lossy()).cloned();
    let mut loader = Loader::new(source).options(options);
    let class = loader.load_class(CASE)?;
    let file = loader.file(class).clone();
    Verifier::new().verify(&file, &class, &mut loader, options).map_err(Failure::flatten)
}
