//! Small programs that are compiled against one version of a library, and run with another.
//!
//! The library is a list of public types, and its class `Gone` is never packed. `@` stands for the
//! program's own package, and the library is in `@.lib`.

pub struct Program {
    pub name: &'static str,
    /// The body of `Main.main`.
    pub main: &'static str,
    /// More members of `Main`.
    pub members: &'static str,
    pub before: &'static [&'static str],
    /// The library at run time, if it differs.
    pub after: Option<&'static [&'static str]>,
    /// A service, and the text of its file in the library's jar.
    pub service: Option<(&'static str, &'static str)>,
    pub app_manifest: &'static str,
    pub packaging: Packaging,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Packaging {
    Plain,
    /// The library is sealed, and its class `Patch` is in the application's jar.
    SealedAndSplit,
    /// The jar is signed as `before`, and then gets the classes of `after`.
    Signed,
    /// As `Signed`, and it also gets a new manifest, as a merged jar does.
    SignedAndMerged,
    /// It is signed, and `Patch` is in the application's jar.
    SignedAndSplit,
}

pub const fn program(
    name: &'static str,
    main: &'static str,
    before: &'static [&'static str],
) -> Program {
    Program {
        name,
        main,
        members: "",
        before,
        after: None,
        service: None,
        app_manifest: "",
        packaging: Packaging::Plain,
    }
}

impl Program {
    pub const fn then(self, after: &'static [&'static str]) -> Self {
        Self { after: Some(after), ..self }
    }

    pub const fn with(self, members: &'static str) -> Self {
        Self { members, ..self }
    }

    pub const fn serving(self, service: &'static str, text: &'static str) -> Self {
        Self { service: Some((service, text)), ..self }
    }

    const fn packed(self, packaging: Packaging) -> Self {
        Self { packaging, ..self }
    }
}

const LIB: &[&str] = &["class Lib {}"];
const WITH_NEWER: &[&str] = &["class Lib { public static void newer() {} }"];
const WITH_OPTIONAL: &[&str] = &["class Lib {}", "class Opt { public static void use() {} }"];
const WITH_PATCH: &[&str] = &["class Lib {}", "class Patch {}"];
const RUN: &[&str] =
    &["interface Job { void run(); }", "class Lib { public static void call(Job j) { j.run(); } }"];
const CALLED_BY_JDK: &[&str] = &[
    "interface Job extends java.util.function.Supplier<String> {}",
    "class Lib { public static void call(Job j) { java.util.Optional.<String>empty().orElseGet(j); } }",
];
const JOBS: &[&str] = &[
    "interface Job {}",
    "class Good implements Job {}",
    "class Other {}",
    "class Shy implements Job { Shy() {} }",
];
const LOAD: &str = "for (Job job : java.util.ServiceLoader.load(Job.class)) {}";
const INTERNAL: &str = "sun.nio.ch.IOUtil.load();";
const STRATEGIES: &str = "interface Way { void go(); }
    static class Fast implements Way { Fast() { Opt.use(); } public void go() { Opt.use(); } }
    static class Slow implements Way { public void go() {} }";

