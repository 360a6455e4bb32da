//! Resolution, selection and the order of initialisation, on generated hierarchies.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use fastrand::Rng;
use vm_classfile::instruction::Opcode::{self, Invokeinterface, Invokespecial, Invokevirtual};
use vm_classfile::link::{self, Ancestries, Handle, Members, Tables, Target, WritableFinals};
use vm_classfile::pool::{MemberRef, Tag};
use vm_classfile::{Bytes, ClassId, Error, Failure, Hierarchy as _, JavaStr, Loader, Options};

use super::hierarchy::{Hierarchy, RETURNS_NAME, STRING, Site};
use super::java::{CRASHED, Java, UNVERIFIED, no_differences, write_jar};
use crate::support::Context;

pub fn object_vtable(java: &Java<'_>) -> Result<String> {
    let mut loader =
        Loader::new(|name: JavaStr<'_>| Some(java.classes.find_class(name).ok()??.bytes));
    let object = loader.load_class("java/lang/Object")?;
    let tables = loader.tables(object);
    let methods =
        tables.vtable().iter().filter_map(|it| loader.method(&object, it.member().position()));
    let mut names: Vec<_> = methods.map(|method| method.name.to_string()).collect();
    names.sort();
    ensure!(names == ["clone", "equals", "finalize", "hashCode", "toString"], "{names:?}");
    Ok(names.join(", "))
}

/// At most one result in this many may be put down to a fault of HotSpot.
const RESULTS_FOR_EACH_FAULT: usize = 200;
/// From this many hierarchies on, each of `ERRORS` must have been met.
const ENOUGH: usize = 300;
const ERRORS: [&str; 5] = [
    "AbstractMethodError",
    "IllegalAccessError",
    "IncompatibleClassChangeError",
    "NoSuchFieldError",
    "NoSuchMethodError",
];

/// A line for `Calls.java`, and what we expect it to print.
struct Expectation {
    line: String,
    ours: String,
    case: usize,
    /// The numbers of the site and of the receiver's class.
    call: Option<(usize, Option<usize>)>,
}

pub fn compare(context: &Context, java: &Java<'_>) -> Result<String> {
    let mut rng = Rng::with_seed(context.seed);
    let (mut cases, mut files, mut expected) = (Vec::new(), BTreeMap::new(), Vec::new());
    while cases.len() < context.count(300, 4000) {
        let hierarchy = Hierarchy::generate(&mut rng, &format!("h{}", cases.len()));
        let built = hierarchy.build()?;
        let mut loader = Loader::new(|name: JavaStr<'_>| match built.get(&name.to_string()) {
            Some(bytes) => Some(Bytes::from(bytes.clone())),
            None => Some(java.classes.find_class(name).ok()??.bytes),
        })
        .options(Options::new().release(java.jdk.release));
        let loaded = hierarchy.types.iter().map(|it| loader.load_class(&it.name)).collect();
        let Ok(ids) = loaded else { continue };
        Case::new(&hierarchy, loader, ids)?.predict(cases.len(), &mut expected)?;
        files.extend(built);
        cases.push(hierarchy);
    }

    let scratch = context.scratch("link-dispatch")?;
    let jar = scratch.join("hierarchies.jar");
    write_jar(&jar, files.iter())?;
    let lines: Vec<_> = expected.iter().map(|it| it.line.clone()).collect();
    // The verifier would refuse some receivers for whole classes, and it is not the subject here.
    let theirs = java.run(&scratch, &UNVERIFIED, &[&jar], &lines)?;

    let (mut differences, mut errors) = (Vec::new(), BTreeMap::<_, usize>::new());
    let mut faults = BTreeMap::<_, usize>::new();
    for (Expectation { line, ours, case, call }, theirs) in expected.iter().zip(&theirs) {
        // Nothing here is `Cloneable`, so this is how `Object.clone` shows that it ran.
        let theirs =
            if theirs == "CloneNotSupportedException" { "java/lang/Object" } else { theirs };
        let (hierarchy, site) = (&cases[*case], call.map(|it| &cases[*case].sites[it.0]));
        if ours != theirs {
            match hotspot_fault(hierarchy, *call, ours, theirs) {
                Some(fault) => *faults.entry(fault).or_default() += 1,
                None => differences.push(format!(
                    "{line}: java {theirs}, we {ours}: {site:?} in {}",
                    hierarchy.describe()
                )),
            }
        } else if theirs.ends_with("Error") {
            *errors.entry(theirs).or_default() += 1;
        }
    }
    std::fs::write(scratch.join("differences.txt"), differences.join("\n"))?;
    no_differences(&differences)?;
    let (hierarchies, equal) = (cases.len(), lines.len() - faults.values().sum::<usize>());
    ensure!(
        equal > 0 && (lines.len() - equal) * RESULTS_FOR_EACH_FAULT <= lines.len(),
        "of {} results, too many are left out: {faults:?}",
        lines.len()
    );
    let has_met_all = ERRORS.iter().all(|error| errors.contains_key(error));
    ensure!(has_met_all || hierarchies < ENOUGH, "the only errors were {errors:?}");
    Ok(format!(
        "{hierarchies} hierarchies, {equal} results equal, among them {errors:?}; left out: {faults:?}"
    ))
}

