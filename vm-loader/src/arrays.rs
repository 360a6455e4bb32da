//! The classes that have no file (JVMS 5.3.3).

use vm_classfile::AccessFlags;
use vm_classfile::descriptor::Primitive;

use crate::blueprint::Kind;
use crate::claims::Turn;
use crate::create::Draft;
use crate::error::{Error, ErrorKind};
use crate::handle::Class;
use crate::module_table::ILLEGAL_ARGUMENT;
use crate::placeholders::Task;
use crate::registry::Registry;
use crate::sync::Slot;
use crate::vm::Vm;
use crate::words;

const MAX_DIMENSIONS: usize = 255;
const BUILT_IN: AccessFlags = AccessFlags::FINAL.union(AccessFlags::ABSTRACT);

impl<V: Vm> Registry<V> {
    /// The class of a primitive type, or with `None` of `void`.
    pub fn primitive(
        &self,
        thread: &mut V::Thread,
        primitive: Option<Primitive>,
    ) -> Result<Class<V>, V::Error> {
        let slot = self.primitive_slot(primitive);
        if let Some(&known) = slot.get() {
            return Ok(known);
        }
        let draft = Draft {
            name: self.symbols.intern(primitive.map_or("void", Primitive::name)),
            kind: Kind::Primitive(primitive),
            file: None,
            flags: BUILT_IN | AccessFlags::PUBLIC,
            loader: self.boot(),
            module: self.modules().base,
            superclass: None,
            interfaces: Box::default(),
            has_final_methods: false,
        };
        self.make_once(thread, draft, slot)
    }

    /// The class of arrays of `component`. For `void`, or past 255 dimensions, it throws
    /// `IllegalArgumentException`, as `Array.newInstance` does.
    #[inline]
    pub fn array_of(
        &self,
        thread: &mut V::Thread,
        component: Class<V>,
    ) -> Result<Class<V>, V::Error> {
        component.known_array().map_or_else(|| self.make_array(thread, component), Ok)
    }

    #[cold]
    fn make_array(
        &self,
        thread: &mut V::Thread,
        component: Class<V>,
    ) -> Result<Class<V>, V::Error> {
        let inner = component.name().as_bytes();
        let name = match component.kind() {
            Kind::Primitive(Some(primitive)) => vec![b'[', primitive.descriptor()],
            Kind::Named | Kind::Hidden { .. } => [b"[L", inner, b";"].concat(),
            Kind::Array { .. } if !inner.starts_with(&[b'['; MAX_DIMENSIONS]) => {
                [b"[", inner].concat()
            }
            _ => {
                return Err(self.throw(thread, &Error::new(ErrorKind::Exception, ILLEGAL_ARGUMENT)));
            }
        };
        let mut boot_class = |name| self.load(thread, self.boot(), name);
        let superclass = Some(boot_class("java/lang/Object")?);
        let interfaces =
            [boot_class("java/lang/Cloneable")?, boot_class("java/io/Serializable")?].into();
        let draft = Draft {
            name: self.symbols.intern(name),
            kind: Kind::Array { component },
            file: None,
            flags: BUILT_IN | component.flags() & AccessFlags::PUBLIC,
            loader: component.loader(),
            module: component.module(),
            superclass,
            interfaces,
            has_final_methods: false,
        };
        self.make_once(thread, draft, &component.record().lazy.array)
    }

    fn make_once(
        &self,
        thread: &mut V::Thread,
        draft: Draft<V>,
        slot: &Slot<Class<V>>,
    ) -> Result<Class<V>, V::Error> {
        let task = Task::Define(draft.loader, draft.name.clone());
        match self.take_turn(thread, task, || slot.get().copied()) {
            Turn::Done(class) => Ok(class),
            Turn::Nested => Err(self.throw(thread, &words::circularity(draft.name.as_java_str()))),
            Turn::Ours(_claim) => {
                let class = self.create(thread, draft)?;
                self.adopt(thread, class, |_, class| {
                    slot.keep_first(class);
                    Ok(())
                })
            }
        }
    }
}
