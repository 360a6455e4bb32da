//! The toy's class library. Any name is a class, and any object has any field.

use vm_classfile::{AccessFlags, Declaration, JavaStr};
use vm_jni::{Ref, Thrown};

use super::get;
use super::heap::{Body, Heap, Word};

const MESSAGE: &str = "message Ljava/lang/String;";

#[rustfmt::skip]
pub const FIELDS: &[&str] = &[
    "address J", "capacity I", MESSAGE,
    "value Z", "value B", "value C", "value S", "value I", "value J", "value F", "value D",
    "value Ljava/lang/Object;",
    "static all Z", "static all B", "static all C", "static all S", "static all I", "static all J",
    "static all F", "static all D", "static all Ljava/lang/Object;",
];

/// A class and its supertypes.
pub fn ancestry(class: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(class), |&class| match class {
        "java/lang/Object" => None,
        "Derived" => Some("Base"),
        "java/nio/DirectByteBuffer" => Some("sun/nio/ch/DirectBuffer"),
        _ if class.ends_with("Exception") || class.ends_with("Error") => Some("Throwable"),
        _ => Some("java/lang/Object"),
    })
}

pub fn find_method(class: &str, name: JavaStr, descriptor: JavaStr) -> Option<usize> {
    ancestry(class).find_map(|class| {
        let wanted = format!("{class}.{name}{descriptor}");
        METHODS.iter().position(|method| method.signature == wanted)
    })
}

type Code = fn(&mut Heap, Option<Word>, &[u64]) -> Result<u64, Thrown>;

pub struct Method {
    flags: AccessFlags,
    signature: &'static str,
    pub code: Code,
}

impl Method {
    pub fn declaration(&self) -> Declaration<'static> {
        let (_, rest) = self.signature.split_once('.').unwrap();
        let (name, descriptor) = rest.split_at(rest.find('(').unwrap());
        let [name, descriptor] = [name, descriptor].map(|it| JavaStr::new(it.as_bytes()));
        Declaration::new(name, descriptor, self.flags)
    }
}

const fn method(signature: &'static str, code: Code) -> Method {
    Method { flags: AccessFlags::PUBLIC, signature, code }
}

const fn function(signature: &'static str, code: Code) -> Method {
    Method { flags: AccessFlags::STATIC, signature, code }
}

fn word(argument: u64) -> u64 {
    Ref::from_bits(argument).map_or(0, |reference| get(reference).get() as u64)
}

/// Logs the arguments, and gives back the first.
const ECHO: Code = |heap, _, arguments| {
    heap.log.push(format!("{arguments:x?}"));
    Ok(arguments[0])
};

pub const METHODS: &[Method] = &[
    method("java/lang/Object.hashCode()I", |_, _, _| Ok(0)),
    method("java/lang/Class.getName()Ljava/lang/String;", |heap, this, _| {
        let name = heap.name(this.unwrap()).replace('/', ".");
        Ok(heap.allocate("java/lang/String", Body::Latin1(name.into())).get() as u64)
    }),
    method("java/lang/Class.getModule()Ljava/lang/Module;", |heap, _, _| {
        Ok(heap.allocate("java/lang/Module", Body::Plain).get() as u64)
    }),
    function("java/lang/Boolean.hashCode(Z)I", |_, _, it| Ok([1237, 1231][it[0] as usize])),
    function("java/lang/Float.floatToRawIntBits(F)I", |_, _, it| Ok(it[0])),
    method("java/nio/DirectByteBuffer.<init>(JJ)V", |heap, this, it| {
        heap.fields(this).extend([("address J", it[0]), ("capacity I", it[1])]);
        Ok(0)
    }),
    method("Throwable.<init>()V", |_, _, _| Ok(0)),
    method("Throwable.<init>(Ljava/lang/String;)V", |heap, this, it| {
        heap.fields(this).insert(MESSAGE, word(it[0]));
        Ok(0)
    }),
    method("Throwable.getMessage()Ljava/lang/String;", |heap, this, _| {
        Ok(heap.fields(this).get(MESSAGE).copied().unwrap_or(0))
    }),
    method("Throwable.printStackTrace()V", |heap, this, _| {
        let class = heap.object(this.unwrap()).class.clone();
        heap.log.push(class);
        Err(heap.throw("java/lang/StackOverflowError"))
    }),
    method("Base.<init>(ID)V", ECHO),
    method("Base.who()I", |_, _, _| Ok(1)),
    method("Derived.who()I", |_, _, _| Ok(2)),
    method("Base.echo(J)J", ECHO),
    method("Derived.echo(J)J", |heap, this, it| ECHO(heap, this, &[!it[0]])),
    function("Base.twin(J)J", |heap, this, it| ECHO(heap, this, &[it[0].swap_bytes()])),
    method("Base.many(ZBCSIJFDFDFDFDFDIJ)V", ECHO),
    function("Base.all(ZBCSIJFDFDFDFDFDIJ)V", ECHO),
    function("Base.same(Ljava/lang/Object;)Ljava/lang/Object;", |_, _, it| Ok(word(it[0]))),
    function("Base.fail()I", |heap, _, _| Err(heap.throw("java/lang/ArithmeticException"))),
    function("Base.panic()V", |_, _, _| panic!("a bug")),
    Method { flags: AccessFlags::NATIVE, signature: "Broken.run()V", code: ECHO },
];
