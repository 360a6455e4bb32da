//! The toy's objects, and its copying collector.

use std::collections::{BTreeMap, HashMap};
use std::mem::take;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread::ThreadId;

use vm_classfile::descriptor::Primitive;
use vm_jni::{Env, Thrown};

/// An object's number, which no other ever had.
pub type Word = NonZeroUsize;

/// Values by the field's name and descriptor.
pub type Fields = BTreeMap<&'static str, u64>;

pub enum Body {
    Plain,
    Class(String),
    Member(usize),
    Latin1(Vec<u8>),
    Utf16(Vec<u16>),
    /// There is room for a `long` for each element.
    Primitives(Primitive, Vec<u64>),
    References(String, Vec<usize>),
}

pub struct Object {
    pub class: String,
    pub body: Body,
    pub pins: usize,
    pub locks: usize,
    fields: Fields,
}

pub struct Attached {
    pub env: &'static Env,
    pub exception: usize,
}

#[derive(Default)]
pub struct Heap {
    pub threads: HashMap<ThreadId, Attached>,
    pub can_pin: bool,
    /// What the VM was asked to do, for tests to read.
    pub log: Vec<String>,
    objects: BTreeMap<usize, Object>,
    classes: BTreeMap<String, usize>,
    statics: Fields,
    last_word: usize,
}

impl Heap {
    pub fn current(&mut self) -> &mut Attached {
        self.threads.get_mut(&std::thread::current().id()).unwrap()
    }

    pub fn object(&self, word: Word) -> &Object {
        self.objects.get(&word.get()).expect("a word is stale")
    }

    pub fn object_mut(&mut self, word: Word) -> &mut Object {
        self.objects.get_mut(&word.get()).expect("a word is stale")
    }

    pub fn fields(&mut self, object: Option<Word>) -> &mut Fields {
        match object {
            Some(word) => &mut self.object_mut(word).fields,
            None => &mut self.statics,
        }
    }

    pub fn name(&self, class: Word) -> String {
        let Body::Class(name) = &self.object(class).body else { panic!("no class") };
        name.clone()
    }

    pub fn member(&self, word: Word, class: &str) -> usize {
        match self.object(word) {
            Object { body: Body::Member(index), class: own, .. } if own == class => *index,
            _ => panic!("no {class}"),
        }
    }

    pub fn class(&mut self, name: &str) -> Word {
        self.collect();
        if !self.classes.contains_key(name) {
            let class = self.allocate("java/lang/Class", Body::Class(name.into()));
            self.classes.insert(name.into(), class.get());
        }
        Word::new(self.classes[name]).unwrap()
    }

    pub fn throw(&mut self, class: &str) -> Thrown {
        self.current().exception = self.allocate(class, Body::Plain).get();
        Thrown
    }

    pub fn allocate(&mut self, class: &str, body: Body) -> Word {
        self.collect();
        self.last_word += 1;
        let object = Object { class: class.into(), body, pins: 0, locks: 0, fields: Fields::new() };
        self.objects.insert(self.last_word, object);
        Word::new(self.last_word).unwrap()
    }

    pub fn collect(&mut self) {
        let mut copier = Copier { old: take(&mut self.objects), ..Copier::default() };
        copier.last_word = self.last_word;
        let vm = self.current().env.vm();
        for thread in self.threads.values_mut() {
            thread.env.locals().visit(|slot| copier.update(slot));
            thread.exception = copier.copy(thread.exception);
        }
        vm.globals().visit(|slot| copier.update(slot));
        self.classes.values_mut().for_each(|class| *class = copier.copy(*class));
        copier.scan(&mut self.statics);
        vm.weak_globals().sweep(|word| Word::new(*copier.moved.get(&word.get())?));
        (self.objects, self.last_word) = (copier.new, copier.last_word);
    }
}

#[derive(Default)]
struct Copier {
    old: BTreeMap<usize, Object>,
    new: BTreeMap<usize, Object>,
    moved: BTreeMap<usize, usize>,
    last_word: usize,
}

impl Copier {
    fn update(&mut self, slot: &AtomicUsize) {
        slot.store(self.copy(slot.load(Relaxed)), Relaxed);
    }

    fn scan(&mut self, fields: &mut Fields) {
        for (_, value) in fields.iter_mut().filter(|(field, _)| field.ends_with(';')) {
            *value = self.copy(*value as usize) as u64;
        }
    }

    fn copy(&mut self, old: usize) -> usize {
        if old == 0 || self.moved.contains_key(&old) {
            return self.moved.get(&old).copied().unwrap_or(0);
        }
        let mut object = self.old.remove(&old).expect("a root is stale");
        self.last_word += 1;
        let new = self.last_word;
        self.moved.insert(old, new);
        self.scan(&mut object.fields);
        match &mut object.body {
            Body::References(_, words) => words.iter_mut().for_each(|it| *it = self.copy(*it)),
            Body::Primitives(_, room) if object.pins == 0 => *room = room.clone(),
            _ => {}
        }
        self.new.insert(new, object);
        new
    }
}
