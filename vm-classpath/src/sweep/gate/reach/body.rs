//! What the code of one method leads to.

use std::sync::Arc;

use hashbrown::HashSet;
use vm_classfile::attribute::Code;
use vm_classfile::descriptor::FieldType;
use vm_classfile::instruction::Opcode;
use vm_classfile::link::{self, Call, Dispatch, Members, Resolved, Site, Type, Use};
use vm_classfile::pool::{HandleKind, MemberRef, Tag};
use vm_classfile::{ClassFile, CodeOffset, Hierarchy, JavaStr, JavaString, PoolIndex};

use super::explorer::Explorer;
use super::graph::{Edge, Expansion, Guard, Holder, LambdaObject, Met, Node, Selector};
use super::probes::Probes;
use crate::sweep::gate::services;
use crate::sweep::link::{
    Caught, Fate, Guards, after, bootstrap_rows, callee, explain, lambda_at, live,
};
use crate::sweep::{ClassId, Problem, Severity};

/// Classes of the JDK that load a service, and whether they go on past a bad provider. A service's
/// own static methods are taken to load it too.
const LOADED_BY_JDK: [(&str, &str, Caught); 3] = [
    ("java/sql/DriverManager", "java/sql/Driver", Caught::ANYTHING),
    ("javax/script/ScriptEngineManager", "javax/script/ScriptEngineFactory", Caught::ANYTHING),
    ("java/nio/file/FileSystems", "java/nio/file/spi/FileSystemProvider", Caught::NOTHING),
];

/// Methods of the JDK that run a lambda before they return, and do not keep it.
const RUN_AT_ONCE: [&str; 5] =
    ["forEach", "doPrivileged", "ifPresent", "orElseGet", "computeIfAbsent"];

/// The method whose code is being read.
struct Body<'f> {
    class: ClassId,
    file: &'f ClassFile<'f>,
    code: &'f Code<'f>,
    /// What the current site leads to, and what the JDK catches on the way.
    leads: Vec<(Node, Caught)>,
    /// The class constants that were loaded since the last call of `ServiceLoader`.
    constants: Vec<ClassId>,
    /// Where flags have been looked at so far, and their absent packages.
    looks: Vec<(CodeOffset, JavaString)>,
}

impl<'f> Body<'f> {
    /// The method that the instruction after a site calls.
    fn next_call(&self, site: Site) -> Option<MemberRef<'f>> {
        callee(self.file.pool(), &after(self.code, site.offset).next()?)
    }
}

