//! Resolves the constants that a method's code uses.

use hashbrown::{HashMap, HashSet};
use vm_classfile::attribute::Code;
use vm_classfile::instruction::Opcode;
use vm_classfile::link::{self, Lambda, Member, Members, Site, Use};
use vm_classfile::pool::Tag;
use vm_classfile::{ClassFile, ErrorKind, Method, PoolIndex};

use super::copies::Copies;
use super::explain;
use super::flow::live;
use super::guards::Guards;
use super::kept::thrown_later;
use super::trace::{Fuel, Routine};
use crate::sweep::{ClassId, Classes, Context, Problem, ProblemKind, Severity};

/// What one thread of the [`Link`](super::Link) backend knows about its current class.
#[derive(Debug, Default)]
pub struct LinkWorker {
    /// For each constant, a bit for each [`Use::manner`] that has linked.
    linked: Vec<u16>,
    failed: HashMap<Use, Problem>,
    /// The missing classes that have been reported.
    missing: HashSet<(String, Severity)>,
    /// The [`bootstrap_rows`], once one is needed.
    bootstrap_methods: Vec<Vec<PoolIndex>>,
    /// These two are kept from class to class.
    pub(super) copies: Copies,
    functional_methods: HashMap<ClassId, Vec<Member<ClassId>>>,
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
        let mut failing = Vec::new();
        for site in Site::all(method, &code) {
            let site = site?;
            if !self.links(class, site.used) {
                failing.push(site);
            }
        }
        if !failing.is_empty() {
            self.report(class, method, &code, failing);
        }
        Ok(())
    }

    /// Names a missing class once for the class, and any other problem once for each method.
    #[cold]
    fn report(
        &mut self,
        class: &mut Context<'_>,
        method: Method<'_>,
        code: &Code<'_>,
        mut failing: Vec<Site>,
    ) {
        failing.retain(|site| !cannot_happen(method, site, &self.failed[&site.used]));
        let routine = Routine { class: class.id(), method };
        let guards = guards(class.classes(), routine);
        let is_caught =
            |site: &&Site| guards.at(site.offset).survives(self.failed[&site.used].kind());
        let caught: HashSet<_> = failing.iter().filter(is_caught).map(|site| site.offset).collect();
        let live = (!caught.is_empty()).then(|| live(code, |it, _| !caught.contains(&it.offset)));
        let mut reported = HashSet::new();
        for Site { offset, opcode, used, .. } in failing {
            let is_guarded =
                caught.contains(&offset) || live.as_ref().is_some_and(|it| !it.contains(&offset));
            let severity = if is_guarded { Severity::Guarded } else { Severity::Error };
            let problem = &self.failed[&used];
            if reported.insert((used, severity))
                && problem
                    .missing_class()
                    .is_none_or(|it| self.missing.insert((it.to_owned(), severity)))
            {
                class.report(problem.clone().at(offset, opcode).with_severity(severity));
            }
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
            _ => self.link(class, used),
        };
        match result {
            Ok(()) => self.mark_linked(used),
            Err(problem) => drop(self.failed.insert(used, problem)),
        }
        self.has_linked(used)
    }

    /// A dynamic constant's arguments may be dynamic too, to any depth and in circles.
    fn link_dynamic(&mut self, class: &mut Context<'_>, root: PoolIndex) -> Result<(), Problem> {
        let file = class.file();
        if self.bootstrap_methods.is_empty() {
            self.bootstrap_methods = bootstrap_rows(file);
        }
        let (mut pending, mut seen) = (vec![root], HashSet::new());
        while let Some(index) = pending.pop() {
            let used = Use::constant(index);
            if self.has_linked(used) || !seen.insert(used) {
                continue;
            }
            if let Some(problem) = self.failed.get(&used) {
                return Err(problem.clone());
            }
            self.link(class, used)?;
            if let Some(Tag::Dynamic | Tag::InvokeDynamic) = file.pool().tag(index) {
                let row = usize::from(file.pool().dynamic(index)?.bootstrap_method);
                pending.extend(self.bootstrap_methods.get(row).into_iter().flatten().rev());
            }
        }
        if let Some(lambda) = lambda_at(file, &self.bootstrap_methods, root) {
            self.link_lambda(class, &lambda)?;
        }
        seen.into_iter().for_each(|used| self.mark_linked(used));
        Ok(())
    }

    fn link_lambda(&mut self, class: &mut Context<'_>, lambda: &Lambda<'_>) -> Result<(), Problem> {
        let (from, classes) = (class.id(), class.classes());
        let linked = lambda.link(classes, &from);
        for interface in
            linked.map_err(|it| explain::failure(&mut self.copies, classes, from, it))?
        {
            let find = || link::functional_methods(classes, &interface);
            for method in self.functional_methods.entry(interface).or_insert_with(find) {
                let declared =
                    classes.method(method.class(), method.position()).unwrap_or_default();
                if declared.name != lambda.name()
                    || !lambda.descriptors().contains(&declared.descriptor)
                {
                    return Err(explain::unimplemented(
                        &mut self.copies,
                        classes,
                        lambda.name(),
                        method,
                    ));
                }
            }
        }
        Ok(())
    }

    fn link(&mut self, class: &mut Context<'_>, used: Use) -> Result<(), Problem> {
        let (from, pool, classes) = (class.id(), class.file().pool(), class.classes());
        let linked = link::link_constant(classes, &from, pool, used);
        linked
            .map(drop)
            .map_err(|failure| explain::failure(&mut self.copies, classes, from, failure))
    }
}

/// Not knowing what runs, it takes any method of the class to come for an error that is kept.
fn guards(classes: &mut Classes<'_>, routine: Routine<'_>) -> Guards {
    let hopeful = Guards::of(classes, routine, &Fuel::default(), |_| false);
    if hopeful.keepers.is_empty() {
        return hopeful;
    }
    let readers =
        HashMap::from([(routine.class, (0..routine.method.class().methods().len()).collect())]);
    let thrown = thrown_later(classes, hopeful.keepers, &readers);
    Guards::of(classes, routine, &Fuel::default(), |it| thrown.contains(it))
}

/// The handle and the arguments of each bootstrap method.
pub(in crate::sweep) fn bootstrap_rows(file: &ClassFile<'_>) -> Vec<Vec<PoolIndex>> {
    file.bootstrap_methods()
        .map(|row| [row.method].into_iter().chain(row.arguments).collect())
        .collect()
}

/// The lambda that a call site makes.
pub(in crate::sweep) fn lambda_at<'a>(
    file: &'a ClassFile<'_>,
    rows: &[Vec<PoolIndex>],
    index: PoolIndex,
) -> Option<Lambda<'a>> {
    let site = file.pool().dynamic(index).ok()?;
    let (bootstrap, arguments) = rows.get(usize::from(site.bootstrap_method))?.split_first()?;
    Lambda::of(file.pool(), site, *bootstrap, arguments.iter().copied())
}

/// Compilers give an abstract class bridges to its abstract methods. A concrete subclass has its
/// own, or else it lacks the method, which is reported there.
fn cannot_happen(method: Method<'_>, site: &Site, problem: &Problem) -> bool {
    site.opcode == Some(Opcode::Invokespecial)
        && problem.kind() == ProblemKind::Linkage(ErrorKind::AbstractMethod)
        && method.flags().is_synthetic()
        && method.class().flags().is_abstract()
}
