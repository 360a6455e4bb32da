//! The boot loader: the JDK's image, `--patch-module` and `-Xbootclasspath/a`.

use std::env;
use std::path::PathBuf;
use std::sync::OnceLock;

use hashbrown::HashMap;
use parking_lot::Mutex;
use vm_classfile::{Bytes, JavaStr, JavaString};
use vm_classpath::ClassPath;

use crate::model::{Class, registry};
use crate::process::{options, process, release};
use crate::state::{Result, Thread};
use crate::telemetry::print_class_event;

const BASE: &str = "java.base";

struct BootPath {
    patches: Vec<(&'static str, ClassPath)>,
    appended: Option<ClassPath>,
}

static PATH: OnceLock<BootPath> = OnceLock::new();
/// Where the first class of each package came from.
static PACKAGES: Mutex<Option<HashMap<JavaString, String>>> = Mutex::new(None);

pub fn open_boot_path() -> anyhow::Result<()> {
    let open = |paths: Vec<PathBuf>| {
        let rules = vm_classpath::Options::new().release(release().0).manifests(false);
        let builder = ClassPath::builder().options(rules).search_path(paths.into_iter().collect());
        builder.open().map(|opened| opened.path)
    };
    let patches = options().patches.iter();
    let patches = patches
        .map(|(module, path)| Ok((module.as_str(), open(env::split_paths(path).collect())?)));
    let patches = patches.collect::<anyhow::Result<_>>()?;
    let appended =
        Some(&options().boot_path).filter(|it| !it.is_empty()).cloned().map(open).transpose()?;
    PATH.get_or_init(|| BootPath { patches, appended });
    Ok(())
}

pub fn boot_package_location(package: JavaStr<'_>) -> Option<String> {
    PACKAGES.lock().as_ref()?.get(package.as_bytes()).cloned()
}

pub fn boot_packages() -> Vec<String> {
    PACKAGES.lock().iter().flat_map(HashMap::keys).map(JavaString::to_string).collect()
}

/// A class's bytes, and where they are from. One that cannot be read is not there, as for `java`.
fn read(name: JavaStr<'_>) -> Option<(Bytes, String)> {
    let (path, boot) = (PATH.get()?, registry().boot());
    let search = |path: &ClassPath| {
        let found = path.find_class(name).ok()??;
        Some((found.bytes, found.entry.path().display().to_string()))
    };
    let module = match registry().find_module(boot, BASE) {
        None => Some(BASE.into()),
        Some(_) => registry()
            .module_of_package(boot, name.package())
            .and_then(|it| registry().module_name(it)),
    };
    let Some(module) = module.map(|name: JavaString| name.to_string()) else {
        return search(path.appended.as_ref()?);
    };
    let patch = path.patches.iter().find(|(patched, _)| *patched == module);
    patch.and_then(|(_, patch)| search(patch)).or_else(|| {
        let file = [name.as_bytes(), b".class"].concat();
        let bytes = process().jdk.image()?.copy_from_module(&module, file).ok()??;
        Some((bytes, format!("jrt:/{module}")))
    })
}

impl Thread {
    pub fn load_boot_class(&mut self, name: JavaStr<'_>) -> Result<Option<Class>> {
        let Some((bytes, source)) = read(name) else { return Ok(None) };
        let class = registry().define(self, registry().boot(), Some(name), bytes)?;
        print_class_event("class,load", || format!("{class} source: {source}"));
        let (mut packages, package) = (PACKAGES.lock(), name.package());
        let packages = packages.get_or_insert_default();
        if !package.is_empty() && !packages.contains_key(package.as_bytes()) {
            packages.insert(package.into(), source);
        }
        Ok(Some(class))
    }
}