impl Explorer<'_> {
    pub(super) fn method(&mut self, class: ClassId, position: usize) -> Result<Expansion, Problem> {
        let (file, mut expansion) = (self.classes.file(class)?, Expansion::default());
        let method = file.method(position);
        let Some((method, code)) = method.zip(method.and_then(|it| it.code())) else {
            return Ok(expansion);
        };
        let guards = Guards::of(&mut self.classes, class, &code, file.pool());
        let (leads, constants, looks) = Default::default();
        let mut body = Body { class, file, code: &code, leads, constants, looks };
        let (mut edges, mut failing, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
        for site in Site::all(method, &code) {
            let site = site?;
            // Without a guard or a flag, all sites with one use fare alike.
            let is_known = guards.is_empty()
                && body.looks.is_empty()
                && !seen.insert(site.used)
                && !self.concerns_services(&body, site);
            if is_known {
                continue;
            }
            let fate = guards.at(site.offset);
            match self.follow(&mut body, site) {
                Ok(()) => {
                    let fate = if self.runs_later(&body, site) { Fate::default() } else { fate };
                    edges.extend(
                        body.leads
                            .drain(..)
                            .map(|(node, inside)| (site.offset, node, fate, inside)),
                    );
                }
                Err(problem) => failing.push((site, fate, problem)),
            }
            body.leads.clear();
        }

        let caught: HashSet<_> = failing
            .iter()
            .filter(|it| it.1.survived.includes(it.2.kind()))
            .map(|it| it.0.offset)
            .collect();
        let live = (!caught.is_empty()).then(|| live(&code, |it, _| !caught.contains(&it.offset)));
        let is_live = |offset| live.as_ref().is_none_or(|it| it.contains(&offset));
        let probes = Probes::of(&code, &body.looks);
        for (offset, to, mut fate, inside) in edges.into_iter().filter(|it| is_live(it.0)) {
            if inside != Caught::NOTHING {
                fate = Fate { survived: inside, ..Fate::default() };
            } else if fate.survived != Caught::NOTHING && !self.is_at_site(&to) {
                fate.survived = fate.survived.by_name();
            }
            expansion.edges.push(Edge {
                to,
                guard: Guard { fate, flags: probes.at(offset) },
                receiver: None,
            });
        }
        for (site, fate, problem) in failing.into_iter().filter(|it| is_live(it.0.offset)) {
            let severity = if fate.survived.includes(problem.kind()) {
                Severity::Guarded
            } else {
                Severity::Error
            };
            let problem = problem.in_method(method).at(site.offset, site.opcode);
            let (holder, problem) = (Holder::Class(class), problem.with_severity(severity));
            let guard = Guard { fate, flags: probes.at(site.offset) };
            expansion.problems.push(Met { holder, problem, guard, receiver: None });
        }
        Ok(Expansion { probed: probes.into_packages(), ..expansion })
    }

    /// Whether the current site makes a lambda that may run when its handlers are left behind.
    fn runs_later(&self, body: &Body<'_>, site: Site) -> bool {
        let runs_at_once = |it: MemberRef<'_>| {
            RUN_AT_ONCE.iter().any(|&name| it.name == name)
                && it.class.as_bytes().starts_with(b"java/")
        };
        matches!(body.leads.last(), Some((Node::Lambda(_), _)))
            && !body.next_call(site).is_some_and(runs_at_once)
    }

    /// A handler for anything is meant for what happens at the site itself. Whether that holds for
    /// an instance depends on its constructors, so the verdict decides it.
    fn is_at_site(&self, node: &Node) -> bool {
        match node {
            Node::Method(class, position) => {
                self.classes.method(class, *position).is_some_and(|it| it.name == "<init>")
            }
            _ => matches!(node, Node::Initialize(_) | Node::Service(_) | Node::Instance(_)),
        }
    }

    /// Which service is loaded depends on the order of the sites, so none of these is passed over.
    fn concerns_services(&self, body: &Body<'_>, site: Site) -> bool {
        let is_load = || body.file.pool().member(site.used.index()).is_ok_and(loads_service);
        matches!(site.opcode, Some(Opcode::Ldc | Opcode::LdcW))
            || !body.constants.is_empty() && is_load()
    }

    fn follow(&mut self, body: &mut Body<'_>, site: Site) -> Result<(), Problem> {
        let (pool, index) = (body.file.pool(), site.used.index());
        if let Some(Tag::Dynamic | Tag::InvokeDynamic) = pool.tag(index) {
            return self.follow_dynamic(body, index);
        }
        let resolved = self.follow_constant(body, site.used)?;
        body.looks.extend(self.probed_by(&resolved, site).into_iter().map(|it| (site.offset, it)));
        if let Resolved::Type(Type::Class(class)) = resolved
            && matches!(site.opcode, Some(Opcode::Ldc | Opcode::LdcW))
        {
            // The other constant in `load(type, Caller.class.getClassLoader())` is no service.
            if body.next_call(site).is_none_or(|it| it.name != "getClassLoader") {
                body.constants.push(class);
            }
            if self.has_providers(class) {
                body.leads.push((Node::ServiceClass(class), Caught::NOTHING));
            }
        }
        Ok(())
    }

    /// A method handle that is made is taken to be called, so a lambda's code is reached here.
    fn follow_dynamic(&mut self, body: &mut Body<'_>, root: PoolIndex) -> Result<(), Problem> {
        let known = self.memory.rows.take().filter(|it| it.0 == body.class);
        let rows = known.map_or_else(|| bootstrap_rows(body.file), |it| it.1);
        let (pool, mut pending, mut seen) = (body.file.pool(), vec![root], HashSet::new());
        while let Some(index) = pending.pop() {
            if seen.insert(index) {
                self.follow_constant(body, Use::constant(index))?;
                if let Some(Tag::Dynamic | Tag::InvokeDynamic) = pool.tag(index) {
                    pending.extend(
                        rows.get(usize::from(pool.dynamic(index)?.bootstrap_method))
                            .into_iter()
                            .flatten()
                            .rev(),
                    );
                }
            }
        }
        let lambda = lambda_at(body.file, &rows, root);
        self.memory.rows = Some((body.class, rows));
        let Some(lambda) = lambda else { return Ok(()) };
        let linked = lambda.link(&mut self.classes, &body.class);
        let interfaces = linked.map_err(|it| {
            explain::failure(&mut self.memory.copies, &mut self.classes, body.class, it)
        })?;
        interfaces.iter().try_for_each(|&interface| self.prepare(interface))?;
        let descriptors = lambda.descriptors().iter().map(|&it| it.into()).collect();
        let object = LambdaObject { interfaces, name: lambda.name().into(), descriptors };
        body.leads.push((Node::Lambda(Arc::new(object)), Caught::NOTHING));
        Ok(())
    }

    fn follow_constant(
        &mut self,
        body: &mut Body<'_>,
        used: Use,
    ) -> Result<Resolved<ClassId>, Problem> {
        let (from, pool) = (body.class, body.file.pool());
        let linked = link::link_constant(&mut self.classes, &from, pool, used);
        let resolved = linked
            .map_err(|it| explain::failure(&mut self.memory.copies, &mut self.classes, from, it))?;
        match resolved {
            Resolved::New(class) => self.instantiate(body, class)?,
            Resolved::Field(field) if field.flags().is_static() => {
                self.initialize(body, *field.class())?
            }
            Resolved::Call(call) if pool.tag(used.index()) == Some(Tag::MethodHandle) => {
                let (kind, reference) = pool.method_handle(used.index())?;
                if kind == HandleKind::NewInvokeSpecial {
                    self.instantiate(body, *call.method.class())?;
                }
                self.call(body, call, reference)?;
            }
            Resolved::Call(call) => self.call(body, call, pool.member(used.index())?)?,
            _ => {}
        }
        Ok(resolved)
    }

    fn initialize(&mut self, body: &mut Body<'_>, class: ClassId) -> Result<(), Problem> {
        if class != body.class && !self.classes.is_from_jdk(class) {
            self.prepare(class)?;
            body.leads.push((Node::Initialize(class), Caught::NOTHING));
        }
        Ok(())
    }

    fn instantiate(&mut self, body: &mut Body<'_>, class: ClassId) -> Result<(), Problem> {
        self.initialize(body, class)?;
        body.leads.extend(
            (!self.classes.is_from_jdk(class)).then_some((Node::Instance(class), Caught::NOTHING)),
        );
        Ok(())
    }

    fn call(
        &mut self,
        body: &mut Body<'_>,
        call: Call<ClassId>,
        reference: MemberRef<'_>,
    ) -> Result<(), Problem> {
        let holder = *call.method.class();
        let is_in_jdk = self.classes.is_from_jdk(holder);
        match call.dispatch {
            // What overrides a method of the JDK is reached with its object. It can only be absent.
            Dispatch::Virtual | Dispatch::Interface
                if !is_in_jdk || call.method.flags().is_abstract() =>
            {
                if let FieldType::Object(name) = FieldType::of_class(reference.class) {
                    let named = self.classes.load(&body.class, name)?;
                    body.leads.push((Node::Selector(Selector { named, call }), Caught::NOTHING));
                }
            }
            Dispatch::Static | Dispatch::Direct if !is_in_jdk => {
                if call.dispatch == Dispatch::Static {
                    self.initialize(body, holder)?;
                }
                body.leads.push((Node::method(&call.method), Caught::NOTHING));
            }
            Dispatch::Static | Dispatch::Direct => self.call_into_jdk(body, call, reference),
            _ => {}
        }
        Ok(())
    }

    fn call_into_jdk(
        &mut self,
        body: &mut Body<'_>,
        call: Call<ClassId>,
        reference: MemberRef<'_>,
    ) {
        let holder = *call.method.class();
        if loads_service(reference) {
            let may_be_service = |&class: &ClassId| {
                self.has_providers(class) || self.classes.flags(&class).is_abstract()
            };
            let named = body.constants.drain(..).filter(may_be_service);
            body.leads.extend(named.map(|it| (Node::Service(it), Caught::NOTHING)));
            if body.leads.is_empty() {
                body.leads.push((Node::SomeService, Caught::NOTHING));
            }
        } else if let Some(&(_, service, caught)) =
            LOADED_BY_JDK.iter().find(|it| reference.class == it.0)
        {
            let service = services::load(&mut self.classes, JavaStr::new(service.as_bytes()));
            body.leads.extend(service.map(|service| (Node::Service(service), caught)));
        } else if call.dispatch == Dispatch::Static && self.has_providers(holder) {
            body.leads.push((Node::Service(holder), Caught::NOTHING));
        }
    }

    fn has_providers(&self, service: ClassId) -> bool {
        self.providers.contains_key(self.classes.name(&service).as_bytes())
    }
}

fn loads_service(method: MemberRef<'_>) -> bool {
    method.class == "java/util/ServiceLoader" && method.name == "load"
}
