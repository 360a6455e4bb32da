//! A JDK's own classes: its image, or the boot jars of JDK 8.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, fs};

use bytes::Bytes;
use vm_classfile::module::{Declaration, Observable};

use crate::error::At;
use crate::platform::JAVA_PROGRAM;
use crate::size_limit::SizeLimit;
use crate::text::{filled_lines, read_text};
use crate::{Entry, Error, Image, LazyEntry, MetaIndex, Options, Result};

/// In HotSpot 8's order. Azul's builds add `cat.jar`.
const BOOT_JARS: [&str; 8] = [
    "resources.jar",
    "rt.jar",
    "sunrsasign.jar",
    "jsse.jar",
    "jce.jar",
    "charsets.jar",
    "jfr.jar",
    "cat.jar",
];
/// Class files of Java N have the major version N + 44.
const VERSION_OFFSET: u16 = 44;
const MAX_RELEASE_FILE_SIZE: SizeLimit = SizeLimit(1 << 20);

/// An installed JDK or JRE, 8 or newer. Clones share its entries.
///
/// ```
/// use vm_classpath::{ClassPath, Jdk};
///
/// if let Some(jdk) = Jdk::discover()? {
///     let boot = ClassPath::builder().jdk(&jdk).open()?.path;
///     let object = boot.find_class("java/lang/Object")?.expect("each JDK has it");
///     println!("Java {}, from {}", jdk.release(), object.entry.path().display());
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Jdk {
    home: PathBuf,
    release: u16,
    image: Option<Arc<Image>>,
    boot: Vec<Arc<dyn Entry>>,
    extensions: Vec<Arc<dyn Entry>>,
}

impl Jdk {
    /// Opens the JDK whose home directory is `home`.
    pub fn open(home: impl Into<PathBuf>) -> Result<Self> {
        let home = home.into();
        home.metadata().at(&home)?;
        let options = Options::new().manifests(false);
        let mut jdk = Self { home, release: 0, image: None, boot: vec![], extensions: vec![] };
        let image = jdk.home.join("lib/modules");
        let libraries = ["jre/lib", "lib"].map(|lib| jdk.home.join(lib));
        if image.is_file() {
            let image = Arc::new(Image::open(image, &options)?);
            jdk.image = Some(Arc::clone(&image));
            jdk.boot.push(image);
        } else if let Some(lib) = libraries.iter().find(|lib| lib.join("rt.jar").is_file()) {
            jdk.boot = lazy_jars(lib, BOOT_JARS, &options);
            let extensions = lib.join("ext");
            jdk.extensions = lazy_jars(&extensions, jars_in(&extensions), &options);
        } else {
            return Err(Error::malformed(jdk.home, "not a JDK: it has no lib/modules or rt.jar"));
        }
        jdk.release = jdk.declared_release().map_or_else(|| jdk.release_of_object(), Ok)?;
        Ok(jdk)
    }

    /// Reads the environment: the JDK in `JAVA_HOME`, or else that of the `java` on `PATH`.
    /// `None` if there is neither. A `JAVA_HOME` that holds no JDK is an error.
    pub fn discover() -> Result<Option<Self>> {
        if let Some(home) = env::var_os("JAVA_HOME").filter(|home| !home.is_empty()) {
            return Self::open(home).map(Some).map_err(|error| error.remarking("from JAVA_HOME"));
        }
        let search_path = env::var_os("PATH").unwrap_or_default();
        // A version manager's shim is a `java` outside any JDK.
        Ok(env::split_paths(&search_path).find_map(|directory| {
            let java = directory.join(JAVA_PROGRAM).canonicalize().ok()?;
            Self::open(java.parent()?.parent()?).ok()
        }))
    }

    /// This JDK with the API of an older release in place of its own classes, as
    /// `javac --release` has it. `None` if its `lib/ct.sym` does not describe that release.
    ///
    /// The classes have no real code, and cannot be listed. Those outside the API stay this JDK's.
    #[cfg(feature = "sweep")]
    pub fn with_api_of(&self, release: u16) -> Result<Option<Self>> {
        let Some(image) = self.image.clone() else { return Ok(None) };
        let api = crate::older_api::OlderApi::open(&self.home, image, release)?;
        let image = self.image.clone().filter(|_| release > 8);
        Ok(api.map(|api| Self { boot: vec![Arc::new(api)], image, ..self.clone() }))
    }

