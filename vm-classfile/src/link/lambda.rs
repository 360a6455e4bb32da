//! The call sites of `LambdaMetafactory`: what it would refuse, and what their objects implement.

use alloc::vec::Vec;

use super::errors::on_behalf_of;
use super::lookup::{self, is_subtype, superinterfaces};
use super::member::Member;
use super::members::{Linked, Members, methods};
use super::resolve::{Type, resolve_class};
use crate::descriptor::{FieldType, MethodDescriptor, Primitive};
use crate::error::{ensure, error};
use crate::pool::{Constant, DynamicRef, HandleKind, MemberRef, Pool};
use crate::violation::Reason;
use crate::{Error, JavaStr, PoolIndex};

const FLAG_MARKERS: i32 = 2;
const FLAG_BRIDGES: i32 = 4;

/// A lambda or a method reference, as its `invokedynamic` describes it.
#[derive(Clone, Debug)]
pub struct Lambda<'a> {
    name: JavaStr<'a>,
    /// The interface, then the markers.
    interfaces: Vec<JavaStr<'a>>,
    /// That of the interface's method, then the bridges.
    descriptors: Vec<JavaStr<'a>>,
    factory: MethodDescriptor<'a>,
    /// The method's type with its type variables filled in.
    dynamic: MethodDescriptor<'a>,
    implementation: (HandleKind, MemberRef<'a>),
}

impl<'a> Lambda<'a> {
    /// `None` unless the site's bootstrap method and its arguments are a well-formed call of the factory.
    pub fn of(
        pool: Pool<'a>,
        site: DynamicRef<'a>,
        bootstrap: PoolIndex,
        arguments: impl IntoIterator<Item = PoolIndex>,
    ) -> Option<Self> {
        let (_, bootstrap) = pool.method_handle(bootstrap).ok()?;
        if bootstrap.class != "java/lang/invoke/LambdaMetafactory" {
            return None;
        }
        let mut arguments = arguments.into_iter();
        let factory = MethodDescriptor::parse(site.descriptor).ok()?;
        let mut lambda = Self {
            name: site.name,
            interfaces: alloc::vec![factory.result()?.class_name()?],
            descriptors: alloc::vec![pool.method_type(arguments.next()?).ok()?],
            implementation: pool.method_handle(arguments.next()?).ok()?,
            dynamic: MethodDescriptor::parse(pool.method_type(arguments.next()?).ok()?).ok()?,
            factory,
        };
        let number = |index: Option<PoolIndex>| match pool.get(index?) {
            Ok(Constant::Integer(number)) => Some(number),
            _ => None,
        };
        let flags = if bootstrap.name == "altMetafactory" { number(arguments.next())? } else { 0 };
        for _ in 0..if flags & FLAG_MARKERS == 0 { 0 } else { number(arguments.next())? } {
            lambda.interfaces.push(pool.class_name(arguments.next()?).ok()?);
        }
        for _ in 0..if flags & FLAG_BRIDGES == 0 { 0 } else { number(arguments.next())? } {
            lambda.descriptors.push(pool.method_type(arguments.next()?).ok()?);
        }
        Some(lambda)
    }

    /// The name of the method that it implements.
    pub fn name(&self) -> JavaStr<'a> {
        self.name
    }

    /// The descriptors under which it implements that method.
    pub fn descriptors(&self) -> &[JavaStr<'a>] {
        &self.descriptors
    }

    /// The interfaces of its object, or the `BootstrapMethodError` of the site.
    pub fn link<V: Members>(&self, vm: &mut V, from: &V::Class) -> Linked<Vec<V::Class>, V> {
        on_behalf_of(vm, from, |vm| {
            let interfaces = self.interfaces.iter().map(|&name| interface(vm, from, name));
            let interfaces = interfaces.collect::<Result<_, _>>()?;
            self.check_types(&mut Types { vm, from })?;
            Ok(interfaces)
        })
    }

    fn check_types<V: Members>(&self, types: &mut Types<'_, V>) -> Linked<(), V> {
        let (kind, method) = self.implementation;
        let (owner, declared) =
            (FieldType::of_class(method.class), MethodDescriptor::parse(method.descriptor)?);
        let is_static = matches!(kind, HandleKind::InvokeStatic | HandleKind::NewInvokeSpecial);
        let wanted = (!is_static).then_some(owner).into_iter().chain(declared.parameters());
        let given = self.factory.parameters().chain(self.dynamic.parameters());
        let MemberRef { class, name, descriptor, .. } = method;
        ensure!(
            wanted.clone().count() == given.clone().count(),
            BootstrapMethod,
            "a lambda has the wrong number of arguments for {class}.{name}{descriptor}"
        );
        let captured = self.factory.parameters().count();
        for (position, (given, wanted)) in given.zip(wanted).enumerate() {
            let fits = match position {
                0 if !is_static => types.is_assignable(given, wanted)?,
                _ if position < captured => given == wanted,
                _ => types.adapts(given, wanted, Casts::Forbidden)?,
            };
            if !fits {
                return Err(mismatch(given, wanted).into());
            }
        }
        let result =
            if kind == HandleKind::NewInvokeSpecial { Some(owner) } else { declared.result() };
        let fits = match (result, self.dynamic.result()) {
            (Some(given), Some(wanted)) => types.adapts(given, wanted, Casts::Allowed)?,
            (_, wanted) => wanted.is_none(),
        };
        ensure!(
            fits,
            BootstrapMethod,
            "a lambda cannot return what {class}.{name}{descriptor} does"
        );
        self.descriptors.iter().try_for_each(|&erased| self.check_erasure(types, erased))
    }

    fn check_erasure<V: Members>(
        &self,
        types: &mut Types<'_, V>,
        descriptor: JavaStr<'_>,
    ) -> Linked<(), V> {
        let erased = MethodDescriptor::parse(descriptor)?;
        let is_alike = erased.parameters().count() == self.dynamic.parameters().count()
            && erased.result().is_some() == self.dynamic.result().is_some();
        ensure!(is_alike, BootstrapMethod, "a lambda does not fit {}{descriptor}", self.name);
        for (given, wanted) in self.dynamic.parameters().zip(erased.parameters()) {
            if !types.is_assignable(given, wanted)? {
                return Err(mismatch(given, wanted).into());
            }
        }
        match self.dynamic.result().zip(erased.result()) {
            Some((given, wanted)) if !types.adapts(given, wanted, Casts::Forbidden)? => {
                Err(mismatch(given, wanted).into())
            }
            _ => Ok(()),
        }
    }
}

