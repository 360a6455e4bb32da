//! Programs that do without the class `Opt`, or that only seem to.

use super::programs::{Program, program};

const fn without_opt(name: &'static str, main: &'static str, members: &'static str) -> Program {
    program(name, main, &["class Lib {}", "class Opt { public static void use() {} }"])
        .then(&["class Lib {}"])
        .with(members)
}

const FLAGS: &str = r#"static final boolean HAS, LACKS, OTHER = "".isEmpty(); static boolean late, mutable;
    static Class<?> type; static Boolean lazy;
    static { boolean has; try { type = Class.forName("@.lib.Opt"); has = mutable = true; } catch (Exception e) { has = false; } HAS = has; LACKS = !has; }
    static { late = true; try { new Opt(); } catch (LinkageError e) { late = false; } }
    static boolean has() { try { Opt.use(); return true; } catch (LinkageError e) { return false; } }
    static boolean lacks() { return !has(); }
    static boolean lazily() { if (lazy == null) { try { f(); lazy = true; } catch (NoClassDefFoundError e) { lazy = false; } } return lazy; }
    static boolean isPresent(String name, ClassLoader loader) { try { Class.forName(name, false, loader); return true; } catch (Throwable e) { return false; } }
    static Class<?> orObject(String name) { try { return Class.forName(name); } catch (Exception e) { return Object.class; } }
    static class Setter { static void set() { mutable = true; } }
    static class Config { final boolean has = isPresent("@.lib.Opt", null); }
    static class Finder extends ClassLoader { protected Class<?> findClass(String name) { return Object.class; } }
    static class Fast implements Runnable { public void run() { Opt.use(); } }
    static void lookUp() { try { Class.forName("@.lib.Opt"); f(); } catch (ClassNotFoundException e) {} }
    static void ask() { if (isPresent("@.lib.Opt", Main.class.getClassLoader())) f(); }
    static void askAnother() throws Exception { try { new Finder().loadClass("@.lib.Opt"); f(); } catch (ClassNotFoundException e) {} }
    static void askWithDefault() { if (orObject("@.lib.Opt") != null) f(); }
    static void f() { Opt.use(); }"#;

const LATER: &str = "static Runnable kept; static Object object;
    static class Shown { public String toString() { Opt.use(); return null; } }
    static class Keeper { Keeper() { kept = () -> Opt.use(); } }
    static class Leaker extends Shown { Leaker() { object = this; } }
    static class Copy extends Shown implements Cloneable { Object copy() throws Exception { return clone(); } }
    static void keep() { kept = () -> Opt.use(); }
    static void keepAfterFailing() { f(); kept = () -> Opt.use(); }
    static Runnable make() { return () -> Opt.use(); }
    static void runHere() { Runnable r = () -> Opt.use(); r.run(); }
    static void call(Runnable r) { r.run(); }
    static void store(Runnable r) { kept = r; }
    static void f() { Opt.use(); }";

