//! What the code of one method leads to.

use std::sync::Arc;

use hashbrown::HashSet;
use vm_classfile::attribute::Code;
use vm_classfile::descriptor::FieldType;
use vm_classfile::instruction::Opcode;
use vm_classfile::link::{self, Call, Dispatch, Member, Resolved, Site, Type, Use};
use vm_classfile::pool::{HandleKind, MemberRef, Tag};
use vm_classfile::{ClassFile, CodeOffset, Hierarchy, JavaStr, PoolIndex};

use super::explorer::Explorer;
use super::graph::{LambdaObject, Node, Selector};
use crate::sweep::gate::components::Index;
use crate::sweep::gate::services;
use crate::sweep::link::{Caught, Routine, after, bootstrap_rows, callee, explain, lambda_at};
use crate::sweep::{ClassId, Problem};

/// How the names of the JDK's methods start that load a service, and whether they go on past a bad
/// provider. A service's own static methods are taken to load it too.
const LOADED_BY_JDK: [(&str, &str, &str, Caught); 7] = [
    ("java/sql/DriverManager", "", "java/sql/Driver", Caught::ANYTHING),
    ("javax/script/ScriptEngineManager", "", "javax/script/ScriptEngineFactory", Caught::ANYTHING),
    (FILE_SYSTEMS, "newFileSystem", FILE_SYSTEM_PROVIDER, Caught::NOTHING),
    (FILE_SYSTEMS, "getFileSystem", FILE_SYSTEM_PROVIDER, Caught::NOTHING),
    (
        "java/nio/charset/Charset",
        "available",
        "java/nio/charset/spi/CharsetProvider",
        Caught::NOTHING,
    ),
    ("javax/imageio/ImageIO", "", "javax/imageio/spi/ImageReaderSpi", Caught::NOTHING),
    ("javax/imageio/ImageIO", "", "javax/imageio/spi/ImageWriterSpi", Caught::NOTHING),
];
const FILE_SYSTEMS: &str = "java/nio/file/FileSystems";
const FILE_SYSTEM_PROVIDER: &str = "java/nio/file/spi/FileSystemProvider";

/// How those start that load classes or native code, or call what is not known.
const UNSEEN: [&str; 6] = ["forName", "load", "define", "getDeclared", "getMethod", "invoke"];

/// What the sites of a method lead to, whatever guards them.
#[derive(Default)]
pub(super) struct Reading {
    pub leads: Vec<Lead>,
    pub failing: Vec<(Site, Problem)>,
    /// The flags of other classes that it writes.
    pub written: Vec<Member<ClassId>>,
    /// It was read as plain, but may find out that a class is missing.
    pub asks_for_absent: bool,
}

pub(super) struct Lead {
    pub site: CodeOffset,
    pub to: Node,
    /// What the JDK catches on the way.
    pub inside: Caught,
    pub is_of_lambda: bool,
}

/// The method whose code is being read.
struct Body<'f> {
    class: ClassId,
    file: &'f ClassFile<'f>,
    code: &'f Code<'f>,
    /// What the current site leads to, and what the JDK catches on the way.
    leads: Vec<(Node, Caught)>,
    /// The class constants that were loaded since the last call of `ServiceLoader`.
    constants: Vec<ClassId>,
    written: Vec<Member<ClassId>>,
}

impl<'f> Body<'f> {
    /// The method that the instruction after a site calls.
    fn next_call(&self, site: Site) -> Option<MemberRef<'f>> {
        callee(self.file.pool(), &after(self.code, site.offset).next()?)
    }
}

impl Explorer<'_> {
    /// Where nothing guards, all sites with one use fare alike: `is_plain` reads only the first.
    pub(super) fn read(
        &mut self,
        routine: Routine<'_>,
        is_plain: bool,
    ) -> Result<Reading, Problem> {
        let (Routine { class, method }, mut reading) = (routine, Reading::default());
        let Some(code) = method.code() else { return Ok(reading) };
        let (leads, constants, written) = Default::default();
        let mut body = Body { class, file: method.class(), code: &code, leads, constants, written };
        let mut seen = HashSet::new();
        for site in Site::all(method, &code) {
            let site = site?;
            if is_plain && !seen.insert(site.used) && !self.concerns_services(&body, site) {
                continue;
            }
            match self.follow(&mut body, site) {
                Ok(resolved) => {
                    reading.asks_for_absent = reading.asks_for_absent
                        || is_plain && self.asks_for_absent(routine, site, resolved);
                    let is_of_lambda = matches!(body.leads.last(), Some((Node::Lambda(_), _)));
                    let lead = |(to, inside)| Lead { site: site.offset, to, inside, is_of_lambda };
                    reading.leads.extend(body.leads.drain(..).map(lead));
                }
                Err(problem) => reading.failing.push((site, problem)),
            }
            body.leads.clear();
        }
        Ok(Reading { written: body.written, ..reading })
    }

    /// Which service is loaded depends on the order of the sites, so none of these is passed over.
    fn concerns_services(&self, body: &Body<'_>, site: Site) -> bool {
        let is_load = || body.file.pool().member(site.used.index()).is_ok_and(loads_service);
        matches!(site.opcode, Some(Opcode::Ldc | Opcode::LdcW))
            || !body.constants.is_empty() && is_load()
    }

    fn follow(&mut self, body: &mut Body<'_>, site: Site) -> Result<Resolved<ClassId>, Problem> {
        let (pool, index) = (body.file.pool(), site.used.index());
        if let Some(Tag::Dynamic | Tag::InvokeDynamic) = pool.tag(index) {
            return self.follow_dynamic(body, index).map(|()| Resolved::Other);
        }
        let resolved = self.follow_constant(body, site.used)?;
        if let Resolved::Field(field) = resolved
            && site.opcode == Some(Opcode::Putstatic)
            && *field.class() != body.class
        {
            body.written.push(field);
        }
        let index = pool.string(index).ok().and_then(Index::at);
        body.leads.extend(index.map(|it| (Node::Components(it), Caught::NOTHING)));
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
        Ok(resolved)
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
        let starts = |it: &&str| reference.name.as_bytes().starts_with(it.as_bytes());
        if is_in_jdk
            && self.classes.name(&holder).as_bytes().starts_with(b"java/lang/")
            && UNSEEN.iter().any(starts)
            || reference.name == "<init>" && Caught::by(reference.class).is_of_linkage()
        {
            body.leads.push((Node::Unseen, Caught::NOTHING));
        }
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
        } else if call.dispatch == Dispatch::Static && self.has_providers(holder) {
            body.leads.push((Node::Service(holder), Caught::NOTHING));
        }
        for (class, start, service, caught) in LOADED_BY_JDK {
            if reference.class == class && reference.name.as_bytes().starts_with(start.as_bytes()) {
                let service = services::load(&mut self.classes, JavaStr::new(service.as_bytes()));
                body.leads.extend(service.map(|service| (Node::Service(service), caught)));
            }
        }
    }

    fn has_providers(&self, service: ClassId) -> bool {
        self.providers.contains_key(self.classes.name(&service).as_bytes())
    }
}

fn loads_service(method: MemberRef<'_>) -> bool {
    method.class == "java/util/ServiceLoader" && method.name == "load"
}
