//! The names of native methods, and libraries.

use vm_classfile::{JavaStr, JavaString};
use vm_jni::{Library, LibraryError, Version, long_name, short_name};

use crate::toy::Toy;

fn names(class: &str, method: &str, descriptor: &str) -> [Option<String>; 2] {
    let all = [class, method, descriptor].map(JavaString::from);
    let [class, method, descriptor] = all.each_ref().map(JavaString::as_java_str);
    [short_name(class, method), long_name(class, method, descriptor)]
}

#[test]
fn names_are_those_of_javac() {
    let class = "p_q/Outer$In$ner";
    let short = |method| names(class, method, "()V")[0].clone().unwrap();
    let long = |descriptor| names(class, "f", descriptor)[1].clone().unwrap();
    assert_eq!(short("größe_1"), "Java_p_1q_Outer_00024In_00024ner_gr_000f6_000dfe_11");
    assert_eq!(short("𝒳"), "Java_p_1q_Outer_00024In_00024ner__0d835_0dcb3");
    assert_eq!(long("()V"), "Java_p_1q_Outer_00024In_00024ner_f__");
    assert_eq!(
        long("([[ILjava/lang/String;Lp_q/Outer$In$ner;)V"),
        "Java_p_1q_Outer_00024In_00024ner_f___3_3ILjava_lang_String_2Lp_1q_Outer_00024In_00024ner_2"
    );
}

#[test]
fn a_name_that_reads_as_an_escape_has_no_symbol() {
    for (class, method) in [("p/1q", "f"), ("0p", "f"), ("p", "3f")] {
        assert_eq!(names(class, method, "()V"), [None, None]);
    }
    assert_eq!(names("p/4q", "f", "(Lp/2;)V"), [Some("Java_p_4q_f".into()), None]);
}

#[test]
fn a_library_gives_its_symbols_or_the_linkers_words() {
    let error = unsafe { Library::open("/no/such/library.so") }.unwrap_err();
    assert!(matches!(&error, LibraryError::Open(it) if it.starts_with("/no/such/library.so: ")));
    assert!(unsafe { Library::open("a\0b") }.is_err());

    let library = unsafe { Library::open("libm.so.6") }.unwrap();
    let cube_root: extern "C" fn(f64) -> f64 =
        unsafe { std::mem::transmute(library.symbol("cbrt").unwrap()) };
    assert_eq!(cube_root(8.0), 2.0);
    let [class, method, descriptor] = [&b"p"[..], b"f", b"()V"].map(JavaStr::new);
    assert_eq!(library.native(class, method, descriptor), None);
    assert_eq!(unsafe { library.on_load(&Toy::start().0.vm) }, Ok(Version(0x10001)));
    unsafe { library.close() };
    assert!(Library::this_process().symbol("malloc").is_some());
}
