import java.lang.StackWalker.Option;
import java.lang.invoke.MethodHandles;

/** Prints one stack twice: with reflection frames, and after a form feed without them. */
public class ReflectiveWalk {
    public ReflectiveWalk() throws Throwable {
        MethodHandles.lookup().unreflect(ReflectiveWalk.class.getMethod("print")).invokeWithArguments();
    }

    public static void construct() throws Exception {
        ReflectiveWalk.class.getConstructor().newInstance();
    }

    public static void print() {
        StackWalker.getInstance(Option.SHOW_REFLECT_FRAMES).forEach(ReflectiveWalk::printFrame);
        System.out.print('\f');
        StackWalker.getInstance().forEach(ReflectiveWalk::printFrame);
    }

    private static void printFrame(StackWalker.StackFrame frame) {
        System.out.println(frame.getClassName().replace('.', '/') + " " + frame.getMethodName());
    }

    public static void main(String[] args) throws Exception {
        ReflectiveWalk.class.getMethod("construct").invoke(null);
    }
}
