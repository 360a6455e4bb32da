//! C-variadic functions, which Rust can call but not define.

/// Defines C-variadic functions, each of which passes its arguments on to a twin that takes a
/// [`va_list`](crate::sys::va_list).
///
/// There may be one to five fixed arguments. They must be integers or pointers, and the result
/// must fit a register. The compiler checks the twin's type. Rust sees the fixed arguments only.
///
/// ```
/// use std::ffi::{c_char, c_int};
///
/// unsafe extern "C" {
///     fn vsnprintf(_: *mut c_char, _: usize, _: *const c_char, _: vm_jni::sys::va_list) -> c_int;
/// }
/// vm_jni::variadic! {
///     #[unsafe(no_mangle)]
///     pub fn my_snprintf(out: *mut c_char, size: usize, format: *const c_char, ...) -> c_int = vsnprintf;
/// }
///
/// type Variadic = unsafe extern "C" fn(*mut c_char, usize, *const c_char, ...) -> c_int;
/// let mut out = [0_u8; 16];
/// let length = unsafe {
///     let print: Variadic = std::mem::transmute(my_snprintf as *const ());
///     print(out.as_mut_ptr().cast(), out.len(), c"%d %.1f".as_ptr(), 7, 2.5)
/// };
/// assert_eq!(&out[..length as usize], b"7 2.5");
/// ```
#[macro_export]
macro_rules! variadic {
    ($(
        $(#[$attribute:meta])*
        $visibility:vis fn $name:ident($($argument:ident: $type:ty,)+ ...) $(-> $result:ty)? = $twin:path;
    )*) => {$(
        const _: unsafe extern "C" fn($($type,)+ $crate::sys::va_list) $(-> $result)? = $twin;

        $(#[$attribute])*
        #[unsafe(naked)]
        $visibility unsafe extern "C" fn $name($($argument: $type),+) $(-> $result)? {
            $crate::forward_variadic!(
                {
                    let fixed = [$(stringify!($argument)),+].len();
                    assert!(fixed <= 5, "too many fixed arguments");
                    fixed
                },
                $twin
            )
        }
    )*};
}
