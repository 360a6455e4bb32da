//! The indexes from which the containers Sisu and Plexus make their components, by reflection.

use std::mem::take;

use quick_xml::Reader;
use quick_xml::events::Event;
use vm_classfile::{JavaStr, JavaString};

use crate::{Entry, Result};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Index {
    Sisu,
    Plexus,
}

impl Index {
    /// The index that has this path.
    pub(super) fn at(path: JavaStr<'_>) -> Option<Self> {
        [Self::Sisu, Self::Plexus].into_iter().find(|it| path == it.path())
    }

    pub(super) fn path(self) -> &'static str {
        match self {
            Self::Sisu => "META-INF/sisu/javax.inject.Named",
            Self::Plexus => "META-INF/plexus/components.xml",
        }
    }

    /// The components that an entry lists.
    pub(super) fn components(self, entry: &dyn Entry) -> Result<Vec<Component>> {
        let bytes = entry.read(self.path().as_bytes())?.unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        let named = |name| Component { class: internal(name), requirements: Vec::new() };
        Ok(match self {
            Self::Sisu => text.lines().filter_map(|it| it.split('#').next()).map(named).collect(),
            Self::Plexus => described_in(&text),
        })
    }
}

#[derive(Default)]
pub(super) struct Component {
    pub class: JavaString,
    /// Without those that are optional.
    pub requirements: Vec<Requirement>,
}

/// A field that the container fills with another component.
#[derive(Default)]
pub(super) struct Requirement {
    pub field: JavaString,
    /// The type of the other.
    pub role: JavaString,
    is_optional: bool,
}

fn internal(name: &str) -> JavaString {
    name.trim().replace('.', "/").into()
}

/// Those before the first fault, if the file has one.
fn described_in(xml: &str) -> Vec<Component> {
    let (mut reader, mut components) = (Reader::from_str(xml), Vec::new());
    let (mut component, mut requirement) = (Component::default(), Requirement::default());
    loop {
        match reader.read_event() {
            Ok(Event::Start(tag)) => {
                let mut text = || internal(reader.read_text(tag.name()).as_deref().unwrap_or(""));
                match tag.local_name().as_ref() {
                    "implementation" => component.class = text(),
                    "requirement" => requirement = Requirement::default(),
                    "role" => requirement.role = text(),
                    "field-name" => requirement.field = text(),
                    "optional" => requirement.is_optional = text().as_java_str() == "true",
                    _ => {}
                }
            }
            Ok(Event::End(tag)) => match tag.local_name().as_ref() {
                "component" => components.push(take(&mut component)),
                "requirement" if !requirement.is_optional => {
                    component.requirements.push(take(&mut requirement))
                }
                _ => {}
            },
            Ok(Event::Eof) | Err(_) => return components,
            Ok(_) => {}
        }
    }
}
