//! Builds the classes of a scenario.

use std::collections::HashMap;

use vm_classfile::build::{Attr, ClassBuilder, CodeBuilder, Const};
use vm_classfile::instruction::Opcode::{self, *};
use vm_classfile::pool::HandleKind;
use vm_classfile::{AccessFlags, Bytes};

use super::script::Source;

const SITE: &str = "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/MethodType;)Ljava/lang/invoke/CallSite;";
const CONSTANT: &str = "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/Class;)Ljava/lang/Object;";
const NESTING: &str = "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/Class;Ljava/lang/Object;)Ljava/lang/Object;";
const OBJECT: &str = "Ljava/lang/Object;";

/// By loader and name.
pub type Files = HashMap<(&'static str, &'static str), Bytes>;

pub fn all(sources: &[Source]) -> Files {
    let copies = |source: &Source| {
        let (name, bytes) = (source.header[1], class(source));
        source.header[3].split(',').map(move |loader| ((loader, name), bytes.clone()))
    };
    sources.iter().flat_map(copies).collect()
}

fn flag(word: &str) -> Option<AccessFlags> {
    Some(match word {
        "private" => AccessFlags::PRIVATE,
        "protected" => AccessFlags::PROTECTED,
        "static" => AccessFlags::STATIC,
        "final" => AccessFlags::FINAL,
        "abstract" => AccessFlags::ABSTRACT,
        "package" => AccessFlags::NONE,
        _ => return None,
    })
}

/// The leading flags, which say `public` by silence, and the other words.
fn flags<'a, 'w>(words: &'a [&'w str]) -> (AccessFlags, &'a [&'w str]) {
    let (named, rest) = words.split_at(words.iter().map_while(|word| flag(word)).count());
    let is_public = !named.iter().any(|word| ["private", "protected", "package"].contains(word));
    let public = if is_public { AccessFlags::PUBLIC } else { AccessFlags::NONE };
    (named.iter().filter_map(|word| flag(word)).fold(public, AccessFlags::union), rest)
}

fn class(Source { header, members }: &Source) -> Bytes {
    let (mut class, (flags, clauses)) = (ClassBuilder::new(header[1]), flags(&header[4..]));
    let is_interface = header[0] == "interface";
    let sort = if is_interface {
        AccessFlags::INTERFACE | AccessFlags::ABSTRACT
    } else {
        AccessFlags::SUPER
    };
    class.release(17).flags(flags | sort);
    for &[keyword, value] in clauses.as_chunks().0 {
        match keyword {
            "extends" => class.superclass(value),
            "implements" => value.split(',').fold(&mut class, |class, name| class.interface(name)),
            "permits" => {
                class.attribute(Attr::new("PermittedSubclasses").classes(value.split(',')))
            }
            "host" => class.attribute(Attr::new("NestHost").class(value)),
            "members" => class.attribute(Attr::new("NestMembers").classes(value.split(','))),
            "named" => class.rename(value),
            "release" => class.release(value.parse().unwrap()),
            _ => panic!("no clause {keyword}"),
        };
    }
    if !is_interface {
        class.default_constructor();
    }
    members.iter().for_each(|words| member(&mut class, words));
    class.build().unwrap().into()
}

fn member(class: &mut ClassBuilder, words: &[&str]) {
    let (flags, &[name, descriptor, ref body @ ..]) = flags(&words[1..]) else {
        panic!("{words:?}")
    };
    let descriptor = match descriptor {
        "site" => SITE,
        "constant" => CONSTANT,
        "nesting" => NESTING,
        plain => plain,
    };
    match words[0] {
        "field" => class.field(flags, name, descriptor),
        _ if flags.is_abstract() => class.declare_method(flags, name, descriptor),
        _ => class.method(flags, name, descriptor, |code| {
            let statements =
                body.split(|&word| word == ":" || word == ";").filter(|it| !it.is_empty());
            let statements = Vec::from_iter(statements);
            statements.iter().for_each(|words| statement(code, words));
            match descriptor {
                _ if statements.last().is_some_and(|it| ["throw", "areturn"].contains(&it[0])) => {
                    code
                }
                SITE => code
                    .invoke(Invokestatic, "Hooks", "site", "()Ljava/lang/invoke/CallSite;")
                    .op(Areturn),
                _ if descriptor.ends_with('V') => code.op(Return),
                _ => code.ops([AconstNull, Areturn]),
            };
        }),
    };
}

fn statement(code: &mut CodeBuilder<'_>, words: &[&str]) {
    let bootstrap = |class, name, descriptor| {
        Const::method_handle(HandleKind::InvokeStatic, Const::method(class, name, descriptor))
    };
    let dynamic = |class, name| Const::dynamic(bootstrap(class, name, CONSTANT), [], "x", OBJECT);
    match *words {
        ["note", text] => {
            code.ldc(text).invoke(Invokestatic, "Hooks", "note", "(Ljava/lang/String;)V")
        }
        ["meet"] => code.invoke(Invokestatic, "Hooks", "meet", "()V"),
        ["make", class] => {
            code.op_with(New, class).op(Dup).invoke(Invokespecial, class, "<init>", "()V")
        }
        ["throw", class, message] => {
            code.op_with(New, class).op(Dup).ldc(message);
            code.invoke(Invokespecial, class, "<init>", "(Ljava/lang/String;)V").op(Athrow)
        }
        ["indy", class, name] => code
            .op_with(Invokedynamic, Const::call_site(bootstrap(class, name, SITE), [], "x", "()V")),
        ["ldc", "class", name] => code.ldc(Const::class(name)).op(Pop),
        ["ldc", "type", descriptor] => code.ldc(Const::method_type(descriptor)).op(Pop),
        ["ldc", "handle", class, name, descriptor] => {
            code.ldc(bootstrap(class, name, descriptor)).op(Pop)
        }
        ["ldc", "dynamic", class, name] => code.ldc(dynamic(class, name)).op(Pop),
        ["ldc", "dynamic", class, name, "of", inner] => code
            .ldc(Const::dynamic(
                bootstrap(class, name, NESTING),
                [dynamic(class, inner)],
                "x",
                OBJECT,
            ))
            .op(Pop),
        [mnemonic] => code.op(opcode(mnemonic)),
        [mnemonic, class] => code.op_with(opcode(mnemonic), class),
        [mnemonic, class, name, descriptor] => {
            let constant = match (class.split_once(':'), opcode(mnemonic)) {
                (Some(("interface", class)), _) => Const::interface_method(class, name, descriptor),
                (_, Invokeinterface) => Const::interface_method(class, name, descriptor),
                _ if descriptor.starts_with('(') => Const::method(class, name, descriptor),
                _ => Const::field(class, name, descriptor),
            };
            code.op_with(opcode(mnemonic), constant)
        }
        _ => panic!("no statement {words:?}"),
    };
}

fn opcode(mnemonic: &str) -> Opcode {
    (0..=u8::MAX)
        .filter_map(Opcode::from_byte)
        .find(|it| it.to_string() == mnemonic)
        .expect(mnemonic)
}
