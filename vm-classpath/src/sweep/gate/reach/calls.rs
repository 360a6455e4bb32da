//! What virtual calls arrive at: the program's, and those of the JDK.

use hashbrown::{HashMap, HashSet};
use vm_classfile::link::{self, Member, Members, Reason, Target};
use vm_classfile::{AccessFlags, Hierarchy};

use super::explorer::{Callbacks, Explorer};
use super::graph::{Expansion, Graph, Guard, Holder, LambdaObject, Met, Node, NodeId, Selector};
use super::receivers::Receivers;
use crate::sweep::link::explain;
use crate::sweep::{ClassId, Problem};

/// What a selector does on some runs of the receivers.
#[derive(Default)]
pub(super) struct Arrival {
    /// Each with the place of its receiver, if it has only one.
    pub targets: Vec<(Node, Option<usize>)>,
    /// The subtype whose objects end the row, if it has left them to another selector.
    pub left: Option<ClassId>,
    /// The starts of the runs on which it fails.
    pub failing: Vec<usize>,
}

impl Explorer<'_> {
    pub(super) fn dispatch(
        &mut self,
        graph: &Graph,
        id: NodeId,
        receivers: &Receivers,
        mut from: usize,
    ) -> Arrival {
        let (mut arrival, mut known) = (Arrival::default(), HashMap::new());
        let Node::Selector(selector) = &graph.nodes[id.index()] else { return arrival };
        let runs = receivers.runs(&self.classes, selector);
        while let Some(run) = runs.first_from(from) {
            from = run.end;
            let method =
                match self.select_in(selector, &graph.nodes[receivers.row[run.start].index()]) {
                    Ok(Some(method)) if !self.classes.is_from_jdk(*method.class()) => method,
                    Ok(_) => continue,
                    Err(_) => {
                        arrival.failing.push(run.start);
                        continue;
                    }
                };
            let (to, place) = match self.narrower(graph, selector, method) {
                Some(narrower) => {
                    let end = receivers.end_of(*method.class(), run.start);
                    arrival.left = end.is_none().then_some(*method.class());
                    from = end.unwrap_or(receivers.row.len());
                    (narrower, None)
                }
                None => (Node::method(&method), (run.len() == 1).then_some(run.start)),
            };
            let number = *known.entry(to.clone()).or_insert(arrival.targets.len());
            match arrival.targets.get_mut(number) {
                Some((_, place)) => *place = None,
                None => arrival.targets.push((to, place)),
            }
        }
        arrival
    }

    /// The program's own call of an overriding method, if it has one. That does the work for all
    /// objects of its type, which calls at each level of a hierarchy would otherwise repeat.
    fn narrower(
        &self,
        graph: &Graph,
        selector: &Selector,
        method: Member<ClassId>,
    ) -> Option<Node> {
        let (named, mut call) = (*method.class(), selector.call);
        let is_open = |it: Member<ClassId>| {
            it.flags().intersects(AccessFlags::PUBLIC | AccessFlags::PROTECTED)
        };
        let is_interface = |it| self.classes.flags(&it).is_interface();
        let selects_alike = named != selector.named
            && is_open(std::mem::replace(&mut call.method, method))
            && is_open(method)
            && is_interface(named) == is_interface(selector.named);
        Some(Node::Selector(Selector { named, call })).filter(|it| {
            selects_alike
                && graph.find(it).is_some()
                && link::is_subtype(&self.classes, &named, &selector.named)
        })
    }

    /// The problem of each receiver in a run.
    pub(super) fn failing_run(
        &mut self,
        nodes: &[Node],
        id: NodeId,
        receivers: &Receivers,
        start: usize,
    ) -> Expansion {
        let mut expansion = Expansion::default();
        let Node::Selector(selector) = &nodes[id.index()] else { return expansion };
        for &receiver in &receivers.row[receivers.runs(&self.classes, selector).at(start)] {
            let object = &nodes[receiver.index()];
            let Err(problem) = self.select_in(selector, object) else { continue };
            let holder = holder(receiver, object);
            expansion.problems.push(Met {
                holder,
                problem,
                guard: Guard::default(),
                receiver: Some(receiver),
            });
        }
        expansion
    }

    /// What the JDK can call on an object, through those of its types that it knows.
    pub(super) fn callbacks(&mut self, id: NodeId, object: &Node, of_jdk: &[ClassId]) -> Expansion {
        let (own, mut expansion, mut reached) =
            (object.own_types(), Expansion::default(), HashSet::new());
        if own.iter().all(|&it| self.classes.is_from_jdk(it)) {
            return expansion;
        }
        for &class in of_jdk {
            if !self.memory.callbacks.contains_key(&class) {
                let callbacks = self.callbacks_of(class);
                self.memory.callbacks.insert(class, callbacks);
            }
            let Callbacks { methods, functional } = &self.memory.callbacks[&class];
            let implementations = |method| {
                own.iter()
                    .filter_map(|it| link::implementation(&self.classes, &method, it))
                    .collect::<Vec<_>>()
            };
            let found = methods.iter().copied().flat_map(implementations);
            let found =
                found.filter(|it| !self.classes.is_from_jdk(*it.class()) && reached.insert(*it));
            found.for_each(|it| expansion.lead_to(Node::method(&it)));
            if let Some(method) = functional.filter(|&it| implementations(it).is_empty())
                && let Some(problem) = self.lack_of(object, method)
            {
                expansion.meet(holder(id, object), problem);
            }
        }
        expansion
    }

    fn callbacks_of(&self, class: ClassId) -> Callbacks {
        let is_open = |flags: AccessFlags| {
            !flags.intersects(AccessFlags::PRIVATE | AccessFlags::STATIC | AccessFlags::FINAL)
        };
        let methods =
            self.methods(&class).filter(|(_, it)| is_open(it.flags) && it.name != "<init>");
        let is_interface = self.classes.flags(&class).is_interface();
        let abstract_methods =
            is_interface.then(|| link::functional_methods(&self.classes, &class));
        let functional = match abstract_methods.as_deref() {
            Some(&[only]) if *only.class() == class => Some(only),
            _ => None,
        };
        Callbacks { methods: methods.map(|it| it.0).collect(), functional }
    }

    /// The problem of an object whose types do not implement a method, unless it does so itself.
    fn lack_of(&mut self, object: &Node, method: Member<ClassId>) -> Option<Problem> {
        let copies = &mut self.memory.copies;
        match object {
            Node::Lambda(lambda) => {
                let declared = self.classes.method(method.class(), method.position())?;
                let name = lambda.name.as_java_str();
                (!lambda.implements(declared))
                    .then(|| explain::unimplemented(copies, &self.classes, name, &method))
            }
            Node::Instance(class) => {
                let error = Target::Abstract(method).method_or_error(&self.classes, class).err()?;
                Some(explain::uncallable(copies, &mut self.classes, *class, &error))
            }
            _ => None,
        }
    }

    fn select_in(
        &mut self,
        selector: &Selector,
        object: &Node,
    ) -> Result<Option<Member<ClassId>>, Problem> {
        match object {
            Node::Instance(class) => self.select(selector, *class),
            Node::Lambda(lambda) => self.select_in_lambda(selector, lambda),
            _ => Ok(None),
        }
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
        if lambda.implements(declared) {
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

fn holder(id: NodeId, object: &Node) -> Holder {
    match object {
        Node::Instance(class) => Holder::Class(*class),
        _ => Holder::Maker(id),
    }
}
