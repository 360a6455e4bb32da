//! What is selected: the registered components, and the options that later ones will get.

use std::sync::Arc;

use super::component::{Component, Owner, to};
use super::options::Selector;
use super::trigger::Trigger;
use crate::Error;

#[derive(Default)]
pub(super) struct Selection {
    pub components: Vec<&'static Component>,
    pub triggers: Vec<Trigger>,
    /// The text of the options that were applied, for `what` and the headers of files.
    pub options: Vec<String>,
    rules: Vec<Rule>,
}

#[derive(PartialEq)]
pub(super) struct Rule {
    pub selector: Selector,
    pub destination: u8,
    pub on: bool,
}

impl Rule {
    fn apply(&self, component: &Component) {
        for (id, switch) in (0..).zip(component.switches) {
            if self.selector.picks(component, id) {
                let others = switch.get() & !self.destination;
                switch.set(if self.on { others | self.destination } else { others });
            }
        }
    }
}

impl Selection {
    pub fn register(
        &mut self,
        component: &'static Component,
        owner: &Arc<Owner>,
    ) -> Result<(), Error> {
        if self.components.iter().any(|known| std::ptr::eq(*known, component)) {
            return Ok(());
        }
        component.attach(owner)?;
        self.components.push(component);
        self.rules.iter().for_each(|rule| rule.apply(component));
        component.submodules.iter().try_for_each(|submodule| self.register(submodule, owner))
    }

    pub fn check(&self, selector: &mut Selector) -> Result<(), Error> {
        selector.widen_unless_among(&self.components);
        self.components.iter().try_for_each(|component| selector.check(component))
    }

    pub fn apply(&mut self, rule: Rule) {
        self.components.iter().for_each(|component| rule.apply(component));
        // A rule overrides an equal earlier one, so a VM that toggles forever remembers little.
        self.rules.retain(|earlier| *earlier != rule);
        self.rules.push(rule);
    }

    pub fn add_trigger(&mut self, trigger: Trigger) {
        self.apply(Rule { selector: trigger.selector.clone(), destination: to::TRIGGER, on: true });
        self.triggers.push(trigger);
    }

    pub fn reset(&mut self) {
        self.rules.clear();
        self.triggers.clear();
        self.apply(Rule { selector: Selector::ALL, destination: to::ALL, on: false });
    }

    pub fn note(&mut self, option: String) {
        self.options.retain(|earlier| *earlier != option);
        self.options.push(option);
    }

    pub fn unknown_components(&self) -> Vec<String> {
        let selectors = self.rules.iter().map(|rule| &rule.selector);
        let unknown = selectors.filter(|it| !self.components.iter().any(|known| it.names(known)));
        let mut names: Vec<_> = unknown.filter_map(|selector| selector.component.clone()).collect();
        names.sort();
        names.dedup();
        names
    }
}
