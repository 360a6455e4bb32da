import java.io.PrintWriter;
import java.io.StringWriter;

/** Chains of causes, a cycle, and throwables that hide their traces. */
public class UncaughtCauses {
    static class Own extends Exception {
        int depth = -5;
        Own(Throwable cause) { super("own", cause); }
    }

    static void fail(int depth) throws Exception {
        if (depth == 0) throw new java.io.IOException("root");
        try { fail(depth - 1); } catch (Exception e) { throw new Own(e); }
    }

    public static void main(String[] args) throws Exception {
        Exception a = new Exception("a"), b = new Exception("b", a);
        a.initCause(b);
        StringWriter text = new StringWriter();
        a.printStackTrace(new PrintWriter(text));
        System.out.print(text);
        new Error("quiet", null, false, false) {}.printStackTrace(System.out);
        StackTraceElement top = a.getStackTrace()[0];
        System.out.println(top.getClassName() + " " + top.getMethodName() + " " + top.getLineNumber() + " " + top.getModuleName());
        System.out.println(Thread.currentThread().getStackTrace()[1]);
        fail(2);
    }
}
