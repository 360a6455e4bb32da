//! What virtual calls arrive at.

use hashbrown::HashMap;
use vm_classfile::link::{self, Member, Members, Reason};
use vm_classfile::{AccessFlags, Hierarchy};

use super::explorer::Explorer;
use super::graph::{Expansion, Guard, Holder, LambdaObject, Met, Node, NodeId, Selector};
use super::receivers::Receivers;
use crate::sweep::link::explain;
use crate::sweep::{ClassId, Problem};

/// What a selector does on some runs of the receivers.
#[derive(Default)]
pub(super) struct Arrival {
    /// Each with the place of its receiver, if it has only one.
    pub methods: Vec<(Member<ClassId>, Option<usize>)>,
    /// The starts of the runs on which it fails.
    pub failing: Vec<usize>,
}

impl Explorer<'_> {
    pub(super) fn dispatch(
        &mut self,
        nodes: &[Node],
        id: NodeId,
        receivers: &Receivers,
        from: usize,
    ) -> Arrival {
        let (mut arrival, mut known) = (Arrival::default(), HashMap::new());
        let Node::Selector(selector) = &nodes[id.index()] else { return arrival };
        for run in receivers.runs(&self.classes, selector, from) {
            match self.select_in(selector, &nodes[receivers.row[run.start].index()]) {
                Ok(Some(method)) if !self.classes.is_from_jdk(*method.class()) => {
                    let number = *known.entry(method).or_insert(arrival.methods.len());
                    match arrival.methods.get_mut(number) {
                        Some((_, place)) => *place = None,
                        None => {
                            arrival.methods.push((method, (run.len() == 1).then_some(run.start)))
                        }
                    }
                }
                Ok(_) => {}
                Err(_) => arrival.failing.push(run.start),
            }
        }
        arrival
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
        for &receiver in &receivers.row[receivers.run_at(&self.classes, selector, start)] {
            let object = &nodes[receiver.index()];
            let Err(problem) = self.select_in(selector, object) else { continue };
            let holder = match object {
                Node::Instance(class) => Holder::Class(*class),
                _ => Holder::Maker(receiver),
            };
            expansion.problems.push(Met {
                holder,
                problem,
                guard: Guard::default(),
                receiver: Some(receiver),
            });
        }
        expansion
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
