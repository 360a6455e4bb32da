//! The steps of a definition, in HotSpot's order.

use alloc::vec::Vec;

use bytes::Bytes;

use super::outline::{Outline, Parsed};
use super::supertypes::{check_is_interface, check_supertypes};
use crate::error::error;
use crate::format::{FormatChecker, Malformed};
use crate::{ClassFile, Error, Failure, Hierarchy, JavaStr, Options, OwnedClass, Result};

/// A class that is being defined. `C` is the VM's handle on a class.
///
/// [Start](Self::start) it, [hand](Self::resume) it each supertype that it [needs](Self::needs),
/// and [finish](Self::finish) it. It may be dropped at any step. The [module](super) has an example.
#[derive(Debug)]
#[must_use]
pub struct Definition<'a, C> {
    file: Result<Parsed<'a>, Malformed>,
    options: Options,
    interfaces: Vec<C>,
    superclass: Option<C>,
    /// How many supertypes were handed in or skipped.
    answered: usize,
}

impl<'a, C: Clone + Eq> Definition<'a, C> {
    /// Parses a class, and checks its version, its format and that it has the expected `name`.
    ///
    /// What is wrong with it comes out of [`finish`](Self::finish), because HotSpot loads the
    /// superinterfaces in the middle of parsing, and throws for those first.
    #[inline]
    pub fn start(
        checker: &mut FormatChecker,
        bytes: &'a [u8],
        name: Option<JavaStr<'_>>,
        options: Options,
    ) -> Self {
        let parsed = ClassFile::parse(bytes).map(Parsed::Borrowed);
        Self::check(checker, bytes, parsed, name, options)
    }

    /// Like [`start`](Self::start), for a VM that keeps the bytes.
    pub fn start_owned(
        checker: &mut FormatChecker,
        bytes: Bytes,
        name: Option<JavaStr<'_>>,
        options: Options,
    ) -> Self {
        let parsed = OwnedClass::parse(bytes.clone()).map(Parsed::Owned);
        Self::check(checker, &bytes, parsed, name, options)
    }

    #[inline]
    fn check(
        checker: &mut FormatChecker,
        bytes: &[u8],
        parsed: Result<Parsed<'a>>,
        name: Option<JavaStr<'_>>,
        options: Options,
    ) -> Self {
        let checked = parsed.and_then(|file| checker.check(&file, name, options).map(|()| file));
        let file = checked.map_err(|error| {
            checker.diagnose(bytes, name, options).unwrap_or_else(|| error.into())
        });
        Self { file, options, interfaces: Vec::new(), superclass: None, answered: 0 }
    }

    /// The parsed file, if it has passed the format check.
    #[inline]
    pub fn file(&self) -> Option<&ClassFile<'a>> {
        self.file.as_deref().ok()
    }

    /// The name of the next supertype to load: each interface in order, then the superclass.
    /// `None` when it is time to [`finish`](Self::finish).
    #[inline]
    pub fn needs(&self) -> Option<JavaStr<'_>> {
        match &self.file {
            Ok(file) => match file.interfaces().nth(self.answered) {
                Some(interface) => file.pool().class_name(interface).ok(),
                None => file.superclass_name().filter(|_| self.answered == self.interface_count()),
            },
            Err(malformed) => malformed.interface(self.answered),
        }
    }

    /// Takes the supertype that it [`needs`](Self::needs). An error ends the definition.
    #[inline]
    pub fn resume<H: Hierarchy<Class = C>>(&mut self, vm: &H, supertype: C) -> Result<()> {
        debug_assert!(self.needs().is_some(), "no supertype is needed");
        if self.answered < self.interface_count() {
            // HotSpot notices this before it loads the next supertype, which may be missing.
            check_is_interface(vm, &supertype).map_err(|error| error.in_class(self.name()))?;
            self.interfaces.push(supertype);
        } else {
            self.superclass = Some(supertype);
        }
        self.answered += 1;
        Ok(())
    }

    /// Goes on without the supertype that it needs, for a tool that reports more than the first
    /// error. Such a class has an [`outline`](Self::outline), but must not be finished.
    pub fn skip(&mut self) {
        self.answered += 1;
    }

    /// The class with the supertypes that were handed in, unchecked, or why it is malformed.
    #[inline]
    pub fn outline(&self) -> Result<Outline<'_, C>> {
        let file = self.file.as_ref().map_err(|malformed| malformed.clone().into_error())?;
        Ok(Outline { file, superclass: self.superclass.as_ref(), interfaces: &self.interfaces })
    }

    /// Has the VM `create` its class, and checks that against its supertypes.
    ///
    /// The checks ask `vm` about the new class, so `create` gives a handle that answers. It must
    /// not publish the class: after an error the VM discards it.
    pub fn finish<H: Hierarchy<Class = C>>(
        &self,
        vm: &mut H,
        create: impl FnOnce(&mut H, Outline<'_, C>) -> Result<C, H::Error>,
    ) -> Result<C, Failure<H::Error>> {
        debug_assert!(self.needs().is_none(), "a supertype is still needed");
        let outline = self.outline()?;
        let file = outline.file();
        let class = create(vm, outline).map_err(Failure::Vm)?;
        check_supertypes(file, &class, vm, self.options)?;
        Ok(class)
    }

    /// The internal name; empty if it is unknown.
    pub fn name(&self) -> JavaStr<'_> {
        match &self.file {
            Ok(file) => file.name(),
            Err(malformed) => malformed.class(),
        }
    }

    #[inline]
    fn interface_count(&self) -> usize {
        match &self.file {
            Ok(file) => file.interfaces().len(),
            Err(malformed) => malformed.interfaces().len(),
        }
    }
}

/// The error for a class that is needed as a supertype while its own [`Definition`] waits for one.
/// Only the driver knows what is waiting.
#[cold]
pub fn circularity(class: JavaStr<'_>) -> Error {
    error!(ClassCircularity, "{class} is its own supertype").in_class(class)
}
