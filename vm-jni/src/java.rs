//! What several JNI functions do in Java's terms: find, construct, call and throw.

use vm_classfile::{AccessFlags, JavaStr, JavaString};

use crate::chars::Chars;
use crate::entry::Inside;
use crate::raw::{Handle, Held};
use crate::vm::{Loader, Target, Thrown, Vm};

/// A name that is in ASCII.
pub(crate) const fn ascii(name: &str) -> JavaStr<'_> {
    JavaStr::new(name.as_bytes())
}

impl<V: Vm> Inside<'_, '_, V> {
    pub fn hold(&self, object: V::Object) -> Held {
        Held::new::<V>(self.locals, object)
    }

    /// An argument that must not be null. HotSpot would mostly crash.
    #[inline]
    pub fn required(&mut self, handle: Handle) -> Result<Held, Thrown> {
        handle.hold(self.locals).ok_or_else(|| self.throw_bare("java/lang/NullPointerException"))
    }

    /// The same, for use before the next safepoint.
    #[inline]
    pub fn direct(&mut self, handle: Handle) -> Result<V::Object, Thrown> {
        handle.object::<V>().ok_or_else(|| self.throw_bare("java/lang/NullPointerException"))
    }

    /// A class that C passed, after its initialisation.
    pub fn initialized(&mut self, class: Handle) -> Result<Held, Thrown> {
        let class = self.required(class)?;
        V::initialize(self.thread, class.reference())?;
        Ok(class)
    }

    /// Loads and initialises a class.
    pub fn class(&mut self, name: JavaStr<'_>, loader: Loader) -> Result<Held, Thrown> {
        let class = V::find_class(self.thread, name, loader)?;
        let class = self.hold(class);
        V::initialize(self.thread, class.reference())?;
        Ok(class)
    }

    pub fn boot_class(&mut self, name: &str) -> Result<Held, Thrown> {
        self.class(ascii(name), Loader::Boot)
    }

    pub fn class_of(&mut self, object: Held) -> Result<Held, Thrown> {
        V::class_of(self.thread, object.reference()).map(|class| self.hold(class))
    }

    pub fn class_name(&mut self, class: Held) -> JavaString {
        V::class_name(self.thread, class.object::<V>())
    }

    pub fn is_instance(&mut self, object: Held, class: Held) -> Result<bool, Thrown> {
        let own = V::class_of(self.thread, object.reference())?;
        Ok(V::is_subtype(self.thread, own, class.object::<V>()))
    }

    pub fn method(
        &mut self,
        class: Held,
        name: JavaStr<'_>,
        descriptor: JavaStr<'_>,
        is_static: bool,
    ) -> Result<V::Method, Thrown> {
        let found = V::find_method(self.thread, class.reference(), name, descriptor)?;
        let flags = |method| V::declaration(self.thread, method).flags;
        found.filter(|&it| flags(it).contains(AccessFlags::STATIC) == is_static).ok_or_else(|| {
            let (class, prefix) = (self.class_name(class), if is_static { "static " } else { "" });
            let message = match class.as_bytes() {
                [b'[', ..] => format!("{prefix}{class}.{name}{descriptor}"),
                _ => format!("{prefix}L{class};.{name}{descriptor}"),
            };
            self.throw("java/lang/NoSuchMethodError", &message)
        })
    }

    pub fn field(
        &mut self,
        class: Held,
        name: JavaStr<'_>,
        descriptor: JavaStr<'_>,
        is_static: bool,
    ) -> Result<V::Field, Thrown> {
        V::find_field(self.thread, class.reference(), name, descriptor, is_static)?.ok_or_else(
            || {
                let class = self.class_name(class).as_java_str().to_dotted();
                let message = if is_static {
                    name.to_string()
                } else {
                    format!("{class}.{name} {descriptor}")
                };
                self.throw("java/lang/NoSuchFieldError", &message)
            },
        )
    }

    /// Calls an instance method that has no parameters.
    pub fn ask(&mut self, object: Held, name: &str, descriptor: &str) -> Result<u64, Thrown> {
        let class = self.class_of(object)?;
        let method = self.method(class, ascii(name), ascii(descriptor), false)?;
        V::call(self.thread, method, Target::Virtual(object.reference()), &[])
    }

    pub fn construct(
        &mut self,
        class: Held,
        constructor: V::Method,
        arguments: &[u64],
    ) -> Result<V::Object, Thrown> {
        let object = V::allocate(self.thread, class.reference())?;
        let object = self.hold(object);
        V::call(self.thread, constructor, Target::Nonvirtual(object.reference()), arguments)?;
        Ok(object.object::<V>())
    }

    /// The length of a new array or string.
    pub fn new_length(&mut self, length: i32) -> Result<usize, Thrown> {
        usize::try_from(length)
            .map_err(|_| self.throw("java/lang/NegativeArraySizeException", &length.to_string()))
    }

    pub fn string_of_units(&mut self, units: &[u16]) -> Result<V::Object, Thrown> {
        if units.iter().any(|&unit| unit > 0xff) {
            return V::new_string(self.thread, Chars::Utf16(units));
        }
        let bytes: Vec<u8> = units.iter().map(|&unit| unit as u8).collect();
        V::new_string(self.thread, Chars::Latin1(&bytes))
    }

    pub fn string(&mut self, text: JavaStr<'_>) -> Result<V::Object, Thrown> {
        if text.as_bytes().is_ascii() {
            return V::new_string(self.thread, Chars::Latin1(text.as_bytes()));
        }
        self.string_of_units(&text.utf16().collect::<Vec<_>>())
    }

    /// Makes an exception and leaves it pending, or else the one that says why it could not.
    pub fn throw_new(&mut self, class: Held, message: Option<JavaStr<'_>>) -> Result<(), Thrown> {
        let descriptor = if message.is_some() { "(Ljava/lang/String;)V" } else { "()V" };
        let constructor = self.method(class, ascii("<init>"), ascii(descriptor), false)?;
        let message = message.map(|text| self.string(text)).transpose()?;
        let argument = message.map(|string| self.hold(string).reference().to_bits());
        let exception = self.construct(class, constructor, argument.as_slice())?;
        V::set_exception(self.thread, Some(exception));
        Ok(())
    }

    #[cold]
    pub fn throw(&mut self, class: &str, message: &str) -> Thrown {
        self.throw_named(class, Some(JavaString::from(message).as_java_str()))
    }

    #[cold]
    pub fn throw_bare(&mut self, class: &str) -> Thrown {
        self.throw_named(class, None)
    }

    fn throw_named(&mut self, class: &str, message: Option<JavaStr<'_>>) -> Thrown {
        V::set_exception(self.thread, None);
        // Either way an exception is pending.
        _ = self.boot_class(class).and_then(|class| self.throw_new(class, message));
        Thrown
    }
}
