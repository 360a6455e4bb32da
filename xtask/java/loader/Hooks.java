import java.lang.invoke.CallSite;
import java.lang.invoke.ConstantCallSite;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;

/** What the code of a scenario calls to be heard, or to wait for the other racer. */
public class Hooks {
    static final List<String> notes = new CopyOnWriteArrayList<>();
    private static final CyclicBarrier meeting = new CyclicBarrier(2);

    public static void note(String text) {
        notes.add(text);
    }

    public static void meet() throws Exception {
        meeting.await(2, TimeUnit.MINUTES);
    }

    public static CallSite site() {
        return new ConstantCallSite(MethodHandles.empty(MethodType.methodType(void.class)));
    }
}
