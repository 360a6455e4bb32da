//! Linking a class (JVMS 5.4.1, 5.4.2).
//!
//! Doing it twice does no harm, so threads that race each do it, and none waits.

use vm_classfile::Failure;

use crate::class::State;
use crate::counters::Phase;
use crate::error::Error;
use crate::handle::Class;
use crate::nest::Loading;
use crate::registry::Registry;
use crate::vm::Vm;
use crate::words;

impl<V: Vm> Registry<V> {
    /// Verifies a class, builds its tables and imposes the loader constraints of overriding, all
    /// after its supertypes. A class that fails is not linked, and the next call tries again.
    #[inline]
    pub fn link(&self, thread: &mut V::Thread, class: Class<V>) -> Result<(), V::Error> {
        if class.state() == State::Loaded {
            self.link_with_supertypes(thread, class)
        } else {
            Ok(())
        }
    }

    /// Depth first, on a stack of our own, as a hierarchy may be deep.
    fn link_with_supertypes(
        &self,
        thread: &mut V::Thread,
        class: Class<V>,
    ) -> Result<(), V::Error> {
        let entry = |class: Class<V>| {
            (class, class.superclass().into_iter().chain(class.interfaces().iter().copied()))
        };
        let mut waiting = vec![entry(class)];
        while let Some((class, supertypes)) = waiting.last_mut() {
            if let Some(supertype) = supertypes.find(|it| it.state() == State::Loaded) {
                waiting.push(entry(supertype));
                continue;
            }
            let class = *class;
            if class.state() == State::Loaded {
                self.options
                    .timed::<V, _>(thread, Phase::Link, |thread| self.link_alone(thread, class))?;
            }
            waiting.pop();
        }
        Ok(())
    }

    fn link_alone(&self, thread: &mut V::Thread, class: Class<V>) -> Result<(), V::Error> {
        let is_trusted =
            class.loader().record().options.trusted || class.record().traits.is_accessor;
        if let Some(file) = class.file().filter(|_| !is_trusted) {
            let verified = self.options.timed::<V, _>(thread, Phase::Verify, |thread| {
                let (classes, checks) =
                    (&mut self.classes(Loading(thread)), self.checks(class.loader()));
                self.with_scratch(|it| it.verifier.verify(file, &class, classes, checks))
            });
            verified.map_err(|failure| match failure {
                Failure::Java(error) => self.throw(thread, &words::plainly(self, &error)),
                Failure::Vm(thrown) => thrown,
            })?;
        }
        self.constrain_overrides(class).map_err(|error| self.throw(thread, &error))?;
        class.set_linked();
        Ok(())
    }

    fn constrain_overrides(&self, class: Class<V>) -> Result<(), Error> {
        let tables = self.tables(class);
        if class.record().traits.has_one_loader {
            return Ok(());
        }
        for (method, &overridden) in tables.overrides(class.superclass().map(|it| self.tables(it)))
        {
            let holder = *method.class();
            let Some(method) = holder.file().and_then(|file| file.method(method.position())) else {
                continue;
            };
            self.constrain(method.descriptor(), [holder, overridden]).map_err(|on| {
                words::violated_by_overriding(self, class, [holder, overridden], method, on)
            })?;
        }
        Ok(())
    }
}