fn interface<V: Members>(vm: &mut V, from: &V::Class, name: JavaStr<'_>) -> Linked<V::Class, V> {
    let why = match resolve_class(vm, from, name)? {
        Type::Class(class) if vm.permits(&class, name).is_some() => "sealed",
        Type::Class(class) if vm.flags(&class).is_interface() => return Ok(class),
        _ => "no interface",
    };
    let error = error!(BootstrapMethod, "a lambda cannot implement {name}, which is {why}");
    Err(error.refusing_class(Reason::UnfitForLambda, name).into())
}

#[cold]
fn mismatch(given: FieldType<'_>, wanted: FieldType<'_>) -> Error {
    let error = error!(BootstrapMethod, "a lambda passes {given} for {wanted}");
    match given.element().class_name() {
        Some(name) => error.refusing_class(Reason::UnfitForLambda, name),
        None => error,
    }
}

/// The methods that a lambda for this interface must implement: the abstract ones that neither a
/// default nor `Object` stands in for.
pub fn functional_methods<V: Members>(vm: &V, interface: &V::Class) -> Vec<Member<V::Class>> {
    let mut found = Vec::new();
    for holder in [interface.clone()].into_iter().chain(superinterfaces(vm, interface)) {
        for (position, method) in
            methods(vm, &holder).enumerate().filter(|it| it.1.flags.is_abstract())
        {
            let (member, signature) =
                (Member::new(holder.clone(), position, method.flags), method.signature());
            let in_object =
                vm.superclass(interface).and_then(|it| lookup::declared_method(vm, &it, signature));
            let chosen = lookup::declared_method(vm, interface, signature).or_else(|| {
                let inherited = lookup::interface_methods(vm, interface, signature);
                inherited.into_iter().min_by_key(|method| method.flags().is_abstract())
            });
            if chosen.as_ref() == Some(&member)
                && !in_object.is_some_and(|it| it.flags().is_public())
            {
                found.push(member);
            }
        }
    }
    found
}

/// Whether the factory may add a cast that can fail later.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Casts {
    Allowed,
    Forbidden,
}

/// The types that names mean to one class.
struct Types<'a, V: Members> {
    vm: &'a mut V,
    from: &'a V::Class,
}

impl<V: Members> Types<'_, V> {
    fn is_assignable(
        &mut self,
        mut given: FieldType<'_>,
        mut wanted: FieldType<'_>,
    ) -> Linked<bool, V> {
        while let Some(components) = given.component().zip(wanted.component()) {
            (given, wanted) = components;
        }
        Ok(match (given, wanted) {
            _ if given == wanted => true,
            (FieldType::Primitive(_), _) => false,
            (_, FieldType::Object(name)) if name == "java/lang/Object" => true,
            (FieldType::Object(given), FieldType::Object(wanted)) => {
                let mut load = |name| match self.vm.name(self.from) == name {
                    true => Ok(self.from.clone()),
                    false => self.vm.load(self.from, name).map_err(crate::Failure::Vm),
                };
                let (given, wanted) = (load(given)?, load(wanted)?);
                is_subtype(self.vm, &given, &wanted)
            }
            (_, FieldType::Object(name)) => {
                name == "java/lang/Cloneable" || name == "java/io/Serializable"
            }
            _ => false,
        })
    }

    /// Conversion by widening, boxing and unboxing.
    fn adapts(
        &mut self,
        given: FieldType<'_>,
        wanted: FieldType<'_>,
        casts: Casts,
    ) -> Linked<bool, V> {
        match (given, wanted) {
            (FieldType::Primitive(given), FieldType::Primitive(wanted)) => {
                Ok(widens(given, wanted))
            }
            (FieldType::Primitive(given), _) => self.is_assignable(
                FieldType::Object(JavaStr::new(given.box_class().as_bytes())),
                wanted,
            ),
            (_, FieldType::Primitive(wanted)) => {
                let boxed = given.class_name().and_then(Primitive::from_box_class);
                Ok(boxed.map_or(casts == Casts::Allowed, |given| widens(given, wanted)))
            }
            _ => Ok(casts == Casts::Allowed || self.is_assignable(given, wanted)?),
        }
    }
}

fn widens(given: Primitive, wanted: Primitive) -> bool {
    use Primitive::*;
    let rank = |of| [Byte, Short, Int, Long, Float, Double].iter().position(|it| *it == of);
    let lowest = if given == Char { rank(Int) } else { rank(given) };
    given == wanted || lowest.zip(rank(wanted)).is_some_and(|(lowest, wanted)| lowest <= wanted)
}