const HANDLERS: &str =
    "static Throwable failure; static java.util.List<Error> errors = new java.util.ArrayList<>();
    static void note() { try { Opt.use(); } catch (LinkageError e) { failure = e; } }
    static Throwable failure() { return failure; }
    static Error attempt() { try { Opt.use(); return null; } catch (LinkageError e) { return e; } }
    static void die(Throwable e) { e.printStackTrace(); System.exit(1); }
    static int status() { try { f(); return 0; } catch (LinkageError e) { e.printStackTrace(); return 2; } }
    static void tryTo(Runnable r) { try { r.run(); } catch (LinkageError e) {} }
    static void tell(java.util.function.Consumer<Error> c) { try { f(); } catch (LinkageError e) { c.accept(e); } }
    static void finish() { boolean ok = false; try { f(); ok = true; } finally { if (!ok) die(new NoClassDefFoundError()); } }
    static void link() { System.loadLibrary(\"none\"); }
    static void throwIfFatal(Throwable e) { if (e instanceof VirtualMachineError) throw (Error) e; }
    static void throwIfError(Throwable e) { if (e instanceof Error) throw (Error) e; }
    static class Exiter { Exiter() { try { Opt.use(); } catch (LinkageError e) { die(e); } } }
    static void f() { Opt.use(); }";

#[rustfmt::skip]
pub const ALL: &[Program] = &[
    without_opt("behind a flag", "if (HAS) f();", FLAGS),
    without_opt("before a flag", "f(); if (HAS) f();", FLAGS),
    without_opt("on the other side of a flag", "if (!HAS) f();", FLAGS),
    without_opt("behind a copy of a flag", "boolean has = HAS; if (has && a.length == 0) f();", FLAGS),
    without_opt("behind a flag for the lack", "if (LACKS) f();", FLAGS),
    without_opt("behind its negation", "if (LACKS) return; f();", FLAGS),
    without_opt("behind an unrelated flag", "if (OTHER) f();", FLAGS),
    without_opt("behind a flag that is cleared", "if (late) f();", FLAGS),
    without_opt("behind a flag that is not final", "if (mutable) f();", FLAGS),
    without_opt("behind a flag that another class sets", "Setter.set(); if (mutable) f();", FLAGS),
    without_opt("behind a class object", "if (type != null) f();", FLAGS),
    without_opt("behind a flag of an instance", "if (new Config().has) f();", FLAGS),
    without_opt("behind a test", "if (has()) new Opt();", FLAGS),
    without_opt("behind a test for the lack", "if (lacks()) f();", FLAGS),
    without_opt("behind a test that keeps its answer", "if (lazily()) f();", FLAGS),
    without_opt("behind a look-up", "lookUp();", FLAGS),
    without_opt("behind a helper that looks up", "ask();", FLAGS),
    without_opt("behind a look-up in another loader", "askAnother();", FLAGS),
    without_opt("behind a look-up with a default", "askWithDefault();", FLAGS),
    without_opt("an object that is made behind a flag", "Runnable r = HAS ? new Fast() : () -> {}; r.run();", FLAGS),

    without_opt("a lambda kept by a guarded call", "try { keep(); } catch (LinkageError e) {} kept.run();", LATER),
    without_opt("a lambda kept by a guarded constructor", "try { new Keeper(); } catch (Throwable e) { e.getCause(); } kept.run();", LATER),
    without_opt("a lambda returned by a guarded call", "Runnable r = null; try { r = make(); } catch (LinkageError e) {} r.run();", LATER),
    without_opt("a lambda that is never made", "try { keepAfterFailing(); } catch (LinkageError e) { kept = () -> {}; } kept.run();", LATER),
    without_opt("a lambda run in a guarded call", "try { runHere(); } catch (LinkageError e) {}", LATER),
    without_opt("a lambda run under its handler", "Runnable r = () -> Opt.use(); try { r.run(); } catch (LinkageError e) {}", LATER),
    without_opt("a lambda run after its handler", "Runnable r = null; try { r = () -> Opt.use(); r.run(); } catch (LinkageError e) {} r.run();", LATER),
    without_opt("a lambda given to a helper that runs it", "try { call(() -> Opt.use()); } catch (LinkageError e) {}", LATER),
    without_opt("a lambda given to a helper that keeps it", "try { store(() -> Opt.use()); } catch (LinkageError e) {} kept.run();", LATER),
    without_opt("a stream that ends under its handler", "try { java.util.stream.Stream.of(1).peek(x -> Opt.use()).toList(); } catch (LinkageError e) {}", LATER),
    without_opt("a stream that ends after its handler", "java.util.stream.Stream<?> s = null; try { s = java.util.stream.Stream.of(1).peek(x -> Opt.use()); } catch (LinkageError e) {} s.toList();", LATER),
    without_opt("a callback under its handler", "try { String.valueOf(new Shown()); } catch (LinkageError e) {}", LATER),
    without_opt("a callback after its handler", "Object o = null; try { o = new Shown(); } catch (LinkageError e) {} o.toString();", LATER),
    without_opt("a callback on a clone", "try { object = new Copy().copy(); } catch (LinkageError e) {} object.toString();", LATER),
    without_opt("a callback on a key", "var map = new java.util.HashMap<>(); try { map.computeIfAbsent(new Shown(), k -> 1); } catch (LinkageError e) {} map.toString();", LATER),
    without_opt("a callback on an object that keeps itself", "try { new Leaker(); } catch (LinkageError e) {} object.toString();", LATER),

    without_opt("an error that is kept", "note();", HANDLERS),
    without_opt("an error that is kept and printed", "note(); if (failure != null) System.out.println(failure);", HANDLERS),
    without_opt("an error that is kept and thrown", "note(); if (failure != null) throw failure;", HANDLERS),
    without_opt("an error that is got and wrapped", "note(); if (failure() != null) throw new IllegalStateException(failure());", HANDLERS),
    without_opt("an error that is returned and thrown", "Error e = attempt(); if (e != null) throw e;", HANDLERS),
    without_opt("an error in a variable", "Error kept = null; for (int i = 0; i < 2; i++) { try { f(); } catch (LinkageError e) { kept = e; } } if (kept != null) throw new IllegalStateException(kept);", HANDLERS),
    without_opt("an error in a list", "try { f(); } catch (LinkageError e) { errors.add(e); } if (!errors.isEmpty()) throw errors.get(0);", HANDLERS),
    without_opt("an error in a captured array", "Error[] kept = {null}; Runnable r = () -> { try { f(); } catch (LinkageError e) { kept[0] = e; } }; r.run(); if (kept[0] != null) throw kept[0];", HANDLERS),
    without_opt("an error given to a callback", "tell(e -> { throw e; });", HANDLERS),
    without_opt("an exit in a finally", "try { finish(); } catch (LinkageError e) {}", HANDLERS),
    without_opt("a finally that returns", "try { f(); } finally { return; }", HANDLERS),
    without_opt("an error in a future", "var done = new java.util.concurrent.CompletableFuture<>(); try { f(); } catch (LinkageError e) { done.completeExceptionally(e); } done.exceptionally(e -> { die(e); return null; });", HANDLERS),
    without_opt("an exit after the handler", "boolean ok = false; try { f(); ok = true; } catch (LinkageError e) { e.printStackTrace(); } if (!ok) System.exit(1);", HANDLERS),
    without_opt("an exit that comes anyway", "try { f(); } catch (LinkageError e) {} System.exit(0);", HANDLERS),
    without_opt("an exit within a handler for anything", "try { try { Opt.use(); } catch (LinkageError e) { die(e); } } catch (Throwable e) {}", HANDLERS),
    without_opt("an exit in a guarded constructor", "try { new Exiter(); } catch (Throwable e) { e.getCause(); }", HANDLERS),
    without_opt("a call under a silent handler for anything", "try { f(); } catch (Throwable e) {}", HANDLERS),
    without_opt("a helper that throws other errors", "try { Opt.use(); } catch (Throwable e) { throwIfFatal(e); }", HANDLERS),
    without_opt("a helper that throws this error", "try { Opt.use(); } catch (Throwable e) { throwIfError(e); }", HANDLERS),
    without_opt("a handler that wraps on one path", "try { f(); } catch (LinkageError e) { if (a.length == 0) throw new IllegalStateException(e); }", HANDLERS),
    without_opt("an error that becomes the status", "System.exit(status());", HANDLERS),
    without_opt("an error that an earlier handler throws", "try { f(); } catch (NoClassDefFoundError e) { throw e; } catch (LinkageError e) {}", HANDLERS),
    without_opt("an error that an inner handler throws", "try { try { f(); } catch (NoClassDefFoundError e) { throw e; } } catch (LinkageError e) {}", HANDLERS),
    without_opt("a lambda given to a helper that guards it", "tryTo(() -> Opt.use());", HANDLERS),
    without_opt("an object that is only used under a handler", "Runnable r = new Runnable() { public void run() { f(); } }; try { r.run(); } catch (LinkageError e) {}", HANDLERS),
    without_opt("a fallback that is not needed", "try { new Lib().toString(); } catch (NoSuchMethodError e) { f(); }", HANDLERS),
    without_opt("a fallback that a callee needs", "try { f(); } catch (NoClassDefFoundError e) { new Opt(); }", HANDLERS),
    without_opt("a fallback that native code needs", "try { link(); } catch (LinkageError e) { f(); }", HANDLERS),
];
