//! Takes the steps of a scenario, and compares their outcomes.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::thread;

use vm_classfile::JavaStr;
use vm_classfile::module::{Audience, Declaration, ModuleId};
use vm_loader::simple::SimpleVm;
use vm_loader::{Error, ErrorKind, HiddenOptions, LoaderOptions, Options};

use super::interpret::Hooks;
use super::loaders::Loaders;
use super::script::{Scenario, matches};
use super::{assemble, library};

struct Stage {
    vm: SimpleVm,
    loaders: Arc<Loaders>,
    modules: Mutex<HashMap<&'static str, ModuleId>>,
}

/// The steps whose outcome is not the expected one.
pub fn run(scenario: &Scenario, release: u16) -> Vec<String> {
    let hooks = Arc::new(Hooks::new());
    let (for_classes, for_constants) = (Arc::clone(&hooks), Arc::clone(&hooks));
    let vm = SimpleVm::builder(library::boot_class)
        .options(Options::new().release(release))
        .initializer(move |thread, class| for_classes.call(thread, class, "<clinit>"))
        .constants(move |thread, _, request| for_constants.make(thread, request))
        .build();
    vm.define_layer([(vm.boot(), &library::base_module())]).unwrap();
    let app = vm.add_source(vm.boot(), LoaderOptions::system(), library::hooks);
    let loaders = Loaders::new(assemble::all(&scenario.classes), hooks, app);
    let stage = Stage { vm, loaders, modules: Mutex::default() };

    let mut differences = Vec::new();
    for step in &scenario.steps {
        let (found, expected) = (stage.outcome(&step.words), step.expected(release));
        if !matches(expected, &found) {
            differences
                .push(format!("{}\n  java: {expected}\n  ours: {found}", step.words.join(" ")));
        }
        assert_eq!(stage.vm.under_way(), 0, "a placeholder stays");
    }
    differences
}

impl Stage {
    fn outcome(&self, words: &[&'static str]) -> String {
        let mut outcomes = match words.strip_prefix(&["race"]) {
            Some(racers) => thread::scope(|scope| {
                let start = |words| {
                    thread::Builder::new()
                        .name("racer".into())
                        .spawn_scoped(scope, move || self.attempt(words))
                };
                let racers = Vec::from_iter(racers.split(|&word| word == "|").map(start));
                racers.into_iter().map(|it| it.unwrap().join().unwrap()).collect()
            }),
            None => vec![self.attempt(words)],
        };
        outcomes.sort();
        let notes = std::mem::take(&mut *self.loaders.hooks.notes.lock().unwrap());
        let notes =
            if notes.is_empty() { String::new() } else { format!("[{}] ", notes.join(", ")) };
        notes + &outcomes.join(" || ")
    }

    fn attempt(&self, words: &[&'static str]) -> String {
        let text = self.take(words).unwrap_or_else(|error| {
            let cause = error.cause().map(|cause| format!(" <- {cause}")).unwrap_or_default();
            format!("{error}{cause}").lines().next().unwrap().trim_end().into()
        });
        // What follows the name of a hidden class differs from run to run.
        ["/0x", "+0x"].into_iter().fold(text, |text, mark| {
            let mut parts = text.split(mark);
            let start = parts.next().unwrap_or_default().to_owned();
            parts.fold(start, |text, part| text + mark + "1" + &part[16..])
        })
    }

    fn take(&self, words: &[&'static str]) -> Result<String, Error> {
        let Self { vm, loaders, .. } = self;
        let thread = &mut vm.attach();
        let mut for_name = |loader, name: &str| {
            let missing = || {
                Error::new(ErrorKind::ClassNotFound, "java/lang/ClassNotFoundException")
                    .with_message(name)
            };
            vm.find(thread, loaders.get(loader), name)?.ok_or_else(missing)
        };
        match *words {
            ["loader", name, ref rest @ ..] => {
                let parent = rest.iter().skip_while(|&&word| word != "parent").nth(1);
                loaders.add(
                    vm,
                    name,
                    parent.map_or(vm.boot(), |it| loaders.get(it)),
                    rest.contains(&"parallel"),
                );
            }
            ["when", loader, class, ref rule @ ..] => loaders.add_rule(loader, class, rule),
            ["load", loader, name] => {
                return for_name(loader, name).map(|it| format!("{it} of {}", it.loader()));
            }
            ["host", loader, name] => {
                let class = for_name(loader, name)?;
                return vm.nest_host(thread, class).map(|it| it.to_string());
            }
            [step @ ("link" | "init" | "run"), loader, name, ref method @ ..] => {
                let class = for_name(loader, name)?;
                if step == "link" { vm.link(thread, class) } else { vm.initialize(thread, class) }?;
                if step == "run" {
                    loaders.hooks.call(thread, class, method.first().unwrap_or(&"run"))?;
                }
            }
            [step @ ("define" | "define-unnamed"), loader, name] => {
                let expected = (step == "define").then_some(JavaStr::new(name.as_bytes()));
                vm.define(
                    thread,
                    loaders.get(loader),
                    expected,
                    loaders.files[&(loader, name)].clone(),
                )?;
            }
            ["hidden", loader, beside, name, ref options @ ..] => {
                let (beside, bytes) =
                    (for_name(loader, beside)?, loaders.files[&(loader, name)].clone());
                let class = vm.define_hidden(
                    thread,
                    beside,
                    None,
                    bytes,
                    HiddenOptions::new().nestmate(options == ["nestmate"]),
                )?;
                vm.initialize(thread, class)?;
                loaders.hooks.call(thread, class, "run")?;
                return Ok(format!("{class} in the nest of {}", vm.nest_host(thread, class)?));
            }
            _ => self.change_modules(words)?,
        }
        Ok("ok".into())
    }

    fn change_modules(&self, words: &[&'static str]) -> Result<(), Error> {
        let mut modules = self.modules.lock().unwrap();
        let audience = |name: &str| match name {
            "everyone" => Audience::Everyone,
            "all-unnamed" => Audience::AllUnnamed,
            _ => Audience::Module(
                modules
                    .get(name)
                    .copied()
                    .unwrap_or_else(|| self.loaders.get(name).unnamed_module()),
            ),
        };
        match *words {
            ["module", loader, name, packages, ref rest @ ..] => {
                let mut module = Declaration::new(name);
                module.packages.extend(packages.split(',').map(Into::into));
                match rest {
                    ["open"] => module.kind = vm_classfile::module::Kind::Open,
                    _ => module.version = rest.first().map(|&version| version.into()),
                }
                modules.insert(name, self.vm.define_module(self.loaders.get(loader), &module)?);
            }
            ["reads", reader, read] => self.vm.add_read(modules[reader], audience(read)),
            ["exports", owner, package, to] => {
                self.vm.add_export(modules[owner], package, audience(to))?
            }
            _ => panic!("no step {words:?}"),
        }
        Ok(())
    }
}