pub const ALL: &[Program] = &[
    program("caught", "try { Lib.newer(); } catch (NoSuchMethodError e) {}", WITH_NEWER).then(LIB),
    program("caught as its superclass", "try { Lib.newer(); } catch (LinkageError e) {}", WITH_NEWER).then(LIB),
    program("caught as anything", "try { Opt.use(); } catch (Throwable e) {}", WITH_OPTIONAL).then(LIB),
    program("caught by a caller", "try { f(); } catch (NoClassDefFoundError e) {}", WITH_OPTIONAL).then(LIB).with("static void f() { Opt.use(); }"),
    program("caught by only one caller", "try { f(); } catch (NoClassDefFoundError e) {} f();", WITH_OPTIONAL).then(LIB).with("static void f() { Opt.use(); }"),
    program("caught, so that the rest is dead", "try { Opt.use(); } catch (LinkageError e) { return; } new Opt();", WITH_OPTIONAL).then(LIB),
    program("another error caught", "try { Lib.newer(); } catch (NoSuchFieldError | Exception e) {}", WITH_NEWER).then(LIB),
    program("caught and thrown again", "try { Lib.newer(); } catch (Throwable e) { throw e; }", WITH_NEWER).then(LIB),
    program("under try with resources", "try (java.io.Reader r = new java.io.StringReader(\"\")) { Lib.newer(); } finally { a = null; }", WITH_NEWER).then(LIB),
    program("a fallback object", "Way w; try { w = new Fast(); } catch (LinkageError e) { w = new Slow(); } w.go();", WITH_OPTIONAL).then(LIB).with(STRATEGIES),
    program("a class that is never instantiated", "Way w = new Slow(); w.go();", WITH_OPTIONAL).then(LIB).with(STRATEGIES),
    program("a method that is never called", "", WITH_OPTIONAL).then(LIB).with("static void f() { Opt.use(); }"),
    program("a missing class", "new Opt();", WITH_OPTIONAL).then(LIB),
    program("missing in an initialiser", "Holder.x++;", WITH_OPTIONAL).then(LIB).with("static class Holder { static int x; static { Opt.use(); } }"),
    program("missing in a callback", "String.valueOf(new Object() { public String toString() { Opt.use(); return \"\"; } });", WITH_OPTIONAL).then(LIB),
    program("missing in a lambda", "Runnable r = () -> Opt.use(); r.run();", WITH_OPTIONAL).then(LIB),
    program("missing for the verifier", "", &["class Lib {}", "class Opt extends Lib {}"]).then(LIB).with("static Lib f(Opt o) { return o; }"),
    program("missing in the library", "Lib.f();", &["class Lib { public static void f() {} }"]).then(&["class Lib { public static void f() { new Gone(); } }", "class Gone {}"]),
    program("a new abstract method, called", "Lib.call(new Job() { public void run() {} });", RUN).then(&["interface Job { void run(); void go(); }", "class Lib { public static void call(Job j) { j.go(); } }"]),
    program("a new abstract method, not called", "Lib.call(new Job() { public void run() {} });", RUN).then(&["interface Job { void run(); void go(); }", "class Lib { public static void call(Job j) { j.run(); } }"]),
    program("a lambda", "Lib.call(() -> {}); java.util.function.ToLongFunction<String> f = String::length; f.applyAsLong(\"\");", RUN),
    program("a lambda's method renamed", "Lib.call(() -> {});", RUN).then(&["interface Job { void go(); }", "class Lib { public static void call(Job j) { j.go(); } }"]),
    program("a lambda's method with another type", "Lib.call(() -> {});", RUN).then(&["interface Job { int run(); }", "class Lib { public static void call(Job j) { j.run(); } }"]),
    program("a lambda's method that is now the JDK's", "Lib.call(() -> {});", RUN).then(CALLED_BY_JDK),
    program("an object's method that is now the JDK's", "Lib.call(new Job() { public void run() {} });", RUN).then(CALLED_BY_JDK),
    program("a lambda's interface made a class", "Job j = () -> {};", RUN).then(&["abstract class Job { public abstract void run(); }"]),
    program("a method reference to a lost supertype", "java.util.function.Consumer<Sub> c = Lib::take;", &["class Lib { public static void take(Lib l) {} }", "class Sub extends Lib {}"]).then(&["class Lib { public static void take(Lib l) {} }", "class Sub {}"]),
    program("a good provider", LOAD, JOBS).serving("Job", "# ours\r\n @.lib.Good # the one\r\n"),
    program("a missing provider", LOAD, JOBS).serving("Job", "@.lib.Gone"),
    program("a missing provider, not asked for", "new Good();", JOBS).serving("Job", "@.lib.Gone"),
    program("a missing provider, asked for by a helper", "f(Job.class);", JOBS).serving("Job", "@.lib.Gone").with("static void f(Class<?> c) { for (Object o : java.util.ServiceLoader.load(c)) {} }"),
    program("a missing provider, caught where it is made", "var jobs = java.util.ServiceLoader.load(Job.class).iterator(); try { jobs.next(); } catch (java.util.ServiceConfigurationError e) {}", JOBS).serving("Job", "@.lib.Gone"),
    program("a missing provider, made after the handler", "Iterable<Job> jobs = null; try { jobs = java.util.ServiceLoader.load(Job.class); } catch (Error e) {} for (Job job : jobs) {}", JOBS).serving("Job", "@.lib.Gone"),
    program("a provider with slashes", LOAD, JOBS).serving("Job", "@/lib/Good"),
    program("a provider of another type", LOAD, JOBS).serving("Job", "@.lib.Other"),
    program("a provider without a constructor", LOAD, JOBS).serving("Job", "@.lib.Shy"),
    program("a provider that lacks a class", LOAD, JOBS).then(&["interface Job {}", "class Good implements Job { Object o = new Gone(); }", "class Gone {}"]).serving("Job", "@.lib.Good"),
    program("an internal package", INTERNAL, LIB),
    Program { app_manifest: "Add-Exports: java.base/sun.nio.ch\n", ..program("an exported package", INTERNAL, LIB) },
    program("a sealed package, split", "new Lib(); new Patch();", WITH_PATCH).packed(Packaging::SealedAndSplit),
    program("a sealed package, of which one part is used", "new Lib();", WITH_PATCH).packed(Packaging::SealedAndSplit),
    program("a signed jar", "new Lib();", LIB).packed(Packaging::Signed),
    program("a signed class, changed and not loaded", "try { Class.forName(\"no.Such\"); f(); } catch (Exception e) {}", LIB).with("static void f() { new Lib(); }").then(WITH_NEWER).packed(Packaging::Signed),
    program("a signed class, changed", "new Lib();", LIB).then(WITH_NEWER).packed(Packaging::Signed),
    program("a signature in a merged jar", "new Lib();", LIB).packed(Packaging::SignedAndMerged),
    program("a signed package, split", "new Lib(); new Patch();", WITH_PATCH).packed(Packaging::SignedAndSplit),
];
