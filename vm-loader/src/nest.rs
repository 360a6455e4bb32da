//! Nests (JVMS 5.4.4), and with them the mode that loads whatever a rule asks about.

use vm_classfile::link::{self, Members, Type};
use vm_classfile::{Failure, Hierarchy, JavaStr};

use crate::class::Nest;
use crate::error::ErrorKind;
use crate::handle::{Class, Loader};
use crate::hierarchy::{Mode, known_nest_host};
use crate::registry::Registry;
use crate::vm::Vm;
use crate::words::{self, Use};

pub(crate) struct Loading<'t, V: Vm>(pub &'t mut V::Thread);

impl<V: Vm> Mode<V> for Loading<'_, V> {
    type Error = V::Error;

    #[inline]
    fn load(
        &mut self,
        registry: &Registry<V>,
        loader: Loader<V>,
        name: JavaStr<'_>,
    ) -> Result<Class<V>, V::Error> {
        registry.load(self.0, loader, name)
    }

    fn nest_host(&mut self, registry: &Registry<V>, class: Class<V>) -> Result<Class<V>, V::Error> {
        registry.nest_host(self.0, class)
    }
}

impl<V: Vm> Registry<V> {
    /// Like [`hierarchy`](Self::hierarchy), but it loads what it is asked for.
    pub fn loading_hierarchy<'a>(
        &'a self,
        thread: &'a mut V::Thread,
    ) -> impl Members<Class = Class<V>, Error = V::Error> {
        self.classes(Loading(thread))
    }

    /// The host of a class's nest. A class whose host cannot be loaded, or disowns it, is its own;
    /// only a `VirtualMachineError` is thrown. The first answer stays.
    pub fn nest_host(&self, thread: &mut V::Thread, class: Class<V>) -> Result<Class<V>, V::Error> {
        if let Some(known) = known_nest_host(class) {
            return Ok(known);
        }
        let nest = match self.claimed_host(thread, class)? {
            Ok(host) => Nest { host, complaint: None },
            Err(complaint) => Nest { host: class, complaint: Some(complaint) },
        };
        Ok(class.record().lazy.nest.keep_first(nest).host)
    }

    /// The host that the class's file names, or why that is not its host.
    fn claimed_host(
        &self,
        thread: &mut V::Thread,
        class: Class<V>,
    ) -> Result<Result<Class<V>, String>, V::Error> {
        let name = class.file().and_then(|file| file.nest_host()).unwrap_or_default();
        let resolved = link::resolve_class(&mut self.classes(Loading(thread)), &class, name);
        let error = match resolved {
            Ok(found) => {
                let host = match found {
                    Type::Class(host) => host,
                    _ => self.load(thread, class.loader(), name)?,
                };
                let objection = self.objection(class, host);
                return Ok(objection
                    .map_or(Ok(host), |why| Err(words::not_a_nest_member(class, host, why))));
            }
            Err(Failure::Java(error)) => {
                words::unresolved(self, &Use::Class { from: class }, &error)
            }
            Err(Failure::Vm(thrown)) => match V::describe(thread, &thrown) {
                Some(error) if error.kind() != ErrorKind::VirtualMachine => {
                    V::discard(thread, thrown);
                    error
                }
                _ => return Err(thrown),
            },
        };
        Ok(Err(words::nest_host_failed(class, name, &error)))
    }

    fn objection(&self, member: Class<V>, host: Class<V>) -> Option<&'static str> {
        let classes = self.hierarchy();
        match host.file() {
            // No list can name a hidden class.
            Some(file)
                if !member.is_hidden() && link::is_nest_host(&classes, &host, file, &member) =>
            {
                None
            }
            _ if !classes.same_package(&host.element(), &member) => {
                Some("types are in different packages")
            }
            Some(_) => Some("current type is not listed as a nest member"),
            None => Some("host is not an instance class"),
        }
    }
}
