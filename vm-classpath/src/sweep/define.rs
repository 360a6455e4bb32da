//! Defining a class (JVMS 5.3.5): its interfaces, its superclass, then the checks against them.
//!
//! No worker waits for another here, so a circle of classes cannot make them deadlock. Two may
//! define the same class at once, and come to the same result.

use hashbrown::HashSet;
use vm_classfile::format::Diagnosis;
use vm_classfile::{ClassFile, ErrorKind, JavaString, Method, OwnedClass, check_supertypes};

use super::classes::read_with;
use super::trouble::Trouble;
use super::world::{Shape, World};
use super::{ClassId, Classes, Event, Problem};

/// Why a class cannot be read, or is malformed.
pub(super) struct Refusal {
    problem: Problem,
    /// HotSpot loads these before it meets the problem.
    interfaces: Vec<JavaString>,
}

impl From<Problem> for Refusal {
    fn from(problem: Problem) -> Self {
        Self { problem, interfaces: Vec::new() }
    }
}

impl From<Diagnosis> for Refusal {
    fn from(diagnosis: Diagnosis) -> Self {
        let interfaces = diagnosis.interfaces().map(JavaString::from).collect();
        Self { problem: diagnosis.into_error().into(), interfaces }
    }
}

/// A class that waits for its supertypes.
struct Pending {
    class: ClassId,
    /// The interfaces, then the superclass or the reason why the class is refused.
    supertypes: Vec<Result<ClassId, Problem>>,
    interface_count: usize,
    /// How many of the supertypes are dealt with.
    done: usize,
    trouble: Trouble,
}

/// A refused class has no file.
type Waiting = (Pending, Option<OwnedClass>);

impl Pending {
    fn new(
        class: ClassId,
        supertypes: Vec<Result<ClassId, Problem>>,
        interface_count: usize,
    ) -> Self {
        Self { class, supertypes, interface_count, done: 0, trouble: Trouble::default() }
    }

    /// Takes in the supertypes that are defined, and gives the first that is not.
    fn next_undefined(&mut self, world: &World<'_>) -> Option<ClassId> {
        while let Some(supertype) = self.supertypes.get(self.done)
            && !self.trouble.is_broken()
        {
            match *supertype {
                Ok(supertype) => match world.slot(supertype).defined.get() {
                    Some(trouble) => self.take_in(supertype, trouble, world),
                    None => return Some(supertype),
                },
                Err(ref problem) => self.trouble.add(self.class, problem.clone()),
            }
            self.done += 1;
        }
        None
    }

    fn take_in(&mut self, supertype: ClassId, trouble: &Trouble, world: &World<'_>) {
        self.trouble.absorb(trouble);
        // HotSpot notices this before it loads the next supertype, which may be missing.
        if self.done < self.interface_count
            && !self.trouble.is_broken()
            && !world.shape(supertype).flags.is_interface()
        {
            let message = format_args!("it implements the class {}", world.name(supertype));
            self.trouble.add(self.class, Problem::new(ErrorKind::IncompatibleClassChange, message));
        }
    }

    fn shape(&self, file: &ClassFile<'_>, world: &World<'_>) -> Shape {
        let (interfaces, superclass) = self.supertypes.split_at(self.interface_count);
        let superclass = superclass.iter().flatten().next().copied();
        let is_final = |it: Method<'_>| it.raw_flags().is_final() && !it.raw_flags().is_private();
        let permitted = file.permitted_subclasses();
        Shape {
            flags: file.flags(),
            module: world.module(self.class),
            has_final_methods: file.methods().any(is_final),
            superclass,
            superclass_with_final_methods: superclass.and_then(|superclass| {
                let above = world.slot(superclass).shape.get()?;
                above
                    .has_final_methods
                    .then_some(superclass)
                    .or(above.superclass_with_final_methods)
            }),
            interfaces: interfaces.iter().flatten().copied().collect(),
            permitted: permitted.map(|names| Box::new(names.map(JavaString::from).collect())),
        }
    }
}

