import java.lang.StackWalker.Option;
import java.lang.StackWalker.StackFrame;
import java.util.stream.Stream;

/** StackWalker: streams, several batches, nested walks, hidden frames and the caller's class. */
public class Walks {
    static final StackWalker WALKER = StackWalker.getInstance(Option.RETAIN_CLASS_REFERENCE);
    static class Callee { static Class<?> caller() { return WALKER.getCallerClass(); } }

    static void at(int depth, Runnable action) {
        if (depth == 0) action.run(); else at(depth - 1, action);
    }

    public static void main(String[] args) {
        at(1, () -> StackWalker.getInstance().forEach(System.out::println));
        at(100, () -> System.out.println("" + WALKER.walk(Stream::count)));
        at(20, () -> System.out.println(WALKER.walk(s -> s.skip(18).map(f -> f.getMethodName() + WALKER.walk(t -> t.limit(9).count())).toList()).toString()));
        at(0, () -> System.out.println("" + StackWalker.getInstance(Option.SHOW_HIDDEN_FRAMES).walk(Stream::count)));
        StackFrame top = WALKER.walk(Stream::findFirst).get();
        System.out.println(top.getDeclaringClass() + " " + top.getClassName() + " " + top.getFileName() + " " + top.getLineNumber()
            + " " + top.getByteCodeIndex() + " " + top.isNativeMethod() + " " + top.getDescriptor());
        System.out.println(Callee.caller());
        try { WALKER.getCallerClass(); } catch (IllegalCallerException e) { System.out.println(e); }
        try { WALKER.walk(s -> s).count(); } catch (IllegalStateException e) { System.out.println(e); }
        try { StackWalker.getInstance().walk(Stream::findFirst).get().getDeclaringClass(); } catch (UnsupportedOperationException e) { System.out.println(e); }
        WALKER.walk(s -> { throw new IllegalStateException("inside"); });
    }
}
