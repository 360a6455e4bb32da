//! Which errors a method catches and survives.

use hashbrown::HashMap;
use vm_classfile::CodeOffset;
use vm_classfile::attribute::{Code, Handler};
use vm_classfile::pool::Pool;

use super::caught::Caught;
use super::handlers::{Fate, fate};
use crate::sweep::{ClassId, Classes};

/// The handlers of one method that catch a linkage error, and do not just pass it on.
pub(in crate::sweep) struct Guards(Vec<(Handler, Fate)>);

impl Guards {
    pub fn of(classes: &mut Classes<'_>, class: ClassId, code: &Code<'_>, pool: Pool<'_>) -> Self {
        let mut known = HashMap::new();
        let guard = |handler: Handler| {
            let caught = Caught::by(pool.class_name(handler.catch_type?).ok()?);
            let errors = (caught != Caught::NOTHING).then(|| caught.spelled_out())?;
            let find = || fate(classes, class, code, pool, handler.target);
            let Fate { survived, lost } = *known.entry(handler.target).or_insert_with(find);
            // A handler that picks among errors has named those that it keeps.
            let survived = survived.among(errors);
            let survived = if survived == errors { caught } else { survived.by_name() };
            let fate = Fate { survived, lost: lost.among(errors).by_name() };
            (fate != Fate::default()).then_some((handler, fate))
        };
        Self(code.handlers().filter_map(guard).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The inner handler comes first, and decides.
    pub fn at(&self, offset: CodeOffset) -> Fate {
        let fates = self.0.iter().filter(|it| it.0.covers(offset)).map(|it| it.1);
        fates.fold(Fate::default(), |inner, outer| Fate {
            survived: inner.survived.and(outer.survived.without(inner.lost)),
            lost: inner.lost.and(outer.lost.without(inner.survived.spelled_out())),
        })
    }
}
