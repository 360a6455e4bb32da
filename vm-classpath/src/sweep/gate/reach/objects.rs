//! What classes, objects and services lead to.

use vm_classfile::link::Member;
use vm_classfile::{AccessFlags, ErrorKind, Hierarchy};

use super::explorer::Explorer;
use super::graph::{Edge, Expansion, Guard, Holder, Node};
use crate::sweep::link::Fate;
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
            Node::Implement(interface) => self.implement(interface, &mut expansion),
            Node::Service(service) => self.service(service, &mut expansion),
            Node::Components(index) => self.components(index, &mut expansion),
            // Objects and selectors are dealt with when they meet.
            Node::Instance(_) | Node::Lambda(_) | Node::Selector(_) => {}
            Node::ServiceClass(_) | Node::SomeService | Node::Unseen => {}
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
        expansion.lead_to(Node::Initialize(class));
        if !is_static && !self.classes.flags(&class).is_abstract() {
            expansion.lead_to(Node::Instance(class));
        }
        entries.for_each(|(method, _)| expansion.lead_to(Node::method(&method)));
    }

    /// These are the steps of `link::initialized_before`, with one node for each interface.
    fn initializers(&self, class: ClassId, expansion: &mut Expansion) {
        if !self.classes.flags(&class).is_interface() {
            let superclass = self.own_lineage(class).nth(1);
            expansion.edges.extend(superclass.map(Node::Initialize).map(Edge::to));
            self.implement_all(class, expansion);
        }
        expansion.edges.extend(self.initializer(class).map(|it| Edge::to(Node::Method(class, it))));
    }

    fn implement(&self, interface: ClassId, expansion: &mut Expansion) {
        self.implement_all(interface, expansion);
        let without_code = AccessFlags::ABSTRACT | AccessFlags::STATIC;
        if self.methods(&interface).any(|(_, it)| !it.flags.intersects(without_code)) {
            expansion.lead_to(Node::Initialize(interface));
        }
    }

    fn implement_all(&self, class: ClassId, expansion: &mut Expansion) {
        let own = self.classes.interfaces(&class).filter(|&it| !self.classes.is_from_jdk(it));
        own.for_each(|it| expansion.lead_to(Node::Implement(it)));
    }

    fn service(&mut self, service: ClassId, expansion: &mut Expansion) {
        let providers = self.providers.get(self.classes.name(&service).as_bytes());
        for provider in providers.into_iter().flatten() {
            let linked = provider.link(&mut self.classes, service);
            match linked.and_then(|factory| self.prepare(*factory.class()).map(|()| factory)) {
                Ok(factory) => self.make(*factory.class(), &[factory], expansion),
                Err(problem) => {
                    expansion.meet(Holder::File(provider.file.clone(), provider.position), problem)
                }
            }
        }
    }

    /// What is made by reflection goes where no guard of the making covers it.
    pub(super) fn make(
        &mut self,
        class: ClassId,
        factories: &[Member<ClassId>],
        expansion: &mut Expansion,
    ) {
        if self.classes.is_from_jdk(class) {
            return;
        }
        expansion.lead_to(Node::Initialize(class));
        factories.iter().for_each(|it| expansion.lead_to(Node::method(it)));
        if factories.iter().any(|it| !it.flags().is_static()) {
            expansion.has_guards = true;
            let fate = if self.is_doomed(class) { Fate::PASSED_ON } else { Fate::UNGUARDED };
            let guard = Guard { fate, is_dead: false };
            expansion.edges.push(Edge { guard, ..Edge::to(Node::Instance(class)) });
        }
    }
}
