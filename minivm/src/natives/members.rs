//! The objects of reflection: `Field`, `Method`, `Constructor`, `Parameter` and `RecordComponent`.
//!
//! The `slot` of a member is its position in its class's file.

use vm_classfile::JavaStr;
use vm_classfile::attribute::{Attributes, RecordComponent};
use vm_classfile::descriptor::FieldType;

use super::class::attribute;
use crate::invoke::FieldRef;
use crate::model::{Class, ClassExt, Field, MethodRef, registry};
use crate::state::{Handle, Result, Thread, Value};

const ANNOTATIONS: &str = "RuntimeVisibleAnnotations";
const TYPE_ANNOTATIONS: &str = "RuntimeVisibleTypeAnnotations";

/// Makes an instance of a class of the JDK, and sets the named fields.
macro_rules! instance {
    ($thread:ident, $class:literal { $($field:ident: $value:expr),* $(,)? }) => {{
        let object = $thread.new_blank($class)?;
        $(
            let value = Value::from($value);
            $thread.set_field(object, { static FIELD: Field = Field::new(stringify!($field)); &FIELD }, value);
        )*
        object
    }};
}

fn class_and_slot(thread: &Thread, member: Handle) -> (Class, usize) {
    let class = thread.object(member).reference("clazz").expect("a member has a class").as_class();
    (class, member.get::<i32>("slot") as usize)
}

/// Of a `Method` or a `Constructor`.
pub fn method_of(thread: &Thread, member: Handle) -> MethodRef {
    let (class, slot) = class_and_slot(thread, member);
    class.method(slot)
}

pub fn field_of(thread: &Thread, member: Handle) -> FieldRef {
    let (class, position) = class_and_slot(thread, member);
    FieldRef { class, position }
}

fn class_of(thread: &mut Thread, from: Class, descriptor: JavaStr<'_>) -> Result<Class> {
    thread.class_of_type(from, FieldType::parse(descriptor).ok())
}

pub fn reflect_field(thread: &mut Thread, field: FieldRef) -> Result<Handle> {
    let file = field.file();
    Ok(instance!(thread, "java/lang/reflect/Field" {
        clazz: field.class,
        slot: field.position as i32,
        name: thread.interned_string(file.name())?,
        type: class_of(thread, field.class, file.descriptor())?,
        modifiers: field.modifiers(),
        trustedFinal: field.is_trusted_final(),
        signature: thread.optional_string(file.signature())?,
        annotations: attribute(thread, Some(file.attributes()), ANNOTATIONS)?,
    }))
}

pub fn reflect_method(thread: &mut Thread, method: MethodRef) -> Result<Handle> {
    let (class, file, attributes) = (method.class, method.file, || Some(method.file.attributes()));
    let parameters = thread.parameter_classes(class, method.descriptor())?;
    let result = thread.class_of_type(class, method.descriptor().result())?;
    let exceptions: Result<Vec<_>> =
        file.exception_names().map(|it| registry().load(thread, class.loader(), it)).collect();
    let exceptions = thread.new_classes(exceptions?)?;
    let (slot, modifiers) = (file.position() as i32, i32::from(method.flags.0) & 0x1dff);
    let signature = thread.optional_string(file.signature())?;
    let annotations = attribute(thread, attributes(), ANNOTATIONS)?;
    let on_parameters = attribute(thread, attributes(), "RuntimeVisibleParameterAnnotations")?;
    if file.is_constructor() {
        return Ok(instance!(thread, "java/lang/reflect/Constructor" {
            clazz: class, slot: slot, modifiers: modifiers, signature: signature,
            parameterTypes: parameters, exceptionTypes: exceptions,
            annotations: annotations, parameterAnnotations: on_parameters,
        }));
    }
    Ok(instance!(thread, "java/lang/reflect/Method" {
        clazz: class, slot: slot, modifiers: modifiers, signature: signature,
        parameterTypes: parameters, exceptionTypes: exceptions,
        annotations: annotations, parameterAnnotations: on_parameters,
        name: thread.interned_string(file.name())?,
        returnType: result,
        annotationDefault: attribute(thread, attributes(), "AnnotationDefault")?,
    }))
}

