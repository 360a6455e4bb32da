//! Resolution, selection and the order of initialisation, on generated hierarchies.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use fastrand::Rng;
use vm_classfile::instruction::Opcode;
use vm_classfile::link::{self, Members, Tables, WritableFinals};
use vm_classfile::pool::{MemberRef, Tag};
use vm_classfile::{Bytes, ClassId, Error, Failure, Hierarchy as _, JavaStr, Loader, Options};

use super::hierarchy::{Hierarchy, RETURNS_NAME, STRING, Site};
use super::java::{CRASHED, Java, UNVERIFIED, no_differences, write_jar};
use crate::support::Context;

pub fn object_vtable(java: &Java<'_>) -> Result<String> {
    let mut loader =
        Loader::new(|name: JavaStr<'_>| Some(java.classes.find_class(name).ok()??.bytes));
    let object = loader.load_class("java/lang/Object")?;
    let tables = Tables::new(&loader, &object, None);
    let methods =
        tables.vtable().iter().filter_map(|it| loader.method(&object, it.member().position()));
    let names: Vec<_> = methods.map(|method| method.name.to_string()).collect();
    let expected = BTreeSet::from(["clone", "equals", "finalize", "hashCode", "toString"]);
    ensure!(names.len() == 5 && names.iter().all(|it| expected.contains(&**it)), "{names:?}");
    Ok(names.join(", "))
}

/// A line for `Calls.java`, and what we expect it to print.
struct Expectation {
    line: String,
    ours: String,
    case: usize,
    /// The numbers of the site and of the receiver's class.
    call: Option<(usize, usize)>,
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
        Case::new(&hierarchy, loader, ids).predict(cases.len(), &mut expected)?;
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
    Ok(format!(
        "{hierarchies} hierarchies, {equal} results equal, among them {errors:?}; left out: {faults:?}"
    ))
}

/// The faults of HotSpot and its library that the linker does not imitate.
fn hotspot_fault(
    hierarchy: &Hierarchy,
    call: Option<(usize, usize)>,
    ours: &str,
    theirs: &str,
) -> Option<&'static str> {
    if theirs == CRASHED || theirs == "StackOverflowError" {
        return Some("java crashes");
    }
    let (site, receiver) = call?;
    let Site { opcode, named, as_handle, .. } = hierarchy.sites[site];
    let is_dispatched =
        !as_handle && matches!(opcode, Opcode::Invokevirtual | Opcode::Invokeinterface);
    match (ours, theirs) {
        ("handle", "IllegalAccessError")
            if hierarchy.method == "clone" && hierarchy.types[named].flags.is_interface() =>
        {
            Some("handle on an interface's inherited clone")
        }
        ("AbstractMethodError" | "IncompatibleClassChangeError", "handle")
            if as_handle && opcode == Opcode::Invokespecial =>
        {
            Some("special handle that fails only when called")
        }
        (_, "AbstractMethodError" | "IncompatibleClassChangeError" | "handle")
            if hierarchy.mixes_with_error_stub(named)
                || is_dispatched && hierarchy.mixes_with_error_stub(receiver) =>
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
    fn new(hierarchy: &'a Hierarchy, loader: Loader<S>, ids: Vec<ClassId>) -> Self {
        let mut tables = BTreeMap::new();
        for id in loader.loaded_class("java/lang/Object").iter().chain(&ids) {
            let inherited = loader.superclass(id).map(|superclass| &tables[&superclass]);
            tables.insert(*id, Tables::new(&loader, id, inherited));
        }
        Self { hierarchy, loader, ids, tables }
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
                Opcode::Invokespecial => self.hierarchy.is_subtype(receiver, site.caller),
                Opcode::Invokevirtual => self.hierarchy.is_subtype(receiver, site.named),
                _ => true,
            };
            let is_static = matches!(site.opcode, Opcode::Getstatic | Opcode::Invokestatic);
            let receivers = (0..types.len()).filter(suits);
            for receiver in receivers.take(if site.as_handle || is_static { 1 } else { usize::MAX })
            {
                let (caller, on) = (&types[site.caller].name, &types[receiver].name);
                let ours = match self.run(site, self.ids[receiver]) {
                    Ok(result) => result?,
                    Err(failure) => failure.flatten().kind().to_string(),
                };
                let line = format!("call {caller} site{index} {on}");
                expected.push(Expectation { line, ours, case, call: Some((index, receiver)) });
            }
        }
        Ok(())
    }

    /// What the site returns. The inner error says that the tables and the search disagree.
    fn run(&mut self, site: &Site, receiver: ClassId) -> Result<Result<String>, Failure<Error>> {
        let (tag, name, descriptor) = match site.opcode {
            Opcode::Getstatic => (Tag::Fieldref, "f", STRING),
            _ if site.as_interface => {
                (Tag::InterfaceMethodref, self.hierarchy.method, RETURNS_NAME)
            }
            _ => (Tag::Methodref, self.hierarchy.method, RETURNS_NAME),
        };
        let [class, name, descriptor] = [&self.hierarchy.types[site.named].name, name, descriptor]
            .map(|it| JavaStr::new(it.as_bytes()));
        let reference = MemberRef::new(tag, class, name, descriptor);
        let (vm, from) = (&mut self.loader, &self.ids[site.caller]);
        if site.as_handle {
            link::resolve_method_handle(vm, from, site.handle_kind(), reference)?;
            return Ok(Ok("handle".into()));
        }
        if tag == Tag::Fieldref {
            let field = link::link_field(vm, from, site.opcode, reference, WritableFinals::None)?;
            return Ok(Ok(self.name(field.class())));
        }
        let call = link::link_call(vm, from, site.opcode, reference)?;
        let slot = self.tables[&call.holder].slot(vm, &call.method);
        let indexed = self.tables[&receiver].select(vm, &call, slot).copied();
        let searched = link::select(vm, &call, &receiver);
        if indexed.as_ref().map_err(Error::kind) != searched.as_ref().map_err(Error::kind) {
            let types = self.hierarchy.describe();
            return Ok(Err(anyhow::anyhow!("{indexed:?}, but {searched:?}: {site:?} in {types}")));
        }
        Ok(Ok(self.name(indexed?.class())))
    }

    fn name(&self, class: &ClassId) -> String {
        self.loader.name(class).to_string()
    }
}
