//! The symbols of native methods.

use std::fmt::Write;

use vm_classfile::JavaStr;

/// The symbol to look for first. `class` is an internal name.
///
/// It is `None` if a part of a name starts with a digit from 0 to 3, which would read as an escape
/// and so might name another method. HotSpot links no such method by name.
///
/// ```
/// # use vm_classfile::JavaStr;
/// let name = vm_jni::short_name(JavaStr::new(b"p/Outer$In"), JavaStr::new(b"get_x"));
/// assert_eq!(name.unwrap(), "Java_p_Outer_00024In_get_1x");
/// ```
pub fn short_name(class: JavaStr<'_>, method: JavaStr<'_>) -> Option<String> {
    let mut symbol = String::from("Java");
    append(&mut symbol, class)?;
    append(&mut symbol, method)?;
    Some(symbol)
}

/// The symbol to look for second, which has the parameters of the method's descriptor too.
pub fn long_name(
    class: JavaStr<'_>,
    method: JavaStr<'_>,
    descriptor: JavaStr<'_>,
) -> Option<String> {
    let inside = descriptor.as_bytes().strip_prefix(b"(")?;
    let parameters = inside.split(|&byte| byte == b')').next()?;
    let mut symbol = short_name(class, method)? + "_";
    append(&mut symbol, JavaStr::new(parameters))?;
    Some(symbol)
}

/// Appends a separator and the escaped name.
fn append(symbol: &mut String, name: JavaStr<'_>) -> Option<()> {
    symbol.push('_');
    for unit in name.utf16() {
        match u8::try_from(unit) {
            Ok(b'0'..=b'3') if symbol.ends_with('_') => return None,
            Ok(plain) if plain.is_ascii_alphanumeric() => symbol.push(plain.into()),
            Ok(b'/') => symbol.push('_'),
            Ok(b'_') => symbol.push_str("_1"),
            Ok(b';') => symbol.push_str("_2"),
            Ok(b'[') => symbol.push_str("_3"),
            _ => write!(symbol, "_0{unit:04x}").ok()?,
        }
    }
    Some(())
}
