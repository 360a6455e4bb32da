//! Resolves the constants that a method's code uses.

use hashbrown::{HashMap, HashSet};
use vm_classfile::link::{self, Site, Use};
use vm_classfile::pool::Tag;
use vm_classfile::{ClassFile, Failure, Method, PoolIndex};

use super::copies::Copies;
use super::explain;
use crate::sweep::{Context, Problem};

/// What one thread of the [`Link`](super::Link) backend knows about its current class.
#[derive(Debug, Default)]
pub struct LinkWorker {
    /// For each constant, the [`Use::manner`]s that have linked.
    linked: Vec<u16>,
    /// Each use that has failed, with the last method for which that was reported.
    failed: HashMap<Use, (Problem, Option<usize>)>,
    missing: HashSet<String>,
    /// The handle and the arguments of each bootstrap method, once one is needed.
    bootstrap_methods: Vec<Vec<PoolIndex>>,
    /// Kept from class to class.
    pub(super) copies: Copies,
}

impl LinkWorker {
    pub(super) fn start_class(&mut self, file: &ClassFile<'_>) {
        self.linked.clear();
        self.linked.resize(file.pool().count(), 0);
        self.failed.clear();
        self.missing.clear();
        self.bootstrap_methods.clear();
    }

    pub(super) fn link_method(
        &mut self,
        class: &mut Context<'_>,
        method: Method<'_>,
    ) -> Result<(), Problem> {
        let Some(code) = method.code() else { return Ok(()) };
        Site::all(method, &code).try_for_each(|site| {
            let site = site?;
            if !self.links(class, site.used) {
                self.report(class, method, site);
            }
            Ok(())
        })
    }

    /// Names a missing class once for the class, and any other problem once for each method.
    fn report(&mut self, class: &mut Context<'_>, method: Method<'_>, site: Site) {
        let Site { offset, opcode, used, .. } = site;
        let Some((problem, reported_in)) = self.failed.get_mut(&used) else { return };
        if reported_in.replace(method.position()) != Some(method.position())
            && problem.missing_class().is_none_or(|name| self.missing.insert(name.to_owned()))
        {
            class.report(problem.clone().at(offset, opcode));
        }
    }

    /// If it does not, `failed` has the problem.
    #[inline]
    fn links(&mut self, class: &mut Context<'_>, used: Use) -> bool {
        self.has_linked(used) || !self.failed.contains_key(&used) && self.try_link(class, used)
    }

    #[inline]
    fn has_linked(&self, used: Use) -> bool {
        self.linked.get(used.index().index()).is_some_and(|bits| bits & 1 << used.manner() != 0)
    }

    fn mark_linked(&mut self, used: Use) {
        if let Some(bits) = self.linked.get_mut(used.index().index()) {
            *bits |= 1 << used.manner();
        }
    }

    fn try_link(&mut self, class: &mut Context<'_>, used: Use) -> bool {
        let result = match class.file().pool().tag(used.index()) {
            Some(Tag::Dynamic | Tag::InvokeDynamic) => self.link_dynamic(class, used.index()),
            _ => link(&mut self.copies, class, used),
        };
        match result {
            Ok(()) => self.mark_linked(used),
            Err(problem) => drop(self.failed.insert(used, (problem, None))),
        }
        self.has_linked(used)
    }

    /// A dynamic constant's arguments may be dynamic too, to any depth and in circles.
    fn link_dynamic(&mut self, class: &mut Context<'_>, root: PoolIndex) -> Result<(), Problem> {
        let file = class.file();
        if self.bootstrap_methods.is_empty() {
            let rows = file.bootstrap_methods();
            let constants = rows.map(|row| [row.method].into_iter().chain(row.arguments).collect());
            self.bootstrap_methods.extend(constants);
        }
        let (mut pending, mut seen) = (vec![root], HashSet::new());
        while let Some(index) = pending.pop() {
            let used = Use::constant(index);
            if self.has_linked(used) || !seen.insert(used) {
                continue;
            }
            if let Some((problem, _)) = self.failed.get(&used) {
                return Err(problem.clone());
            }
            link(&mut self.copies, class, used)?;
            if let Some(Tag::Dynamic | Tag::InvokeDynamic) = file.pool().tag(index) {
                let row = usize::from(file.pool().dynamic(index)?.bootstrap_method);
                pending.extend(self.bootstrap_methods.get(row).into_iter().flatten().rev());
            }
        }
        seen.into_iter().for_each(|used| self.mark_linked(used));
        Ok(())
    }
}

fn link(copies: &mut Copies, class: &mut Context<'_>, used: Use) -> Result<(), Problem> {
    let (from, pool) = (class.id(), class.file().pool());
    match link::link_constant(class.classes(), &from, pool, used) {
        Ok(_) => Ok(()),
        Err(Failure::Java(error)) => Err(explain::reference(copies, class, &error)),
        Err(Failure::Vm(problem)) => Err(problem),
    }
}
