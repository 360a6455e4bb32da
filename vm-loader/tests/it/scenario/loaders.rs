//! The loaders of a scenario. They do what those in `xtask/java/loader` do, lock for lock.

use std::collections::HashMap;
use std::sync::{Arc, Condvar, Mutex};
use std::thread::{self, ThreadId};

use vm_classfile::JavaStr;
use vm_loader::simple::{Behaviour, SimpleVm, Thread};
use vm_loader::{Error, ErrorKind, LoaderOptions};

use super::assemble::Files;
use super::interpret::Hooks;
use super::script::Words;
use crate::support::{Class, Loader};

pub struct Loaders {
    pub files: Files,
    pub hooks: Arc<Hooks>,
    pub app: Loader,
    named: Mutex<HashMap<&'static str, (Loader, bool)>>,
    /// What a loader does about a name in place of its usual search.
    rules: Mutex<HashMap<(&'static str, String), Words>>,
    locks: Mutex<HashMap<(&'static str, String), ThreadId>>,
    released: Condvar,
}

type Found = Result<Option<Class>, Error>;

impl Loaders {
    pub fn new(files: Files, hooks: Arc<Hooks>, app: Loader) -> Arc<Self> {
        let (named, rules, locks, released) = Default::default();
        Arc::new(Self { files, hooks, app, named, rules, locks, released })
    }

    pub fn get(&self, name: &str) -> Loader {
        self.named.lock().unwrap()[name].0
    }

    pub fn add(
        self: &Arc<Self>,
        vm: &SimpleVm,
        name: &'static str,
        parent: Loader,
        parallel: bool,
    ) {
        let all = Arc::clone(self);
        let behaviour = Behaviour::new(move |thread, _, class| {
            all.load_class(thread, name, &class.to_string())
        });
        let options = LoaderOptions::new(format!("'{name}' @1")).parallel_capable(parallel);
        let loader = vm.add_loader(parent, options, behaviour);
        loader.set_unnamed_module_hash(1);
        self.named.lock().unwrap().insert(name, (loader, parallel));
    }

    pub fn add_rule(&self, loader: &'static str, class: &str, rule: &[&'static str]) {
        self.rules.lock().unwrap().insert((loader, class.into()), rule.into());
    }

    /// `ClassLoader.loadClass`, under the lock that `getClassLoadingLock` gives.
    fn load_class(&self, thread: &mut Thread, loader: &'static str, name: &str) -> Found {
        let parallel = self.named.lock().unwrap()[loader].1;
        let (key, us) =
            ((loader, if parallel { name.into() } else { String::new() }), thread::current().id());
        let is_taken =
            |locks: &mut HashMap<_, _>| locks.get(&key).is_some_and(|&owner| owner != us);
        let mut locks = self.released.wait_while(self.locks.lock().unwrap(), is_taken).unwrap();
        let is_outermost = locks.insert(key.clone(), us).is_none();
        drop(locks);
        let found = self.search(thread, loader, name);
        if is_outermost {
            self.locks.lock().unwrap().remove(&key);
            self.released.notify_all();
        }
        found
    }

    fn search(&self, thread: &mut Thread, own: &'static str, name: &str) -> Found {
        let (vm, loader) = (thread.vm().clone(), self.get(own));
        if let Some(known) = vm.find_loaded(thread, loader, name) {
            return Ok(Some(known));
        }
        match *self.take_rule(own, name) {
            ["from", other] => return self.load_class(thread, other, name),
            ["gives", "null"] => return Ok(None),
            ["gives", other] => return self.load_class(thread, own, other),
            ["throws", class] => {
                let kind = vm.load(thread, vm.boot(), class)?.error_kind();
                return Err(Error::new(kind, class).with_message("from the loader"));
            }
            ["reenters"] => return vm.find(thread, loader, name),
            ["meets"] => _ = self.hooks.meeting.wait(),
            _ => {}
        }
        if let Some(bytes) =
            self.files.iter().find_map(|(&key, bytes)| (key == (own, name)).then_some(bytes))
        {
            return vm
                .define(thread, loader, Some(JavaStr::new(name.as_bytes())), bytes.clone())
                .map(Some);
        }
        let parent = self
            .named
            .lock()
            .unwrap()
            .iter()
            .find(|(_, it)| Some(it.0) == loader.parent())
            .map(|it| *it.0);
        match parent {
            Some(parent) => self.load_class(thread, parent, name),
            None => vm.find(thread, self.app, name)?.map(Some).ok_or_else(|| {
                Error::new(ErrorKind::ClassNotFound, "java/lang/ClassNotFoundException")
                    .with_message(name.replace('/', "."))
            }),
        }
    }

    /// All but delegation holds once.
    fn take_rule(&self, loader: &'static str, name: &str) -> Words {
        let (mut rules, key) = (self.rules.lock().unwrap(), (loader, name.into()));
        let lasting = rules.get(&key).filter(|rule| rule[0] == "from").cloned();
        lasting.or_else(|| rules.remove(&key)).unwrap_or_default()
    }
}