/// The faults of HotSpot and its library that the linker does not imitate.
fn hotspot_fault(
    hierarchy: &Hierarchy,
    call: Option<(usize, Option<usize>)>,
    ours: &str,
    theirs: &str,
) -> Option<&'static str> {
    if theirs == CRASHED || theirs == "StackOverflowError" {
        return Some("java crashes");
    }
    let (site, receiver) = call?;
    let Site { caller, opcode, named, as_handle, .. } = hierarchy.sites[site];
    let dispatched_on = match opcode {
        Invokevirtual | Invokeinterface => receiver,
        // It searches from the caller's superclass, whichever class it names.
        Invokespecial => Some(caller),
        _ => None,
    };
    match (ours, theirs) {
        (_, "IllegalAccessError")
            if as_handle
                && hierarchy.method == "clone"
                && hierarchy.types[named].flags.is_interface() =>
        {
            Some("handle on an interface's inherited clone")
        }
        ("AbstractMethodError" | "IncompatibleClassChangeError", "handle")
            if as_handle && opcode == Invokespecial =>
        {
            Some("special handle that fails only when called")
        }
        (_, "AbstractMethodError" | "IncompatibleClassChangeError" | "handle")
            if hierarchy.mixes_with_error_stub(named)
                || dispatched_on.is_some_and(|it| hierarchy.mixes_with_error_stub(it)) =>
        {
            Some("error stub beside a private or static method")
        }
        _ => None,
    }
}

struct Case<'a, S> {
    hierarchy: &'a Hierarchy,
    loader: Loader<S>,
    ids: Vec<ClassId>,
    tables: BTreeMap<ClassId, Tables<ClassId>>,
}

