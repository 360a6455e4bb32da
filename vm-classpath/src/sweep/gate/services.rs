//! The providers that service files and modules name, and what `ServiceLoader` demands of them.

use std::collections::BTreeMap;

use vm_classfile::link::{self, Member, Members};
use vm_classfile::module::Kind;
use vm_classfile::{Hierarchy, JavaStr, JavaString};

use crate::Result;
use crate::jar::names_below;
use crate::sweep::world::{Loader, World};
use crate::sweep::{ClassId, Classes, Problem, ProblemKind, module_path};

const FOLDER: &str = "META-INF/services/";
/// Libraries that read their service files themselves, by other rules. Shaded copies do too.
const READ_BY_HAND: [&str; 2] = [".xml.bind.JAXBContext", "com.sun.jersey."];

/// One line of a service file, or one class of a `provides`.
pub(super) struct Provider {
    /// The service file, or `module-info`.
    pub file: String,
    pub position: usize,
    class: JavaString,
    is_in_module: bool,
    /// A service file has it with slashes for dots.
    is_misspelt: bool,
}

/// By the internal name of the service.
pub(super) type Providers = BTreeMap<JavaString, Vec<Provider>>;

/// `java` heeds `provides` only on the module path. `as_modules` heeds it in every entry.
pub(super) fn find(
    world: &World<'_>,
    positions: impl Iterator<Item = usize>,
    as_modules: bool,
) -> Result<Providers> {
    let mut all = Providers::new();
    for position in positions.filter(|&it| world.modules.is_visible(it)) {
        let (entry, kind) = (world.sources()[position].entry, world.modules.kind_at(position));
        if kind.is_some() || as_modules {
            for service in
                module_path::explicit(entry).ok().flatten().into_iter().flat_map(|it| it.provides)
            {
                let provider = |class| Provider {
                    file: "module-info".into(),
                    position,
                    class,
                    is_in_module: true,
                    is_misspelt: false,
                };
                all.entry(service.service)
                    .or_default()
                    .extend(service.with.into_iter().map(provider));
            }
        }
        if kind.is_some_and(|kind| kind != Kind::Automatic) {
            continue;
        }
        let is_standard = |name: &String| !READ_BY_HAND.iter().any(|it| name.contains(it));
        for service in names_below(entry, FOLDER)?.into_iter().filter(is_standard) {
            let file = format!("{FOLDER}{service}");
            let text = entry.read(file.as_bytes())?.unwrap_or_default();
            let text = String::from_utf8_lossy(&text);
            let names =
                text.split(['\n', '\r']).filter_map(|line| line.split('#').next()).map(str::trim);
            let provider = |name: &str| Provider {
                file: file.clone(),
                position,
                class: name.replace('.', "/").into(),
                is_in_module: false,
                is_misspelt: name.contains('/'),
            };
            let providers = all.entry(service.replace('.', "/").into()).or_default();
            providers.extend(names.filter(|name| !name.is_empty()).map(provider));
        }
    }
    Ok(all)
}

/// The class that the application's loader has under a name.
pub(super) fn load(classes: &mut Classes<'_>, name: JavaStr<'_>) -> Result<ClassId, Problem> {
    let class =
        classes.world.find(Loader::Application, name)?.ok_or_else(|| Problem::missing(name))?;
    match classes.define(class).first() {
        None => Ok(class),
        Some(blamed) => Err(blamed.problem.met_in(classes.world.name(blamed.culprit))),
    }
}

impl Provider {
    /// The constructor, or the static `provider` method, that `ServiceLoader` would call.
    pub(super) fn link(
        &self,
        classes: &mut Classes<'_>,
        service: ClassId,
    ) -> Result<Member<ClassId>, Problem> {
        let (name, service_name) = (self.class.as_java_str(), classes.world.name(service));
        let unfit = |why: &str| {
            let message = format_args!("the provider {name} of {service_name} {why}");
            Problem::new(ProblemKind::ServiceConfiguration, message).about(name).with_remedy(
                "correct or remove the entry; a merged or relocated jar often keeps an old one",
            )
        };
        if self.is_misspelt {
            return Err(unfit("must be written with dots"));
        }
        let class = match load(classes, name) {
            Err(problem) if problem.missing_class() == Some(&name.to_string()) => {
                return Err(unfit("is not on the class path"));
            }
            loaded => loaded?,
        };
        let public = |name: &str, is_static: bool| {
            (0..)
                .map_while(|position| Some((position, classes.method(&class, position)?)))
                .find_map(|(position, it)| {
                    let fits = it.name == name
                        && it.descriptor.as_bytes().starts_with(b"()")
                        && it.flags.is_public()
                        && it.flags.is_static() == is_static;
                    fits.then(|| Member::new(class, position, it.flags))
                })
        };
        let flags = classes.flags(&class);
        match public("provider", true).filter(|_| self.is_in_module) {
            _ if !flags.is_public() => Err(unfit("is not public")),
            Some(factory) => Ok(factory),
            None if !link::is_subtype(classes, &class, &service) => {
                Err(unfit("is no subtype of it"))
            }
            None if flags.is_abstract() => Err(unfit("is abstract")),
            None => public("<init>", false)
                .ok_or_else(|| unfit("has no public constructor without parameters")),
        }
    }
}
