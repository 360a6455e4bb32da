//! `ClassLoader`, `BootLoader` and `Class.forName`.

use vm_classfile::{Bytes, JavaStr, JavaString};
use vm_loader::{HiddenOptions, Role};
use vm_stackwalk::MethodFlags;

use crate::classes::{boot_package_location, boot_packages};
use crate::model::{Class, Loader, Place, registry};
use crate::state::{Handle, Result, Thread};
use crate::telemetry::print_class_event;

/// A dotted name as an internal one.
pub(super) fn internal_name(name: Handle) -> JavaString {
    let name = name.java_string();
    JavaString::from_bytes(
        name.as_bytes().iter().map(|&it| if it == b'.' { b'/' } else { it }).collect::<Vec<_>>(),
    )
}

pub fn for_name(
    thread: &mut Thread,
    name: JavaStr<'_>,
    initializes: bool,
    loader: Option<Handle>,
) -> Result<Class> {
    let Some(class) = registry().find(thread, thread.loader_of(loader), name)? else {
        return Err(thread.throw("java/lang/ClassNotFoundException", name));
    };
    if initializes {
        thread.initialize(class)?;
    }
    Ok(class)
}

pub fn find_boot_class(thread: &mut Thread, name: JavaStr<'_>) -> Result<Option<Class>> {
    registry().find(thread, registry().boot(), name)
}

pub fn find_loaded(
    thread: &mut Thread,
    loader: Option<Handle>,
    name: Option<Handle>,
) -> Result<Option<Class>> {
    Ok(name.and_then(|name| {
        registry().find_loaded(thread, thread.loader_of(loader), internal_name(name))
    }))
}

/// What is known of a class that is to be defined, beside its bytes. An empty name is none.
pub struct Definition<'a> {
    pub name: JavaStr<'a>,
    pub domain: Option<Handle>,
    pub source: JavaStr<'a>,
}

impl Definition<'_> {
    fn name(&self) -> Option<JavaStr<'_>> {
        Some(self.name).filter(|name| !name.is_empty())
    }

    pub fn define(&self, thread: &mut Thread, loader: Loader, bytes: &[u8]) -> Result<Class> {
        thread.make_room_for_class();
        let prepare = |thread: &mut Thread, class| {
            self.prepare(thread, class);
            Ok(())
        };
        registry().define_with(thread, loader, self.name(), Bytes::copy_from_slice(bytes), prepare)
    }

    fn prepare(&self, thread: &Thread, class: Class) {
        if self.domain.is_some() {
            thread.set_field(thread.mirror(class), "protectionDomain", self.domain);
        }
        print_class_event("class,load", || match thread.loader_object(class.loader()) {
            Some(loader) if self.source.is_empty() => {
                format!("{class} source: instance of {}", loader.class())
            }
            _ => format!("{class} source: {}", self.source),
        });
    }
}

pub fn define(
    thread: &mut Thread,
    name: JavaStr<'_>,
    loader: Option<Handle>,
    bytes: Place<'_>,
    length: i32,
    domain: Option<Handle>,
    source: JavaStr<'_>,
) -> Result<Class> {
    Definition { name, domain, source }.define(
        thread,
        thread.loader_of(loader),
        bytes.slice(length as usize),
    )
}

/// `Lookup.defineClass` and `defineHiddenClass`.
#[expect(clippy::too_many_arguments, reason = "they are the JDK's")]
pub fn define_beside(
    thread: &mut Thread,
    lookup: Class,
    name: JavaStr<'_>,
    bytes: Place<'_>,
    length: i32,
    domain: Option<Handle>,
    initializes: bool,
    flags: i32,
    data: Option<Handle>,
) -> Result<Class> {
    let [is_nestmate, is_hidden, is_strong] = [1, 2, 4].map(|bit| flags & bit != 0);
    let (source, bytes) =
        (JavaString::from_bytes(lookup.to_string().into_bytes()), bytes.slice(length as usize));
    let definition = Definition { name, domain, source: source.as_java_str() };
    let class = if is_hidden {
        thread.make_room_for_class();
        let (bytes, kind) = (
            Bytes::copy_from_slice(bytes),
            HiddenOptions::new().nestmate(is_nestmate).strong(is_strong),
        );
        let class = registry().define_hidden(thread, lookup, definition.name(), bytes, kind)?;
        definition.prepare(thread, class);
        class
    } else {
        definition.define(thread, lookup.loader(), bytes)?
    };
    let mirror = thread.mirror(class);
    if data.is_some() {
        thread.set_field(mirror, "classData", data);
    }
    if initializes { thread.initialize(class) } else { registry().link(thread, class) }
        .map(|()| class)
}

pub fn system_package(thread: &mut Thread, name: Handle) -> Result<Option<Handle>> {
    boot_package_location(name.java_string().as_java_str())
        .map(|it| thread.new_string(&it))
        .transpose()
}

pub fn system_packages(thread: &mut Thread) -> Result<Handle> {
    thread.new_strings(boot_packages())
}

/// The loader of the newest frame that is not the JDK's, for deserialisation.
pub fn latest_user_defined(thread: &mut Thread) -> Result<Option<Handle>> {
    let frames = thread.cursor().filter(|frame| !frame.flags().intersects(MethodFlags::REFLECTION));
    let mut loaders = frames.map(|frame| frame.method().class.loader());
    let found = loaders.find(|loader| !matches!(loader.role(), Role::Boot | Role::Platform));
    Ok(found.and_then(|loader| thread.loader_object(loader)))
}
