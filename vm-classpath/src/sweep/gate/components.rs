//! The indexes from which the containers Sisu and Plexus make their components, by reflection.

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

    /// The internal names of the components that an entry lists.
    pub(super) fn components(self, entry: &dyn Entry) -> Result<Vec<JavaString>> {
        let bytes = entry.read(self.path().as_bytes())?.unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        let internal = |name: &str| JavaString::from(name.trim().replace('.', "/"));
        Ok(match self {
            Self::Sisu => {
                text.lines().filter_map(|it| it.split('#').next()).map(internal).collect()
            }
            Self::Plexus => implementations(&text).iter().map(|it| internal(it)).collect(),
        })
    }
}

/// Those before the first fault, if the file has one.
fn implementations(xml: &str) -> Vec<String> {
    let (mut reader, mut names) = (Reader::from_str(xml), Vec::new());
    loop {
        match reader.read_event() {
            Ok(Event::Start(tag)) if tag.local_name().as_ref() == "implementation" => {
                names.extend(reader.read_text(tag.name()).map(|it| String::from(&*it)));
            }
            Ok(Event::Eof) | Err(_) => return names,
            Ok(_) => {}
        }
    }
}
