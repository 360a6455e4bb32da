//! Seeded hierarchies in which each type may declare one method and one field, in any manner.

use std::collections::BTreeMap;

use anyhow::Result;
use fastrand::Rng;
use vm_classfile::AccessFlags as Flags;
use vm_classfile::build::{Attr, ClassBuilder, CodeBuilder, Const};
use vm_classfile::instruction::Opcode::{self, *};
use vm_classfile::pool::HandleKind;

pub const RETURNS_NAME: &str = "()Ljava/lang/Object;";
pub const STRING: &str = "Ljava/lang/String;";
const TAKES_RECEIVER: &str = "(Ljava/lang/Object;)Ljava/lang/Object;";
const SITES: usize = 14;

pub struct Hierarchy {
    /// Each comes after its supertypes.
    pub types: Vec<Type>,
    /// The name of the method: one of our own, or one that `Object` has too.
    pub method: &'static str,
    pub sites: Vec<Site>,
}

pub struct Type {
    pub name: String,
    pub flags: Flags,
    superclass: Option<usize>,
    interfaces: Vec<usize>,
    method: Option<Flags>,
    field: Option<Flags>,
    is_in_nest: bool,
}

/// One instruction that uses the method or the field. It has a method of its own.
#[derive(Debug)]
pub struct Site {
    pub caller: usize,
    pub opcode: Opcode,
    pub named: usize,
    pub as_interface: bool,
    /// Whether it goes through a method handle that does the same. With no receiver it only loads it.
    pub as_handle: bool,
}

impl Site {
    pub fn handle_kind(&self) -> HandleKind {
        match self.opcode {
            Getstatic => HandleKind::GetStatic,
            Invokestatic => HandleKind::InvokeStatic,
            Invokespecial => HandleKind::InvokeSpecial,
            Invokeinterface => HandleKind::InvokeInterface,
            _ => HandleKind::InvokeVirtual,
        }
    }
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

fn sometimes(rng: &mut Rng, one_in: u8, flags: Flags) -> Flags {
    if rng.u8(..one_in) == 0 { flags } else { Flags::NONE }
}

fn is_hidden(method: Flags) -> bool {
    method.is_private() || method.is_static()
}

fn access(rng: &mut Rng) -> Flags {
    let (public, package) = (Flags::PUBLIC, Flags::NONE);
    pick(rng, &[public, public, public, Flags::PROTECTED, package, package, Flags::PRIVATE])
}

fn method_flags(rng: &mut Rng, in_interface: bool) -> Flags {
    let access = match rng.u8(..8) {
        0 if in_interface => Flags::PRIVATE,
        _ if in_interface => Flags::PUBLIC,
        _ => access(rng),
    };
    match rng.u8(..16) {
        0..2 => access | Flags::STATIC,
        2..5 if !access.is_private() => access | Flags::ABSTRACT,
        5..7 if in_interface && !access.is_private() => access | Flags::ABSTRACT,
        5 if !in_interface => access | Flags::FINAL,
        _ => access,
    }
}

impl Hierarchy {
    /// It may break a rule of loading, such as by overriding a final method.
    pub fn generate(rng: &mut Rng, prefix: &str) -> Self {
        let method = if rng.u8(..8) == 0 { "clone" } else { "m" };
        let mut all = Self { types: Vec::new(), method, sites: Vec::new() };
        let interfaces = rng.usize(0..5);
        for number in 0..interfaces + rng.usize(2..6) {
            let is_interface = number < interfaces;
            let (letter, kind, field) = if is_interface {
                ('I', Flags::INTERFACE | Flags::ABSTRACT, Flags::PUBLIC | Flags::FINAL)
            } else {
                (
                    'C',
                    Flags::SUPER | sometimes(rng, 8, Flags::ABSTRACT),
                    access(rng) | sometimes(rng, 3, Flags::FINAL),
                )
            };
            let package = pick(rng, &["p", "p", "q", "q", "r"]);
            let superclass = (number > interfaces).then(|| match rng.u8(..4) {
                0 => rng.usize(interfaces..number),
                _ => number - 1,
            });
            all.types.push(Type {
                name: format!("{prefix}/{package}/{letter}{number}"),
                flags: (kind | Flags::PUBLIC) - sometimes(rng, 12, Flags::PUBLIC),
                superclass,
                interfaces: (0..number.min(interfaces)).filter(|_| rng.u8(..3) == 0).collect(),
                method: (rng.u8(..4) < 2 + u8::from(is_interface))
                    .then(|| method_flags(rng, is_interface)),
                field: (rng.u8(..3) == 0).then_some(field | Flags::STATIC),
                is_in_nest: rng.u8(..3) == 0,
            });
        }
        all.sites = (0..SITES).map(|_| all.site(rng)).collect();
        all
    }

    fn site(&self, rng: &mut Rng) -> Site {
        let (caller, mut named) = (rng.usize(..self.types.len()), rng.usize(..self.types.len()));
        let kind = rng.u8(..10);
        // The verifier lets `invokespecial` name only a supertype.
        while kind < 2 && !self.is_subtype(caller, named) {
            named = rng.usize(..self.types.len());
        }
        let as_interface = self.types[named].flags.is_interface() != (rng.u8(..30) == 0);
        let opcode = match kind {
            0..2 => Invokespecial,
            2 => Invokestatic,
            3 => pick(rng, &[Getstatic, Getstatic, Putstatic, Getfield]),
            _ if as_interface => Invokeinterface,
            _ => Invokevirtual,
        };
        Site {
            caller,
            opcode,
            named,
            as_interface,
            as_handle: rng.u8(..8) == 0 && !matches!(opcode, Putstatic | Getfield),
        }
    }

