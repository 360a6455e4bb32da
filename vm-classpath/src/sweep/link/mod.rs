//! Linking in a sweep: what any backend can ask for, and the backend that asks for all of it.

mod classes;
mod declarations;
mod explain;
mod references;

use vm_classfile::link::{ClassLayout, LayoutOptions, Member, Tables};
use vm_classfile::{Hierarchy, Method};

pub(super) use self::classes::Linked;
pub use self::references::LinkWorker;
use super::{Backend, BackendError, ClassId, Context};

/// The backend that lays out each class and resolves each reference that its code uses.
///
/// It reports the linkage errors that the class would meet if all of its code ran, and the
/// inherited methods that a concrete class cannot be called on.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Link;

impl Link {
    /// The backend.
    pub const fn new() -> Self {
        Self
    }
}

impl Backend for Link {
    type Worker = LinkWorker;

    fn worker(&self) -> LinkWorker {
        LinkWorker::default()
    }

    fn class(&self, worker: &mut LinkWorker, class: &mut Context<'_>) -> Result<(), BackendError> {
        let (id, file) = (class.id(), class.file());
        worker.start_class(file);
        let classes = class.classes();
        classes.remember_members(id, file);

        // Most classes have no subclass, so only what a superclass has is kept.
        let (superclass, options) = (classes.superclass(&id), LayoutOptions::new());
        let inherited = superclass.map(|it| classes.layout(it, options)).transpose()?;
        ClassLayout::new(options, inherited.as_deref(), file.fields().map(Into::into))?;
        let tables = Tables::new(classes, &id, superclass.map(|it| classes.tables(it)));
        if !file.flags().is_abstract() {
            report_uncallable(class, &tables);
        }
        Ok(())
    }

    fn method(
        &self,
        worker: &mut LinkWorker,
        class: &mut Context<'_>,
        method: Method<'_>,
    ) -> Result<(), BackendError> {
        Ok(worker.link_method(class, method)?)
    }
}

/// Reports each method whose call on an instance of this class would throw.
fn report_uncallable(class: &mut Context<'_>, tables: &Tables<ClassId>) {
    let in_itables = tables.itables().flat_map(|(_, itable)| itable);
    let mut reported = hashbrown::HashSet::<&Member<ClassId>>::new();
    for target in tables.vtable().iter().chain(in_itables) {
        let id = class.id();
        if let Err(error) = target.method_or_error(class.classes(), &id)
            && reported.insert(target.member())
        {
            let problem = explain::uncallable(class.classes(), &error, target.member());
            class.report(problem);
        }
    }
}
