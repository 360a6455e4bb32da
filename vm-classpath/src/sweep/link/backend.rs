//! The backend that links each class.

use vm_classfile::link::{ClassLayout, LayoutOptions, Members, Tables};
use vm_classfile::{Hierarchy, Method};

use super::copies::Copies;
use super::explain;
use super::references::LinkWorker;
use crate::sweep::{Backend, BackendError, Context};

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
        let (superclass, options) =
            (classes.superclass(&id), LayoutOptions::new().without_references());
        let inherited = superclass.map(|it| classes.layout(it, options)).transpose()?;
        ClassLayout::new(options, inherited.as_deref(), file.fields().map(Into::into))?;
        if !file.flags().is_abstract() {
            report_uncallable(&mut worker.copies, class);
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
fn report_uncallable(copies: &mut Copies, class: &mut Context<'_>) {
    let (id, classes) = (class.id(), &*class.classes());
    let targets = match classes.ancestry(&id) {
        Some(ancestry) => ancestry.uncallable(classes),
        None => {
            let inherited = classes.superclass(&id).map(|it| classes.tables(it));
            Tables::new(classes, &id, inherited).uncallable()
        }
    };
    for target in targets {
        if let Err(error) = target.method_or_error(class.classes(), &id) {
            let problem = explain::uncallable(copies, class.classes(), id, &error);
            class.report(problem);
        }
    }
}