    /// The home directory.
    pub fn home(&self) -> &Path {
        &self.home
    }

    /// The feature release: 8, 17, 25.
    pub fn release(&self) -> u16 {
        self.release
    }

    /// The image, from JDK 9 on.
    pub fn image(&self) -> Option<&Image> {
        self.image.as_deref()
    }

    /// The image, or JDK 8's boot jars, which open when a name passes their meta-index.
    pub fn boot_entries(&self) -> &[Arc<dyn Entry>] {
        &self.boot
    }

    /// JDK 8's `lib/ext` jars, which applications see too.
    pub fn extension_entries(&self) -> &[Arc<dyn Entry>] {
        &self.extensions
    }

    /// The names of the modules, sorted. JDK 8 has none.
    pub fn modules(&self) -> impl Iterator<Item = &str> {
        self.image().into_iter().flat_map(Image::modules)
    }

    /// The module that has classes in a package, such as `java/lang`, in modified UTF-8.
    pub fn module_of_package(&self, package: impl AsRef<[u8]>) -> Option<&str> {
        self.image()?.module_of_package(package)
    }

    /// The bytes of a module's `module-info.class`.
    pub fn module_info(&self, module: &str) -> Result<Option<Bytes>> {
        self.image().map_or(Ok(None), |image| image.read_in_module(module, "module-info.class"))
    }

    /// What the modules declare, and so which of them `java` resolves. JDK 8 has none.
    pub fn declared_modules(&self) -> Result<Observable> {
        let declared = |name| {
            let Some(bytes) = self.module_info(name)? else { return Ok(Declaration::new(name)) };
            Declaration::parse(&bytes).map_err(|error| {
                Error::malformed(&self.home, format_args!("the module {name} is damaged"))
                    .caused_by(error)
            })
        };
        self.modules().map(declared).collect()
    }

    fn declared_release(&self) -> Option<u16> {
        let facts = read_text(&self.home.join("release"), MAX_RELEASE_FILE_SIZE).ok()?;
        let facts = String::from_utf8_lossy(&facts);
        let version = filled_lines(&facts).find_map(|line| line.strip_prefix("JAVA_VERSION="))?;
        let version = version.trim_start_matches('"');
        let version = version.strip_prefix("1.").unwrap_or(version);
        version.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
    }

    fn release_of_object(&self) -> Result<u16> {
        for entry in &self.boot {
            if let Some(object) = entry.read(b"java/lang/Object.class")?
                && let Some(&[high, low]) = object.get(6..8)
            {
                return Ok(u16::from_be_bytes([high, low]).saturating_sub(VERSION_OFFSET));
            }
        }
        Err(Error::malformed(&self.home, "not a JDK: it has no readable java/lang/Object"))
    }
}

/// Those of the named jars that exist, each with its part of the directory's meta-index.
fn lazy_jars(
    directory: &Path,
    names: impl IntoIterator<Item = impl AsRef<str>>,
    options: &Options,
) -> Vec<Arc<dyn Entry>> {
    // Without a usable meta-index every jar is searched.
    let mut indexes = MetaIndex::read(directory.join("meta-index")).unwrap_or_default();
    let mut jars: Vec<Arc<dyn Entry>> = Vec::new();
    for name in names {
        let path = directory.join(name.as_ref());
        if path.is_file() {
            let jar = LazyEntry::jar(path, options);
            jars.push(Arc::new(match indexes.remove(name.as_ref()) {
                Some(index) => jar.with_meta_index(index),
                None => jar,
            }));
        }
    }
    jars
}

fn jars_in(directory: &Path) -> Vec<String> {
    let files = fs::read_dir(directory).into_iter().flatten().flatten();
    let names = files.filter_map(|file| file.file_name().into_string().ok());
    let mut jars: Vec<_> = names.filter(|name| name.ends_with(".jar")).collect();
    jars.sort();
    jars
}