impl<'a, S: FnMut(JavaStr<'_>) -> Option<Bytes>> Case<'a, S> {
    fn new(hierarchy: &'a Hierarchy, loader: Loader<S>, ids: Vec<ClassId>) -> Result<Self> {
        let all = loader.loaded_class("java/lang/Object").into_iter().chain(ids.iter().copied());
        let tables: BTreeMap<_, _> = all.map(|id| (id, loader.tables(id))).collect();
        let mut ancestries = Ancestries::new();
        for (id, tables) in &tables {
            let kinds = |targets: Vec<Target<_>>| {
                let errors = targets.iter().filter_map(|it| it.method_or_error(&loader, id).err());
                BTreeSet::from_iter(errors.map(|error| error.kind()))
            };
            let indexed = ancestries.of(&loader, id).uncallable(&loader);
            ensure!(
                kinds(indexed) == kinds(tables.uncallable()),
                "{id:?} in {}",
                hierarchy.describe()
            );
        }
        Ok(Self { hierarchy, loader, ids, tables })
    }

    fn predict(&mut self, case: usize, expected: &mut Vec<Expectation>) -> Result<()> {
        let Hierarchy { types, sites, .. } = self.hierarchy;
        let last = types.len() - 1;
        let order = link::initialization_order(&self.loader, &self.ids[last]);
        let names: Vec<_> = order[1..].iter().map(|it| self.name(it)).collect();
        let (line, ours) = (format!("init {}", types[last].name), names.join(" "));
        expected.push(Expectation { line, ours, case, call: None });

        for (index, site) in sites.iter().enumerate() {
            let suits = |&receiver: &usize| match site.opcode {
                _ if types[receiver].flags.is_abstract() => false,
                Invokespecial => self.hierarchy.is_subtype(receiver, site.caller),
                Invokevirtual => self.hierarchy.is_subtype(receiver, site.named),
                _ => true,
            };
            let is_static = !matches!(site.opcode, Invokevirtual | Invokeinterface | Invokespecial);
            // A handle casts its receiver, to the caller's class if the method is protected.
            let fits_handle = |&receiver: &usize| {
                is_static
                    || [site.named, site.caller]
                        .iter()
                        .all(|&it| self.hierarchy.is_subtype(receiver, it))
            };
            let receivers =
                (0..types.len()).filter(suits).filter(|it| !site.as_handle || fits_handle(it));
            let receivers = receivers.take(if is_static { 1 } else { usize::MAX }).map(Some);
            for receiver in
                Vec::from_iter(site.as_handle.then_some(None).into_iter().chain(receivers))
            {
                let (caller, on) =
                    (&types[site.caller].name, receiver.map_or("", |it| &types[it].name));
                let ours = match self.run(site, receiver.map(|it| self.ids[it])) {
                    Ok(result) => result?,
                    Err(failure) => {
                        let error = failure.flatten();
                        ensure!(
                            error.class().is_some_and(|it| it == caller.as_str()),
                            "{error}: {site:?}"
                        );
                        error.kind().to_string()
                    }
                };
                let line = format!("call {caller} site{index} {on}");
                expected.push(Expectation { line, ours, case, call: Some((index, receiver)) });
            }
        }
        Ok(())
    }

    /// What the site returns; with no receiver, it only loads its handle. The inner error says that the tables and the search disagree.
    fn run(
        &mut self,
        site: &Site,
        receiver: Option<ClassId>,
    ) -> Result<Result<String>, Failure<Error>> {
        let (tag, name, descriptor) = match site.opcode {
            Opcode::Getstatic | Opcode::Putstatic | Opcode::Getfield => {
                (Tag::Fieldref, "f", STRING)
            }
            _ if site.as_interface => {
                (Tag::InterfaceMethodref, self.hierarchy.method, RETURNS_NAME)
            }
            _ => (Tag::Methodref, self.hierarchy.method, RETURNS_NAME),
        };
        let [class, name, descriptor] = [&self.hierarchy.types[site.named].name, name, descriptor]
            .map(|it| JavaStr::new(it.as_bytes()));
        let reference = MemberRef::new(tag, class, name, descriptor);
        let (vm, from) = (&mut self.loader, &self.ids[site.caller]);
        let linked = match tag {
            _ if site.as_handle => {
                link::resolve_method_handle(vm, from, site.handle_kind(), reference)?
            }
            Tag::Fieldref => Handle::Field(link::link_field(
                vm,
                from,
                site.opcode,
                reference,
                WritableFinals::None,
            )?),
            _ => Handle::Call(link::link_call(vm, from, site.opcode, reference)?),
        };
        let (call, receiver) = match (linked, receiver) {
            (_, None) => return Ok(Ok("handle".into())),
            (Handle::Field(field), _) => return Ok(Ok(self.name(field.class()))),
            (Handle::Call(call), Some(receiver)) => (call, receiver),
        };
        let slot = self.tables[&call.holder].slot(vm, &call.method);
        let indexed = self.tables[&receiver].select(vm, &call, slot).copied();
        let searched = link::select(vm, &call, &receiver);
        if indexed != searched {
            let types = self.hierarchy.describe();
            return Ok(Err(anyhow::anyhow!("{indexed:?}, but {searched:?}: {site:?} in {types}")));
        }
        Ok(Ok(self.name(indexed?.class())))
    }

    fn name(&self, class: &ClassId) -> String {
        self.loader.name(class).to_string()
    }
}