pub fn declared_fields(thread: &mut Thread, class: Class, only_public: bool) -> Result<Handle> {
    registry().link(thread, class)?;
    let fields = class.file().into_iter().flat_map(|file| file.fields());
    let fields = fields.filter(|field| !only_public || field.flags().is_public());
    let array = thread.boot_class("[Ljava/lang/reflect/Field;")?;
    thread.new_array_from(array, fields, |thread, it| {
        reflect_field(thread, FieldRef { class, position: it.position() })
    })
}

fn executables(
    thread: &mut Thread,
    class: Class,
    only_public: bool,
    array: &str,
    are_constructors: bool,
) -> Result<Handle> {
    registry().link(thread, class)?;
    let methods = class.file().into_iter().flat_map(|file| file.methods());
    let methods =
        methods.filter(|it| it.is_constructor() == are_constructors && it.name() != "<clinit>");
    let methods = methods.filter(|it| !only_public || it.flags().is_public());
    let array = thread.boot_class(array)?;
    thread.new_array_from(array, methods, |thread, it| {
        reflect_method(thread, class.method(it.position()))
    })
}

pub fn declared_methods(thread: &mut Thread, class: Class, only_public: bool) -> Result<Handle> {
    executables(thread, class, only_public, "[Ljava/lang/reflect/Method;", false)
}

pub fn declared_constructors(
    thread: &mut Thread,
    class: Class,
    only_public: bool,
) -> Result<Handle> {
    executables(thread, class, only_public, "[Ljava/lang/reflect/Constructor;", true)
}

pub fn field_type_annotations(thread: &mut Thread, field: Handle) -> Result<Option<Handle>> {
    attribute(thread, Some(field_of(thread, field).file().attributes()), TYPE_ANNOTATIONS)
}

pub fn method_type_annotations(thread: &mut Thread, method: Handle) -> Result<Option<Handle>> {
    attribute(thread, Some(method_of(thread, method).file.attributes()), TYPE_ANNOTATIONS)
}

pub fn parameters(thread: &mut Thread, executable: Handle) -> Result<Option<Handle>> {
    let file = method_of(thread, executable).file;
    let Some(parameters) = file.parameters() else { return Ok(None) };
    let (pool, array) = (file.class().pool(), thread.boot_class("[Ljava/lang/reflect/Parameter;")?);
    let made = thread.new_array_from(array, parameters.zip(0..), |thread, (parameter, index)| {
        let name = parameter.name.map(|name| {
            let is_in_pool = name.index() < pool.count();
            let why = if is_in_pool {
                "Wrong type at constant pool index"
            } else {
                "Constant pool index out of bounds"
            };
            pool.utf8(name).map_err(|_| thread.throw_illegal_argument(why))
        });
        Ok(instance!(thread, "java/lang/reflect/Parameter" {
            name: thread.optional_string(name.transpose()?)?,
            modifiers: i32::from(parameter.flags.0),
            executable: executable,
            index: index,
        }))
    });
    made.map(Some)
}

pub fn record_components(thread: &mut Thread, class: Class) -> Result<Option<Handle>> {
    let Some(components) = class.file().and_then(|file| file.record_components()) else {
        return Ok(None);
    };
    let array = thread.boot_class("[Ljava/lang/reflect/RecordComponent;")?;
    thread
        .new_array_from(array, components, |thread, it| record_component(thread, class, it))
        .map(Some)
}

fn record_component(
    thread: &mut Thread,
    class: Class,
    component: RecordComponent<'_>,
) -> Result<Handle> {
    let pool = class.file().expect("it is a record").pool();
    let [name, descriptor] =
        [component.name, component.descriptor].map(|it| pool.utf8(it).unwrap_or_default());
    let getter = [b"()", descriptor.as_bytes()].concat();
    let accessor = class.declared_method(name, JavaStr::new(&getter));
    let attributes = || -> Option<Attributes<'_>> { Some(component.attributes.clone()) };
    Ok(instance!(thread, "java/lang/reflect/RecordComponent" {
        clazz: class,
        name: thread.interned_string(name)?,
        type: class_of(thread, class, descriptor)?,
        accessor: accessor.map(|method| reflect_method(thread, method)).transpose()?,
        signature: thread.optional_string(component.signature())?,
        annotations: attribute(thread, attributes(), ANNOTATIONS)?,
        typeAnnotations: attribute(thread, attributes(), TYPE_ANNOTATIONS)?,
    }))
}