impl<'a> Classes<'a> {
    /// Defines a class for another's sake, unless that is done.
    #[inline]
    pub(super) fn define(&mut self, class: ClassId) -> &'a Trouble {
        match self.world.slot(class).defined.get() {
            Some(known) => known,
            None => {
                let (pending, file) = self.read_early(class);
                self.complete(pending, file.as_deref())
            }
        }
    }

    /// Defines a class whose file has passed the format check.
    pub(super) fn define_file(&mut self, class: ClassId, file: &ClassFile<'_>) -> &'a Trouble {
        let pending = self.find_supertypes(class, file);
        self.complete(pending, Some(file))
    }

    /// Records that a class cannot be read, or is malformed.
    pub(super) fn refuse(&mut self, class: ClassId, refusal: Refusal) -> &'a Trouble {
        let pending = self.find_interfaces(class, refusal);
        self.complete(pending, None)
    }

    fn complete(&mut self, mut root: Pending, file: Option<&ClassFile<'_>>) -> &'a Trouble {
        self.define_supertypes(&mut root);
        self.finish(root, file)
    }

    fn read_early(&mut self, class: ClassId) -> Waiting {
        let world = self.world;
        match self.read_and_check(
            class,
            |buffer| read_with(world, class, buffer),
            OwnedClass::parse,
            |it| it,
        ) {
            Ok(file) => {
                *world.slot(class).early_file() = Some(file.clone());
                (self.find_supertypes(class, &file), Some(file))
            }
            Err(refusal) => (self.find_interfaces(class, refusal), None),
        }
    }

    fn find_interfaces(
        &mut self,
        class: ClassId,
        Refusal { problem, interfaces }: Refusal,
    ) -> Pending {
        let found = interfaces.iter().map(|name| self.find(class, name.as_java_str()));
        Pending::new(class, found.chain([Err(problem)]).collect(), interfaces.len())
    }

    fn find_supertypes(&mut self, class: ClassId, file: &ClassFile<'_>) -> Pending {
        let names = file.interface_names().chain(file.superclass_name());
        let supertypes = names.map(|name| self.find(class, name)).collect();
        Pending::new(class, supertypes, file.interfaces().len())
    }

    /// Depth first, on a stack of our own, as a hierarchy may be deep.
    fn define_supertypes(&mut self, root: &mut Pending) {
        let mut waiting: Vec<Waiting> = Vec::new();
        let mut started = HashSet::new();
        loop {
            let Some(supertype) = innermost(root, &mut waiting).next_undefined(self.world) else {
                let Some((ready, file)) = waiting.pop() else { return };
                self.finish(ready, file.as_deref());
                continue;
            };
            if supertype == root.class || !started.insert(supertype) {
                let chain = [&*root].into_iter().chain(waiting.iter().map(|it| &it.0));
                let trouble = self.circularity(chain.skip_while(|it| it.class != supertype));
                innermost(root, &mut waiting).trouble.absorb(&trouble);
            } else {
                waiting.push(self.read_early(supertype));
            }
        }
    }

    /// Blames the first name in the circle, wherever a worker has entered it.
    fn circularity<'c>(&self, circle: impl Iterator<Item = &'c Pending> + Clone) -> Trouble {
        let mut trouble = Trouble::default();
        circle.clone().for_each(|member| trouble.absorb(&member.trouble));
        if let Some(first) = circle.map(|it| it.class).min_by_key(|&it| self.world.name(it)) {
            let message = format_args!("{} is its own supertype", self.world.name(first));
            trouble.add(first, Problem::new(ErrorKind::ClassCircularity, message));
        }
        trouble
    }

    fn finish(&mut self, pending: Pending, file: Option<&ClassFile<'_>>) -> &'a Trouble {
        let (class, slot) = (pending.class, self.world.slot(pending.class));
        let Some(file) = file else { return slot.defined.get_or_init(|| pending.trouble) };
        slot.shape.get_or_init(|| pending.shape(file, self.world));
        let mut trouble = pending.trouble;
        if trouble.first().is_none()
            && let Err(error) = check_supertypes(file, &class, self, self.options(class))
        {
            trouble.add(class, error.into());
        }
        let from_jdk = self.is_from_jdk(class);
        slot.defined.get_or_init(|| {
            if trouble.first().is_none() {
                self.scratch.listeners.tell(Event::Loaded { file, from_jdk });
            }
            trouble
        })
    }
}

fn innermost<'a>(root: &'a mut Pending, waiting: &'a mut [Waiting]) -> &'a mut Pending {
    waiting.last_mut().map_or(root, |(pending, _)| pending)
}
