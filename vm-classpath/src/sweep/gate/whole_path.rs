//! The checks that span classes and entries.

use super::judged::{Judged, Ledger};
use super::{duplicates, packages, services};
use crate::Result;
use crate::sweep::classes::Scratch;
use crate::sweep::world::Loader;
use crate::sweep::{ClassId, Classes, Plan};

impl Plan<'_> {
    /// What is wrong with the path as a whole: modules that do not resolve, the targets' service
    /// files, stale signatures, sealed packages, and copies of a class that differ.
    ///
    /// Call it after [`run`](Self::run). It covers the plan's classes and those that they loaded.
    pub fn check_path(&self) -> Result<Vec<Judged>> {
        let (world, mut scratch, mut ledger) = (&self.world, Scratch::default(), Ledger::default());
        let classes = &mut Classes::new(world, &mut scratch);
        let mut planned = Vec::new();
        for class in self.jobs.iter().map(|job| job.class).filter(|&it| !classes.is_from_jdk(it)) {
            let is_loaded = world.slot(class).defined.get().is_some();
            planned.extend(if is_loaded {
                None
            } else {
                world.find_for(class, world.name(class))?
            });
        }
        planned.extend(world.loaded());
        self.check_used(classes, planned, &mut ledger)?;

        let is_application = |it: &usize| world.sources()[*it].loader == Loader::Application;
        let targets = self.sweep.opened.targets.iter().copied().filter(is_application);
        for (service, providers) in services::find(world, targets, true)? {
            // Nobody can ask for a service that is not there.
            let Ok(service) = services::load(classes, service.as_java_str()) else { continue };
            for provider in providers {
                if let Err(problem) = provider.link(classes, service) {
                    ledger.add(
                        &provider.file,
                        world.sources()[provider.position].entry.path(),
                        problem,
                    );
                }
            }
        }
        Ok(ledger.finish())
    }

    /// The checks of modules, and of the classes that are `used`.
    pub(super) fn check_used(
        &self,
        classes: &Classes<'_>,
        mut used: Vec<ClassId>,
        ledger: &mut Ledger,
    ) -> Result<()> {
        let world = classes.world;
        for (position, name, problem) in self.sweep.launched.iter().flat_map(|it| &it.problems) {
            ledger.add(name, world.sources()[*position].entry.path(), problem.clone());
        }
        used.retain(|&class| !classes.is_from_jdk(class));
        used.sort_by_key(|&class| world.name(class));
        used.dedup();
        packages::check(world, &used, ledger)?;
        duplicates::check(classes, &used, ledger)
    }
}
