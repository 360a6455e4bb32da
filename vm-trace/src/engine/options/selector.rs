//! Selectors: which tracepoints an option is about.

use std::ops::RangeInclusive;

use super::syntax::{invalid, split, unbrace};
use crate::Error;
use crate::engine::component::{Component, Definition};
use crate::text::{excerpt, strip_prefix_ignoring_case as strip};

#[derive(Clone, Debug, PartialEq)]
pub(in crate::engine) struct Selector {
    /// `None` for all components.
    pub component: Option<String>,
    filter: Filter,
}

#[derive(Clone, Debug, PartialEq)]
enum Filter {
    Everything,
    UpToLevel(u32),
    Group(String),
    Ids(RangeInclusive<u32>),
}

impl Selector {
    pub const ALL: Self = Self { component: None, filter: Filter::Everything };

    pub fn group_in_all(name: &str) -> Result<Self, Error> {
        Ok(Self { component: None, filter: Filter::parse(name)? })
    }

    /// Parses a list of selectors, with or without braces. The flag tells that it begins with `!`.
    pub fn parse_list(list: &str) -> Result<(bool, Vec<Self>), Error> {
        let negated = list.trim_start_matches(['{', ' ']).starts_with('!');
        let mut selectors = Vec::new();
        // As in OpenJ9, a `!` counts for the whole list if it comes first, and else not at all.
        for item in split(unbrace(list.trim_start_matches('!')))? {
            let item = item.trim_start_matches('!');
            match strip(item, "tpnid").filter(|ids| ids.starts_with('{')) {
                Some(ids) => {
                    for ids in split(unbrace(ids))? {
                        Self::parse(ids, &mut selectors)?;
                    }
                }
                None => Self::parse(item, &mut selectors)?,
            }
        }
        if selectors.is_empty() {
            return Err(invalid("expected tracepoints, such as `all` or `component{level1}`"));
        }
        Ok((negated, selectors))
    }

    fn parse(item: &str, selectors: &mut Vec<Self>) -> Result<(), Error> {
        let (name, rest) = item.split_at(item.find(['.', '{', '(']).unwrap_or(item.len()));
        let malformed = || invalid(format!("`{}` is no selector", excerpt(item)));
        if name.is_empty() || name.contains(|c: char| c.is_whitespace() || c == '=') {
            return Err(malformed());
        }
        let component = (!name.eq_ignore_ascii_case("all")).then(|| name.to_owned());
        let mut add = |filter| selectors.push(Self { component: component.clone(), filter });
        if rest.is_empty() {
            add(Filter::Everything);
        } else if let Some(ids) = rest.strip_prefix('.') {
            let (first, last) = ids.split_once('-').unwrap_or((ids, ids));
            let (first, last): (u32, u32) =
                first.parse().ok().zip(last.parse().ok()).ok_or_else(malformed)?;
            add(Filter::Ids(first.min(last)..=first.max(last)));
        } else {
            let groups = rest[1..].strip_suffix(['}', ')']).ok_or_else(malformed)?;
            for group in groups.split([';', ',']) {
                add(Filter::parse(group.trim())?);
            }
        }
        Ok(())
    }

    /// OpenJ9 reads every name that begins with `all` as `all`. So do we, unless a component has it.
    pub fn widen_unless_among(&mut self, components: &[&Component]) {
        let begins_with_all = self.component.as_ref().is_some_and(|it| strip(it, "all").is_some());
        if begins_with_all && !components.iter().any(|component| self.names(component)) {
            self.component = None;
        }
    }

    pub fn names(&self, component: &Component) -> bool {
        self.component.as_ref().is_some_and(|name| name.eq_ignore_ascii_case(component.name()))
    }

    /// Refuses a selector that names the component but something that is not in it.
    pub fn check(&self, component: &Component) -> Result<(), Error> {
        let (name, definitions) = (component.name(), component.definitions);
        let why = match &self.filter {
            _ if !self.names(component) => return Ok(()),
            _ if component.auxiliary => format!("{name} is auxiliary and cannot be selected"),
            Filter::Ids(ids) if *ids.end() as usize >= definitions.len() => {
                format!(
                    "there is no {name}.{}: {name} has {} tracepoints",
                    ids.end(),
                    definitions.len()
                )
            }
            Filter::Group(group) if !definitions.iter().any(|it| is_in_group(it, group)) => {
                format!("{name} has no group `{}`", excerpt(group))
            }
            _ => return Ok(()),
        };
        Err(invalid(why))
    }

    pub fn picks(&self, component: &Component, id: u16) -> bool {
        let definition = &component.definitions[usize::from(id)];
        !component.auxiliary
            && (self.component.is_none() || self.names(component))
            && match &self.filter {
                Filter::Everything => true,
                Filter::UpToLevel(level) => definition.level <= *level,
                Filter::Group(group) => is_in_group(definition, group),
                Filter::Ids(ids) => ids.contains(&u32::from(id)),
            }
    }
}

impl Filter {
    fn parse(text: &str) -> Result<Self, Error> {
        let digits = strip(text, "level").or(strip(text, "l"));
        match digits.map(|digits| (digits, digits.parse())) {
            _ if text.is_empty() => Err(invalid("expected a level or a group between the braces")),
            Some((_, Ok(level))) => Ok(Self::UpToLevel(level)),
            Some(("", _)) => Err(invalid(format!("expected a number after `{text}`"))),
            _ => Ok(Self::Group(text.to_owned())),
        }
    }
}

/// As in OpenJ9, a group answers to every request that begins with its name.
fn is_in_group(definition: &Definition, request: &str) -> bool {
    let answers = |group: &str| strip(request, group).is_some();
    answers(definition.kind.group()) || definition.groups.iter().copied().any(answers)
}