    pub fn is_subtype(&self, class: usize, of: usize) -> bool {
        let Type { superclass, interfaces, .. } = &self.types[class];
        class == of || superclass.iter().chain(interfaces).any(|&it| self.is_subtype(it, of))
    }

    /// Whether a private or static method meets, in this type's superclasses, one for which
    /// HotSpot finds no default. It then adds a method that only throws, and confuses the two.
    pub fn mixes_with_error_stub(&self, class: usize) -> bool {
        let lineage = || std::iter::successors(Some(class), |&it| self.types[it].superclass);
        lineage().any(|it| self.types[it].method.is_some_and(is_hidden))
            && lineage().any(|it| self.has_no_single_default(it))
    }

    fn has_no_single_default(&self, class: usize) -> bool {
        let offers = |&it: &usize| {
            let Type { flags, method, .. } = self.types[it];
            flags.is_interface()
                && method.is_some_and(|it| !is_hidden(it))
                && self.is_subtype(class, it)
        };
        let offered: Vec<_> = (0..self.types.len()).filter(offers).collect();
        let is_chosen = |&&it: &&usize| {
            self.types[it].method.is_some_and(|flags| !flags.is_abstract())
                && !offered.iter().any(|&other| other != it && self.is_subtype(other, it))
        };
        !offered.is_empty() && offered.iter().filter(is_chosen).count() != 1
    }

    /// The class files, by name.
    pub fn build(&self) -> Result<BTreeMap<String, Vec<u8>>> {
        let build =
            |number: usize| Ok((self.types[number].name.clone(), self.class(number).build()?));
        (0..self.types.len()).map(build).collect()
    }

    fn class(&self, number: usize) -> ClassBuilder {
        let this = &self.types[number];
        let mut class = ClassBuilder::new(&this.name);
        class.flags(this.flags);
        if let Some(superclass) = this.superclass {
            class.superclass(&self.types[superclass].name);
        }
        for &interface in &this.interfaces {
            class.interface(&self.types[interface].name);
        }
        // The nest may span packages, and then does not hold.
        let mut nest = self.types.iter().filter(|it| it.is_in_nest).map(|it| &it.name);
        match nest.next().filter(|_| this.is_in_nest) {
            Some(host) if *host == this.name => {
                class.attribute(Attr::new("NestMembers").classes(nest))
            }
            Some(host) => class.attribute(Attr::new("NestHost").class(host)),
            None => &mut class,
        };
        if let Some(flags) = this.field {
            let value = Attr::new("ConstantValue").value(&this.name);
            class.field_with(flags, "f", STRING, |field| _ = field.attribute(value));
        }
        match this.method {
            Some(flags) if flags.is_abstract() => {
                class.declare_method(flags, self.method, RETURNS_NAME)
            }
            Some(flags) => class.method(flags, self.method, RETURNS_NAME, |code| {
                code.ldc(&this.name).op(Areturn);
            }),
            None => &mut class,
        };
        class.method(Flags::STATIC, "<clinit>", "()V", |code| {
            code.ldc(&this.name).invoke(
                Invokestatic,
                "Calls",
                "initialised",
                format!("({STRING})V"),
            );
            code.op(Return);
        });
        for (index, site) in self.sites.iter().enumerate().filter(|it| it.1.caller == number) {
            class.method(
                Flags::PUBLIC | Flags::STATIC,
                format!("site{index}"),
                TAKES_RECEIVER,
                |code| {
                    self.emit(site, code);
                },
            );
        }
        class
    }

    fn emit(&self, site: &Site, code: &mut CodeBuilder<'_>) {
        let named = &self.types[site.named].name;
        let member = match site.opcode {
            Getstatic | Putstatic | Getfield => Const::field(named, "f", STRING),
            _ if site.as_interface => Const::interface_method(named, self.method, RETURNS_NAME),
            _ => Const::method(named, self.method, RETURNS_NAME),
        };
        if site.as_handle {
            let call = code.label();
            code.ldc(Const::method_handle(site.handle_kind(), member))
                .op(Aload0)
                .jump(Ifnonnull, call);
            code.ldc("handle").op(Areturn).place(call);
            let descriptor = match site.opcode {
                Getstatic | Invokestatic => RETURNS_NAME,
                _ => {
                    code.op(Aload0);
                    TAKES_RECEIVER
                }
            };
            code.invoke(Invokevirtual, "java/lang/invoke/MethodHandle", "invoke", descriptor);
        } else if site.opcode == Putstatic {
            code.op_with(Getstatic, member.clone()).op(Dup).op_with(Putstatic, member);
        } else if matches!(site.opcode, Getstatic | Invokestatic) {
            code.op_with(site.opcode, member);
        } else {
            code.op(Aload0).op_with(site.opcode, member);
        }
        code.op(Areturn);
    }

    /// All that matters about it, on one line.
    pub fn describe(&self) -> String {
        let describe = |it: &Type| {
            let supertypes: Vec<_> = it.superclass.iter().chain(&it.interfaces).collect();
            let name = it.name.split_once('/').map_or("", |it| it.1);
            let method = it.method.map(|flags| format!(" {}={:x}", self.method, flags.0));
            format!("{name}{supertypes:?}{}", method.unwrap_or_default())
        };
        self.types.iter().map(describe).collect::<Vec<_>>().join("; ")
    }
}
