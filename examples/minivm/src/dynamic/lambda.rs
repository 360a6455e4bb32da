//! Lambdas and method references: `LambdaMetafactory`.
//!
//! The class implements the interface, and has a field for each captured value.

use vm_classfile::build::{ClassBuilder, CodeBuilder, Const};
use vm_classfile::descriptor::{FieldType, MethodDescriptor, Primitive, ValueKind};
use vm_classfile::instruction::Opcode::*;
use vm_classfile::pool::{Constant, HandleKind, MemberRef, Tag};
use vm_classfile::{AccessFlags, JavaStr, Result};

use super::{Bootstrap, CALL, STATIC, emit};

/// The flag of `altMetafactory` that asks for `Serializable`.
const SERIALIZABLE: i32 = 1;

pub fn build(bootstrap: &Bootstrap, class: &mut ClassBuilder) -> Result<()> {
    let pool = bootstrap.pool;
    let (kind, target) = pool.method_handle(bootstrap.argument(1)?)?;
    let lambda = Lambda {
        bootstrap,
        kind,
        target,
        target_type: MethodDescriptor::parse(target.descriptor)?,
        instantiated: MethodDescriptor::parse(pool.method_type(bootstrap.argument(2)?)?)?,
    };
    let mut interfaces =
        Vec::from_iter(bootstrap.descriptor.result().and_then(|it| it.class_name()));
    let mut descriptors = vec![pool.method_type(bootstrap.argument(0)?)?];

    // `altMetafactory` goes on with flags, then counted lists of interfaces and of bridges.
    for (position, &index) in bootstrap.arguments.iter().enumerate().skip(3) {
        match pool.get(index)? {
            Constant::Integer(flags) if position == 3 && flags & SERIALIZABLE != 0 => {
                interfaces.push(JavaStr::new(b"java/io/Serializable"));
            }
            Constant::Class { name } => interfaces.push(pool.utf8(name)?),
            Constant::MethodType { descriptor } => descriptors.push(pool.utf8(descriptor)?),
            _ => {}
        }
    }

    lambda.add_factory(class);
    for (position, interface) in interfaces.iter().enumerate() {
        if !interfaces[..position].contains(interface) {
            class.interface(*interface);
        }
    }
    for descriptor in descriptors {
        let erased = MethodDescriptor::parse(descriptor)?;
        class.method(AccessFlags::PUBLIC, bootstrap.site.name, descriptor, |code| {
            lambda.forward(code, erased);
        });
    }
    Ok(())
}

struct Lambda<'a> {
    bootstrap: &'a Bootstrap,
    /// How the target is called.
    kind: HandleKind,
    target: MemberRef<'static>,
    target_type: MethodDescriptor<'static>,
    /// The interface's method, with its type variables filled in.
    instantiated: MethodDescriptor<'static>,
}

