//! Which errors a method catches and survives.

use hashbrown::HashMap;
use vm_classfile::CodeOffset;
use vm_classfile::attribute::Handler;

use super::caught::Caught;
use super::errors::{Endings, Keeper, Pursuit};
use super::trace::{Fuel, Handlers, Outcome, Routine, Trace};
use super::values::{May, Value};
use crate::sweep::{Classes, ProblemKind};

/// What becomes of errors. Those in no set pass on to the next handler.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(in crate::sweep) struct Fate {
    pub survived: Caught,
    /// These are wrapped, so no handler further out sees them by their name.
    pub lost: Caught,
    /// These end the program, so none sees them at all.
    pub fatal: Caught,
}

impl Fate {
    pub const PASSED_ON: Self =
        Self { survived: Caught::NOTHING, lost: Caught::NOTHING, fatal: Caught::NOTHING };
    /// Of an error in code that runs when all handlers around it are left behind.
    pub const UNGUARDED: Self = Self { fatal: Caught::ANYTHING, ..Self::PASSED_ON };

    pub fn survives(self, kind: ProblemKind) -> bool {
        self.survived.includes(kind) && !self.fatal.includes(kind)
    }

    /// For an error that may be thrown at either of two places.
    pub fn or(self, other: Self) -> Self {
        Self {
            survived: self.survived.among(other.survived),
            lost: self.lost.and(other.lost),
            fatal: self.fatal.and(other.fatal),
        }
    }

    fn without(self, errors: Caught) -> Self {
        let survived = match errors {
            Caught::NOTHING => self.survived,
            _ => self.survived.without(errors).by_name(),
        };
        Self { survived, lost: self.lost.without(errors), fatal: self.fatal.without(errors) }
    }

    pub fn within(self, outer: Self) -> Self {
        let handled = self.survived.spelled_out();
        Self {
            survived: self.survived.and(outer.survived.without(self.lost)),
            lost: self.lost.and(outer.lost.without(handled)),
            fatal: self.fatal.and(outer.fatal.without(handled)),
        }
    }
}

/// The handlers of a method that catch a linkage error, each with those that it does.
pub(in crate::sweep) fn catchers(routine: Routine<'_>) -> impl Iterator<Item = (Handler, Caught)> {
    routine.method.code().into_iter().flat_map(|it| it.handlers()).filter_map(move |handler| {
        let caught = match handler.catch_type {
            Some(index) => Caught::by(routine.pool().class_name(index).ok()?),
            None => Caught::ANYTHING,
        };
        (caught != Caught::NOTHING).then_some((handler, caught))
    })
}

/// What the [`catchers`] of one method do.
#[derive(Default)]
pub(in crate::sweep) struct Guards {
    handlers: Vec<(Handler, Caught, Fate)>,
    /// Where these leave the errors that they survive.
    pub keepers: Vec<Keeper>,
}

impl Guards {
    /// A handler is no guard if it leaves its error where it `is_thrown` later.
    pub fn of(
        classes: &mut Classes<'_>,
        routine: Routine<'_>,
        fuel: &Fuel,
        is_thrown: impl Fn(&Keeper) -> bool,
    ) -> Self {
        let (handlers, mut guards) = (Vec::from_iter(catchers(routine)), Self::default());
        let trace = |handlers| routine.trace(handlers, fuel, |_, _, _| Outcome::Usual);
        let traces =
            handlers.first().and_then(|_| trace(Handlers::Entered).zip(trace(Handlers::LeftOut)));
        let Some((whole, usual)) = &traces else { return guards };

        let (mut known, mut study) =
            (HashMap::new(), Study { classes, routine, fuel, whole, usual });
        for (handler, caught) in handlers {
            let fate = *known.entry((handler.target, caught)).or_insert_with(|| {
                study.fate(handler.target, caught, &is_thrown, &mut guards.keepers)
            });
            guards.handlers.push((handler, caught, fate));
        }
        guards
    }

    /// Whether all errors are passed on.
    pub fn is_empty(&self) -> bool {
        self.handlers.iter().all(|it| it.2 == Fate::PASSED_ON)
    }

    /// The first handler for an error decides. A later one sees it only by covering that one's code.
    pub fn at(&self, offset: CodeOffset) -> Fate {
        let mut fate = Fate::PASSED_ON;
        // Each error, and the code of the last handler that had it.
        let mut holders = Vec::<(Caught, CodeOffset)>::new();
        for &(handler, caught, own) in self.handlers.iter().filter(|it| it.0.covers(offset)) {
            let beside = holders.iter().filter(|it| !handler.covers(it.1));
            let taken = beside.fold(Caught::NOTHING, |all, it| all.and(it.0));
            let settled = fate.survived.spelled_out().and(fate.fatal);
            fate = fate.within(own.without(taken.without(settled)));
            let had = caught.spelled_out().without(taken);
            holders.iter_mut().for_each(|it| it.0 = it.0.without(had));
            holders.push((had, handler.target));
            holders.retain(|it| it.0 != Caught::NOTHING);
        }
        fate
    }

    /// For what a call does. A handler for anything that reports the error is not meant for that.
    pub fn beyond(&self, offset: CodeOffset) -> Fate {
        let fate = self.at(offset);
        Fate { survived: fate.survived.by_name(), ..fate }
    }
}

/// A method, with its runs with exceptions and without.
struct Study<'s, 'a> {
    classes: &'s mut Classes<'a>,
    routine: Routine<'s>,
    fuel: &'s Fuel,
    whole: &'s Trace,
    usual: &'s Trace,
}

impl Study<'_, '_> {
    fn fate(
        &mut self,
        handler: CodeOffset,
        caught: Caught,
        is_thrown: impl Fn(&Keeper) -> bool,
        keepers: &mut Vec<Keeper>,
    ) -> Fate {
        let errors = caught.spelled_out();
        let cases = match self.endings(handler, errors) {
            Some(it) if it.depends_on_type => {
                errors.each().filter_map(|it| Some((it, self.endings(handler, it)?))).collect()
            }
            endings => Vec::from_iter(endings.map(|it| (errors, it))),
        };
        let (mut fate, mut is_silent) = (Fate::PASSED_ON, true);
        for (errors, endings) in cases {
            if endings.exits || endings.keepers.iter().any(&is_thrown) && endings.is_survived() {
                fate.fatal = fate.fatal.and(errors.by_name());
            } else if endings.is_survived() {
                fate.survived = fate.survived.and(errors);
                is_silent &= !endings.uses_it;
                keepers.extend(endings.keepers);
            } else if endings.wraps_it || !endings.throws_it {
                fate.lost = fate.lost.and(errors.by_name());
            }
        }
        // One that picks among errors, or that does not even report them, has expected them.
        fate.survived = match fate.survived {
            all if all == errors && !is_silent => caught,
            all if all == errors => errors,
            some => some.by_name(),
        };
        fate
    }

    fn endings(&mut self, handler: CodeOffset, error: Caught) -> Option<Endings> {
        let mut state = self.whole.state_at(handler)?.clone();
        state.stack = vec![Value::of(May::FOLLOWED)];
        let mut pursuit = Pursuit { classes: self.classes, fuel: self.fuel, error, source: None };
        pursuit.run(self.routine, (handler, state), &|it| self.usual.passes(it))
    }
}
