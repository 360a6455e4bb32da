//! The rules for a class as a whole, and the order of all rules (JVMS 4.1).

use super::check::{Check, is_array};
use super::flags;
use crate::error::ensure;
use crate::flaw::FormatFlaw::*;
use crate::flaw::Usage;
use crate::pool::Tag;
use crate::version::check_version;
use crate::{AccessFlags, JavaStr, Options, PoolIndex, Result};

impl Check<'_> {
    pub(super) fn all(&mut self, asked_for: Option<JavaStr<'_>>, options: Options) -> Result<()> {
        let bootstrap_methods_needed = self.start(asked_for, options)?;
        if options.trusted {
            return Ok(());
        }
        self.supertype_names()?;
        self.fields()?;
        self.methods()?;
        self.class_attributes(bootstrap_methods_needed)?;
        self.superclass_of_interface()
    }

    /// Checks up to the class's own name. Returns how many bootstrap methods the constants need.
    pub(super) fn start(
        &mut self,
        asked_for: Option<JavaStr<'_>>,
        options: Options,
    ) -> Result<usize> {
        let class = self.class;
        check_version(class.bytes(), options)?;
        if options.trusted {
            return self.own_name(asked_for).map(|()| 0);
        }
        let is_module = flags::is_module(class.flags(), self.release);
        let bootstrap_methods_needed = if is_module { 0 } else { self.constants()? };
        flags::check_class(class.raw_flags(), AccessFlags::OF_CLASS, self.release)?;
        self.own_name(asked_for)?;
        Ok(bootstrap_methods_needed)
    }

    fn own_name(&self, asked_for: Option<JavaStr<'_>>) -> Result<()> {
        let name = self.class.name();
        ensure!(!is_array(name), NamedLikeArray);
        let expected = asked_for.unwrap_or(name);
        ensure!(name == expected, WrongName(expected.into(), name.into()));
        Ok(())
    }

    fn supertype_names(&mut self) -> Result<()> {
        let (class, pool) = (self.class, self.pool);
        let is_object = class.name() == "java/lang/Object";
        self.optional(class.superclass(), Tag::Class, Usage::Superclass)?;
        let superclass = class.superclass_name();
        match superclass {
            None => ensure!(is_object, NoSuperclass),
            Some(name) => ensure!(!is_array(name), ArraySuperclass(name.into())),
        }
        for interface in class.interfaces() {
            let name = pool.text(pool.expect_as(interface, Tag::Class, Usage::Interface)?.first());
            ensure!(!is_array(name), ArrayInterface(name.into()));
            ensure!(!is_object, ObjectImplements);
        }
        let names = class.interfaces().map(|index| (pool.slot(index).first(), PoolIndex(0)));
        if let Some((name, _)) = self.find_duplicate(names) {
            return Err(RepeatedInterface(name.into()).into());
        }
        Ok(())
    }

    fn superclass_of_interface(&self) -> Result<()> {
        if self.class.raw_flags().is_interface()
            && let Some(name) = self.class.superclass_name()
        {
            ensure!(name == "java/lang/Object", InterfaceSuperclass(name.into()));
        }
        Ok(())
    }
}
