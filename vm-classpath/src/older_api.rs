//! The API of an older Java release, from a JDK's `lib/ct.sym`.
//!
//! That zip has a stub of each API class under `RELEASES/MODULE/NAME.sig`, where each letter or
//! digit of `RELEASES` is a number in base 36.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use bytes::Bytes;
use hashbrown::{HashMap, HashSet};
use vm_classfile::build::ClassBuilder;
use vm_classfile::descriptor::MethodDescriptor;
use vm_classfile::instruction::Opcode::{AconstNull, Athrow};
use vm_classfile::{AccessFlags, ClassFile, Method};

use crate::entry::Entry;
use crate::error::{Error, Result};
use crate::image::Image;
use crate::jar::Jar;
use crate::names::{CLASS_SUFFIX, split_package};
use crate::options::Options;

pub(crate) struct OlderApi {
    stubs: Jar,
    /// From the name of a class file to that of its stub.
    names: HashMap<Vec<u8>, Vec<u8>>,
    packages: HashSet<Vec<u8>>,
    release: u16,
    running: Arc<Image>,
}

impl OlderApi {
    /// `None` if the JDK does not describe the release.
    pub(crate) fn open(home: &Path, running: Arc<Image>, release: u16) -> Result<Option<Self>> {
        let file = home.join("lib/ct.sym");
        let Some(digit) = char::from_digit(release.into(), 36).filter(|_| file.is_file()) else {
            return Ok(None);
        };
        let stubs = Jar::open(file, &Options::new().manifests(false))?;
        let named = |stub: &[u8]| {
            let mut parts = stub.strip_suffix(b".sig")?.splitn(3, |&byte| byte == b'/');
            let (releases, class) = (parts.next()?, parts.nth(1)?);
            let is_wanted = releases.contains(&(digit.to_ascii_uppercase() as u8));
            (is_wanted && class != b"module-info")
                .then(|| ([class, CLASS_SUFFIX].concat(), stub.to_vec()))
        };
        let names: HashMap<_, _> =
            stubs.fixed_names().into_iter().flatten().filter_map(named).collect();
        let packages = names.keys().map(|name| split_package(name).0.to_vec()).collect();
        let is_described = names.contains_key(&b"java/lang/Object.class"[..]);
        Ok(is_described.then_some(Self { stubs, names, packages, release, running }))
    }

    /// Nothing describes the classes outside the API, so those of the running JDK stand in.
    fn internal(&self, name: &[u8]) -> Result<Option<Bytes>> {
        let is_api = name.starts_with(b"java/")
            || name.starts_with(b"javax/")
            || self.packages.contains(split_package(name).0);
        let is_too_new = self.release < 9
            && name.starts_with(b"jdk/internal/")
            && !name.starts_with(b"jdk/internal/org/");
        let is_private =
            |bytes: &Bytes| ClassFile::parse(bytes).is_ok_and(|it| !it.flags().is_public());
        Ok(self.running.read(name)?.filter(|bytes| !is_too_new && (!is_api || is_private(bytes))))
    }
}

/// A stub has no code, and lacks the bridges that compiled code relies on.
fn loadable(stub: &[u8], running: Option<&[u8]>) -> vm_classfile::Result<Vec<u8>> {
    let (stub, running) = (ClassFile::parse(stub)?, running.map(ClassFile::parse).transpose()?);
    let mut class = ClassBuilder::new(stub.name());
    class.release(stub.version().release()).flags(stub.flags());
    if let Some(superclass) = stub.superclass_name() {
        class.superclass(superclass);
    }
    stub.interface_names().for_each(|interface| _ = class.interface(interface));
    stub.fields().for_each(|it| _ = class.field(it.flags(), it.name(), it.descriptor()));
    let shape = |it: &Method<'_>| {
        MethodDescriptor::parse(it.descriptor()).map(|it| it.parameters().count()).ok()
    };
    let is_lost_bridge = |bridge: &Method<'_>| {
        bridge.flags().is_bridge()
            && stub.find_method(bridge.name(), bridge.descriptor()).is_none()
            && stub.methods().any(|it| it.name() == bridge.name() && shape(&it) == shape(bridge))
    };
    let bridges = running.iter().flat_map(ClassFile::methods).filter(is_lost_bridge);
    for method in stub.methods().chain(bridges) {
        let (flags, name, descriptor) = (method.flags(), method.name(), method.descriptor());
        match flags.intersects(AccessFlags::ABSTRACT | AccessFlags::NATIVE) {
            true => class.declare_method(flags, name, descriptor),
            false => {
                class.method(flags, name, descriptor, |code| _ = code.ops([AconstNull, Athrow]))
            }
        };
    }
    class.build()
}

impl Entry for OlderApi {
    fn path(&self) -> &Path {
        self.stubs.path()
    }

    fn read(&self, name: &[u8]) -> Result<Option<Bytes>> {
        let Some(stub) = self.names.get(name).map(|it| self.stubs.read(it)).transpose()?.flatten()
        else {
            return self.internal(name);
        };
        let class = loadable(&stub, self.running.read(name)?.as_deref());
        let damaged = |error| Error::malformed(self.path(), "a stub is damaged").caused_by(error);
        Ok(Some(class.map_err(damaged)?.into()))
    }

    fn contains(&self, name: &[u8]) -> Result<bool> {
        Ok(self.names.contains_key(name) || self.internal(name)?.is_some())
    }
}

impl fmt::Debug for OlderApi {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("OlderApi").field("release", &self.release).finish_non_exhaustive()
    }
}
