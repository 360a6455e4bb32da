//! What classes, objects, services and virtual calls lead to.

use hashbrown::{HashMap, HashSet};
use vm_classfile::link::{self, Member, Members, Reason};
use vm_classfile::{AccessFlags, ErrorKind, Hierarchy, JavaStr};

use super::explorer::Explorer;
use super::graph::{Edge, Expansion, Guard, Holder, LambdaObject, Met, Node, NodeId, Selector};
use crate::sweep::link::{Caught, explain};
use crate::sweep::{ClassId, Problem};

/// The first release whose `main` need not be public, static, or take arguments.
const FIRST_WITH_INSTANCE_MAIN: u16 = 25;

impl Explorer<'_> {
    pub(super) fn expand(&mut self, node: &Node) -> Expansion {
        let mut expansion = Expansion::default();
        match *node {
            Node::Start(class) => self.start(class, &mut expansion),
            Node::Method(class, position) => match self.method(class, position) {
                Ok(expanded) => return expanded,
                Err(problem) => expansion.meet(Holder::Class(class), problem),
            },
            Node::Initialize(class) => self.initializers(class, &mut expansion),
            Node::Instance(class) => self.object(&[class], &mut expansion),
            Node::Lambda(ref lambda) => self.object(&lambda.interfaces, &mut expansion),
            Node::Service(service) => self.service(service, &mut expansion),
            Node::Selector(_) | Node::ServiceClass(_) | Node::SomeService => {}
        }
        expansion
    }

    /// A class without `main`, such as a servlet, is entered at all that it offers.
    fn start(&mut self, class: ClassId, expansion: &mut Expansion) {
        if let Err(problem) = self.prepare(class) {
            return expansion.meet(Holder::Class(class), problem);
        }
        let lineage = Vec::from_iter(self.own_lineage(class));
        let methods = || lineage.iter().flat_map(|class| self.methods(class));
        let find_main = |descriptor: &str| {
            methods().find(|(_, it)| {
                it.name == "main" && it.descriptor == descriptor && !it.flags.is_private()
            })
        };
        let mut main = find_main("([Ljava/lang/String;)V");
        if self.classes.world.release.is_none_or(|it| it >= FIRST_WITH_INSTANCE_MAIN) {
            main = main.or_else(|| find_main("()V"));
        } else if main.take_if(|(_, it)| !it.flags.is_public() || !it.flags.is_static()).is_some() {
            let target = format!("{}.main([Ljava/lang/String;)V", self.classes.name(&class));
            let message = format!(
                "{target} must be public and static before Java {FIRST_WITH_INSTANCE_MAIN}"
            );
            expansion.meet(
                Holder::Class(class),
                Problem::new(ErrorKind::NoSuchMethod, message).about(target),
            );
        }
        let is_static = main.is_some_and(|(_, main)| main.flags.is_static());
        let entries = methods().filter(|(method, it)| match main {
            _ if it.name == "<init>" && *method.class() != class => false,
            Some((main, _)) => {
                *method == main || !is_static && it.name == "<init>" && it.descriptor == "()V"
            }
            None => !it.flags.is_private() && it.name != "<clinit>",
        });
        expansion.lead_to(Node::Initialize(class), Caught::NOTHING);
        if !is_static && !self.classes.flags(&class).is_abstract() {
            expansion.lead_to(Node::Instance(class), Caught::NOTHING);
        }
        entries.for_each(|(method, _)| expansion.lead_to(Node::method(&method), Caught::NOTHING));
    }

    fn initializers(&self, class: ClassId, expansion: &mut Expansion) {
        let before = link::initialized_before(&self.classes, &class).into_iter();
        for class in before.filter(|&it| !self.classes.is_from_jdk(it)) {
            expansion.lead_to(Node::Initialize(class), Caught::NOTHING);
        }
        if let Some(position) =
            self.classes.find_method(&class, JavaStr::new(b"<clinit>"), JavaStr::new(b"()V"))
        {
            expansion.lead_to(Node::Method(class, position), Caught::NOTHING);
        }
    }

    /// Finds all types of an object, and the methods that the JDK can call on it.
    fn object(&mut self, own: &[ClassId], expansion: &mut Expansion) {
        let (mut types, mut seen, mut next) =
            (own.to_vec(), HashSet::<ClassId>::from_iter(own.iter().copied()), 0);
        while let Some(&class) = types.get(next) {
            let above =
                self.classes.superclass(&class).into_iter().chain(self.classes.interfaces(&class));
            types.extend(above.filter(|&it| seen.insert(it)));
            next += 1;
        }
        let (of_jdk, of_program): (Vec<ClassId>, Vec<_>) =
            types.iter().partition(|&&it| self.classes.is_from_jdk(it));
        let mut reached = HashSet::new();
        for class in of_jdk {
            if !self.memory.callbacks.contains_key(&class) {
                let can_be_overridden = |flags: AccessFlags| {
                    !flags
                        .intersects(AccessFlags::PRIVATE | AccessFlags::STATIC | AccessFlags::FINAL)
                };
                let methods = self
                    .methods(&class)
                    .filter(|(_, it)| can_be_overridden(it.flags) && it.name != "<init>");
                let methods = methods.map(|it| it.0).collect();
                self.memory.callbacks.insert(class, methods);
            }
            for method in self.memory.callbacks[&class].iter().filter(|_| !of_program.is_empty()) {
                let found = own
                    .iter()
                    .filter_map(|receiver| link::implementation(&self.classes, method, receiver));
                let found = found
                    .filter(|it| !self.classes.is_from_jdk(*it.class()) && reached.insert(*it));
                found.for_each(|it| expansion.lead_to(Node::method(&it), Caught::NOTHING));
            }
        }
        expansion.types = types;
    }

    fn service(&mut self, service: ClassId, expansion: &mut Expansion) {
        let providers = self.providers.get(self.classes.name(&service).as_bytes());
        for provider in providers.into_iter().flatten() {
            let linked = provider.link(&mut self.classes, service);
            match linked.and_then(|factory| self.prepare(*factory.class()).map(|()| factory)) {
                Ok(factory) => {
                    let class = *factory.class();
                    let instance = (!factory.flags().is_static()).then_some(Node::Instance(class));
                    let nodes = [Node::Initialize(class), Node::method(&factory)]
                        .into_iter()
                        .chain(instance);
                    nodes
                        .filter(|_| !self.classes.is_from_jdk(class))
                        .for_each(|it| expansion.lead_to(it, Caught::NOTHING));
                }
                Err(problem) => {
                    expansion.meet(Holder::File(provider.file.clone(), provider.position), problem)
                }
            }
        }
    }

    /// What a call arrives at on each of these receivers.
    pub(super) fn dispatch(
        &mut self,
        selector: &Selector,
        receivers: &[NodeId],
        nodes: &[Node],
    ) -> Expansion {
        let (mut expansion, mut places) = (Expansion::default(), HashMap::new());
        for &id in receivers {
            let receiver = Some(id);
            let (holder, selected) = match &nodes[id.index()] {
                Node::Instance(class) => (Holder::Class(*class), self.select(selector, *class)),
                Node::Lambda(lambda) => {
                    (Holder::Maker(id), self.select_in_lambda(selector, lambda))
                }
                _ => continue,
            };
            match selected {
                Ok(Some(method)) if !self.classes.is_from_jdk(*method.class()) => {
                    match places.get(&method) {
                        Some(&place) => {
                            let edge: &mut Edge<Node> = &mut expansion.edges[place];
                            edge.receiver = None;
                        }
                        None => {
                            places.insert(method, expansion.edges.len());
                            expansion.edges.push(Edge {
                                to: Node::method(&method),
                                guard: Guard::default(),
                                receiver,
                            });
                        }
                    }
                }
                Ok(_) => {}
                Err(problem) => expansion.problems.push(Met {
                    holder,
                    problem,
                    guard: Guard::default(),
                    receiver,
                }),
            }
        }
        expansion
    }

    fn select(
        &mut self,
        selector: &Selector,
        class: ClassId,
    ) -> Result<Option<Member<ClassId>>, Problem> {
        let selected = link::select(&self.classes, &selector.call, &class);
        selected.map(Some).map_err(|error| {
            explain::uncallable(&mut self.memory.copies, &mut self.classes, class, &error)
        })
    }

    /// `None` for the lambda's own code, which was reached where it was made.
    fn select_in_lambda(
        &mut self,
        selector: &Selector,
        lambda: &LambdaObject,
    ) -> Result<Option<Member<ClassId>>, Problem> {
        let (classes, called) = (&self.classes, &selector.call.method);
        let declared = classes.method(called.class(), called.position()).unwrap_or_default();
        if lambda.name.as_java_str() == declared.name
            && lambda.descriptors.iter().any(|it| it.as_java_str() == declared.descriptor)
        {
            return Ok(None);
        }
        let mut outcomes = lambda
            .interfaces
            .iter()
            .map(|interface| link::select(classes, &selector.call, interface));
        let is_absent = |error: &vm_classfile::Error| {
            error.refusal().is_some_and(|it| it.reason() == Reason::NotImplemented)
        };
        match outcomes.clone().find_map(Result::ok) {
            // An interface may declare a method of `Object` again.
            None if outcomes.any(|it| it.is_err_and(|error| is_absent(&error)))
                && !self.is_of_object(&lambda.interfaces[0], called) =>
            {
                Err(explain::unimplemented(
                    &mut self.memory.copies,
                    classes,
                    lambda.name.as_java_str(),
                    called,
                ))
            }
            selected => Ok(selected),
        }
    }

    fn is_of_object(&self, interface: &ClassId, method: &Member<ClassId>) -> bool {
        let declared = self.classes.method(method.class(), method.position()).unwrap_or_default();
        let flags = self.classes.superclass(interface).and_then(|object| {
            self.classes.method_flags(&object, declared.name, declared.descriptor)
        });
        flags.is_some_and(AccessFlags::is_public)
    }
}
