//! The frames that a `Throwable` keeps, and their `StackTraceElement`s.
//!
//! They are a `long[]`. If any is of a class that can be unloaded, that array comes first in an
//! `Object[]` with the `Class` objects.

use hashbrown::HashSet;
use vm_classfile::JavaString;
use vm_stackwalk::{MethodFlags, StackTraceElement, capture};

use super::known::{Known, OBJECTS};
use super::walk::JavaFrame;
use crate::model::{ARRAY_ELEMENTS, ClassExt, Field, Method, Object, Storage, registry};
use crate::process::options;
use crate::state::{Handle, Result, Thread};

static BACKTRACE: Field = Field::new("backtrace");
const NATIVE: u16 = u16::MAX;

pub struct Backtrace {
    pub frames: Vec<JavaFrame>,
    /// Whether the exception arose in a hidden frame, above the first of these.
    pub starts_hidden: bool,
}

impl Backtrace {
    pub fn of_throwable(throwable: Object<'_>) -> Option<Self> {
        throwable.reference(&BACKTRACE).map(Self::unpack)
    }

    pub fn unpack(packed: Object<'_>) -> Self {
        let words = match packed.class().elements() {
            Some(Storage::Reference) => Object::from_slot(packed.elements()[0]).expect("it is set"),
            _ => packed,
        };
        let (&starts_hidden, words) = words.elements::<u64>().split_first().expect("it is there");
        let unpack = |&word: &u64| {
            let method = Method::from_word(word >> 16).expect("it is set");
            if word as u16 == NATIVE {
                JavaFrame::native(method)
            } else {
                JavaFrame::new(method, word as u16)
            }
        };
        Self { frames: words.iter().map(unpack).collect(), starts_hidden: starts_hidden != 0 }
    }
}

impl Thread {
    /// Gives a throwable the frames of this thread, without those that are constructing it.
    pub fn fill_in_backtrace(&mut self, throwable: Handle) -> Result<()> {
        static LONGS: Known = Known::new("[J");
        static DEPTH: Field = Field::new("depth");
        static ELEMENTS: Field = Field::new("stackTrace");
        let (own, mut frames) = (throwable.class(), Vec::new());
        capture(
            self.cursor(),
            |class| own.is_subtype(class),
            &mut frames,
            options().max_trace_depth,
        )
        .expect("the stack is walkable, and a Vec is never full");
        let own_frames = MethodFlags::CONSTRUCTOR | MethodFlags::FILLS_IN_STACK_TRACE;
        let is_own =
            |it: &JavaFrame| it.flags().intersects(own_frames) && own.is_subtype(it.method().class);
        let first = self.cursor().find(|frame| !is_own(frame));
        let starts_hidden = !options().show_hidden_frames
            && first.is_some_and(|frame| frame.flags().intersects(MethodFlags::HIDDEN));

        let pack =
            |it: &JavaFrame| it.method().to_word() << 16 | u64::from(it.offset().unwrap_or(NATIVE));
        let words: Vec<u64> =
            [starts_hidden.into()].into_iter().chain(frames.iter().map(pack)).collect();
        let class = LONGS.get(self)?;
        let mut packed = self.new_array(class, words.len())?;
        self.object(packed).place(ARRAY_ELEMENTS).fill_from(&words);

        let classes = frames.iter().map(|frame| frame.method().class);
        let mortal: HashSet<_> = classes.filter(|class| class.record().mark.is_some()).collect();
        if !mortal.is_empty() {
            let class = OBJECTS.get(self)?;
            let words = std::mem::replace(&mut packed, self.new_array(class, mortal.len() + 1)?);
            self.set_element(packed, 0, words);
            mortal
                .into_iter()
                .zip(1..)
                .for_each(|(class, index)| self.set_element(packed, index, class));
        }
        self.set_field(throwable, &BACKTRACE, packed);
        self.set_field(throwable, &DEPTH, frames.len() as i32);
        self.set_field(throwable, &ELEMENTS, None::<Handle>);
        Ok(())
    }

    /// Fills in a `StackTraceElement`.
    pub fn describe_frame(&mut self, frame: JavaFrame, element: Handle) -> Result<()> {
        static FIELDS: [Field; 6] = [
            Field::new("declaringClass"),
            Field::new("methodName"),
            Field::new("fileName"),
            Field::new("moduleName"),
            Field::new("moduleVersion"),
            Field::new("classLoaderName"),
        ];
        static LOADER_NAME: Field = Field::new("name");
        static CLASS: Field = Field::new("declaringClassObject");
        static LINE: Field = Field::new("lineNumber");
        let (method, class) = (*frame.method(), frame.method().class);
        let (module, version) =
            (registry().module_name(class.module()), registry().module_version(class.module()));
        let texts = [
            self.class_name(class).map(Some)?,
            self.optional_string(Some(method.name()))?,
            self.optional_string(class.file().and_then(|file| file.source_file()))?,
            self.optional_string(module.as_ref().map(JavaString::as_java_str))?,
            self.optional_string(version.as_ref().map(JavaString::as_java_str))?,
            self.loader_object(class.loader()).and_then(|loader| self.field(loader, &LOADER_NAME)),
        ];
        FIELDS.iter().zip(texts).for_each(|(field, text)| self.set_field(element, field, text));
        self.set_field(element, &CLASS, class);
        self.set_field(element, &LINE, method.line(frame.offset()));
        Ok(())
    }

    /// A `StackTraceElement[]`. The caller keeps the frames' classes alive.
    pub fn new_stack_trace(&mut self, frames: &[JavaFrame]) -> Result<Handle> {
        let class = self.initialized_class("java/lang/StackTraceElement")?;
        let array = self.array_of(class)?;
        let array = self.new_array(array, frames.len())?;
        for (index, &frame) in frames.iter().enumerate() {
            self.scope(|thread| {
                let element = thread.new_object(class)?;
                thread.set_element(array, index, element);
                thread.describe_frame(frame, element)
            })?;
        }
        Ok(array)
    }

    /// `Class.getName`.
    pub fn class_name(&mut self, class: crate::model::Class) -> Result<Handle> {
        static NAME: Field = Field::new("name");
        let mirror = self.mirror(class);
        if let Some(name) = self.field(mirror, &NAME) {
            return Ok(name);
        }
        let mut name = class.name().as_bytes().to_vec();
        name.iter_mut().filter(|byte| **byte == b'/').for_each(|byte| *byte = b'.');
        if let Some(plus) =
            name.iter().rposition(|&it| it == b'+').filter(|_| class.element().is_hidden())
        {
            name[plus] = b'/';
        }
        let name = self.interned_string(vm_classfile::JavaStr::new(&name))?;
        self.set_field(mirror, &NAME, name);
        Ok(name)
    }
}

/// A frame as text, for the VM's own reports.
pub fn element_of(frame: &JavaFrame) -> StackTraceElement<String> {
    let (method, class) = (frame.method(), frame.method().class);
    let text = |text: Option<JavaString>| text.map(|it| it.to_string());
    StackTraceElement::new(class.to_string(), method.name().to_string())
        .file(class.file().and_then(|file| file.source_file()).map(|file| file.to_string()))
        .line(method.line(frame.offset()))
        .module(
            text(registry().module_name(class.module())),
            text(registry().module_version(class.module())),
        )
}