impl Lambda<'_> {
    /// Each captured value, with its local variable in the factory. That also names its field.
    fn captures(&self) -> impl Iterator<Item = (FieldType<'static>, u16)> + use<> {
        emit::with_slots(self.bootstrap.descriptor.parameters(), 0)
    }

    /// Adds the method that the call site runs, and what that needs.
    fn add_factory(&self, class: &mut ClassBuilder) {
        let Bootstrap { class_name: this, site, .. } = self.bootstrap;
        let instantiate = |code: &mut CodeBuilder<'_>| {
            code.op_with(New, this).op(Dup).invoke(Invokespecial, this, "<init>", "()V");
        };
        match self.bootstrap.descriptor.result() {
            // A lambda that captures nothing is the same object each time.
            Some(interface) if self.captures().next().is_none() => {
                let descriptor = &interface.descriptor();
                class.field(STATIC, "only", descriptor);
                class.method(STATIC, CALL, site.descriptor, |code| {
                    code.field(Getstatic, this, "only", descriptor).op(Areturn);
                });
                class.method(STATIC, "<clinit>", "()V", |code| {
                    instantiate(code);
                    code.field(Putstatic, this, "only", descriptor).op(Return);
                });
            }
            _ => {
                for (captured, slot) in self.captures() {
                    class.field(AccessFlags::PRIVATE, field(slot), captured.descriptor());
                }
                class.method(STATIC, CALL, site.descriptor, |code| {
                    instantiate(code);
                    for (captured, slot) in self.captures() {
                        code.op(Dup).local(emit::load(captured.kind()), slot);
                        code.field(Putfield, this, field(slot), captured.descriptor());
                    }
                    code.op(Areturn);
                });
            }
        }
        class.default_constructor();
    }

    /// The body of the interface's method: it passes the captured values and its own arguments on.
    fn forward(&self, code: &mut CodeBuilder<'_>, erased: MethodDescriptor<'_>) {
        let target_class = FieldType::of_class(self.target.class);
        let (receiver, result) = match self.kind {
            HandleKind::InvokeStatic => (None, self.target_type.result()),
            HandleKind::NewInvokeSpecial => {
                code.op_with(New, self.target.class).op(Dup);
                (None, Some(target_class))
            }
            _ => (Some(target_class), self.target_type.result()),
        };
        let mut wanted = receiver.into_iter().chain(self.target_type.parameters());

        for ((captured, slot), _) in self.captures().zip(&mut wanted) {
            let (this, descriptor) = (&self.bootstrap.class_name, captured.descriptor());
            code.local(Aload, 0).field(Getfield, this, field(slot), &descriptor);
        }
        let given = emit::with_slots(erased.parameters(), 1).zip(self.instantiated.parameters());
        for (((given, slot), instantiated), wanted) in given.zip(wanted) {
            code.local(emit::load(given.kind()), slot);
            convert(code, given, instantiated);
            convert(code, instantiated, wanted);
        }
        self.call_target(code);
        if let (Some(result), Some(wanted)) = (result, erased.result()) {
            convert(code, result, wanted);
        }
        code.op(emit::returning(erased.result()));
    }

    fn call_target(&self, code: &mut CodeBuilder<'_>) {
        let MemberRef { tag, class, name, descriptor, .. } = self.target;
        let in_interface = tag == Tag::InterfaceMethodref;
        let opcode = match self.kind {
            HandleKind::InvokeStatic => Invokestatic,
            HandleKind::NewInvokeSpecial => Invokespecial,
            // Older compilers ask for `invokespecial` of a private method. These reach it too.
            _ if in_interface => Invokeinterface,
            _ => Invokevirtual,
        };
        let constant = if in_interface { Const::interface_method } else { Const::method };
        code.op_with(opcode, constant(class, name, descriptor));
    }
}

fn field(slot: u16) -> String {
    format!("captured{slot}")
}

/// Converts the value on the stack: by a cast, by widening, by boxing or by unboxing.
fn convert(code: &mut CodeBuilder<'_>, from: FieldType<'_>, to: FieldType<'_>) {
    match (from, to) {
        _ if from == to => {}
        (FieldType::Primitive(from), FieldType::Primitive(to)) => widen(code, from, to),
        (FieldType::Primitive(from), _) => {
            let boxed = to.class_name().and_then(Primitive::from_box_class).unwrap_or(from);
            widen(code, from, boxed);
            let (class, letter) = (boxed.box_class(), emit::letter(boxed));
            code.invoke(Invokestatic, class, "valueOf", format!("({letter})L{class};"));
        }
        (_, FieldType::Primitive(to)) => {
            let known = from.class_name().and_then(Primitive::from_box_class);
            let boxed = known.unwrap_or(to);
            let class = match boxed {
                Primitive::Boolean | Primitive::Char => boxed.box_class(),
                _ => known.map_or("java/lang/Number", Primitive::box_class),
            };
            let (name, letter) = (format!("{}Value", boxed.name()), emit::letter(boxed));
            code.op_with(Checkcast, class).invoke(
                Invokevirtual,
                class,
                name,
                format!("(){letter}"),
            );
            widen(code, boxed, to);
        }
        (_, FieldType::Object(class) | FieldType::Array(class)) => {
            code.op_with(Checkcast, class);
        }
    }
}

fn widen(code: &mut CodeBuilder<'_>, from: Primitive, to: Primitive) {
    code.ops(match (from.kind(), to.kind()) {
        (ValueKind::Int, ValueKind::Long) => Some(I2l),
        (ValueKind::Int, ValueKind::Float) => Some(I2f),
        (ValueKind::Int, ValueKind::Double) => Some(I2d),
        (ValueKind::Long, ValueKind::Float) => Some(L2f),
        (ValueKind::Long, ValueKind::Double) => Some(L2d),
        (ValueKind::Float, ValueKind::Double) => Some(F2d),
        _ => None,
    });
}
