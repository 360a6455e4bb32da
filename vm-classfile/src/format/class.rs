//! The rules for a class as a whole, and the order of all rules (JVMS 4.1).

use super::check::{Check, is_array};
use super::flags;
use crate::error::{ensure, error};
use crate::version::check_version;
use crate::{JavaStr, Options, PoolIndex, Result};

impl Check<'_> {
    pub(super) fn all(&mut self, asked_for: Option<JavaStr<'_>>, options: Options) -> Result<()> {
        let bootstrap_methods_needed = self.start(asked_for, options)?;
        if options.trusted {
            return Ok(());
        }
        self.supertype_names()?;
        self.fields()?;
        self.methods()?;
        self.class_attributes(bootstrap_methods_needed)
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
        flags::check_class(class.raw_flags(), self.release)?;
        self.own_name(asked_for)?;
        Ok(bootstrap_methods_needed)
    }

    fn own_name(&self, asked_for: Option<JavaStr<'_>>) -> Result<()> {
        let name = self.class.name();
        ensure!(!is_array(name), ClassFormat, "the class is named like an array");
        let expected = asked_for.unwrap_or(name);
        ensure!(name == expected, NoClassDefFound, "{expected} (wrong name: {name})");
        Ok(())
    }

    fn supertype_names(&mut self) -> Result<()> {
        let class = self.class;
        let is_object = class.name() == "java/lang/Object";
        match class.superclass_name() {
            None => ensure!(is_object, ClassFormat, "only java/lang/Object has no superclass"),
            Some(name) => {
                ensure!(!is_array(name), ClassFormat, "the superclass {name} is an array");
                let legal = !class.flags().is_interface() || name == "java/lang/Object";
                ensure!(legal, ClassFormat, "an interface has the superclass {name}");
            }
        }
        for name in class.interface_names() {
            ensure!(!is_array(name), ClassFormat, "the superinterface {name} is an array");
            ensure!(!is_object, ClassFormat, "java/lang/Object has a superinterface");
        }
        let pool = self.pool;
        let names = class.interfaces().map(|index| (pool.first(pool.slot(index)), PoolIndex(0)));
        match self.find_duplicate(names) {
            Some((name, _)) => {
                Err(error!(ClassFormat, "the superinterface {name} is listed twice"))
            }
            None => Ok(()),
        }
    }
}
