/** Uses classes that have changed since it was compiled: see changed/Changed.java. */
public class LinkageErrors {
    static void attempt(Runnable action) {
        try { action.run(); } catch (LinkageError e) { e.printStackTrace(); }
    }

    static native void unbound(int[] a, String b);

    public static void main(String[] args) {
        Changed it = new Changed();
        attempt(() -> it.removed(1, new String[0]));
        attempt(() -> it.removedField++);
        attempt(() -> it.nowStatic());
        attempt(() -> Changed.nowInstance());
        attempt(() -> it.nowStaticField++);
        attempt(() -> Changed.nowInstanceField++);
        attempt(() -> it.nowPrivate());
        attempt(() -> it.nowPrivateField++);
        attempt(() -> it.nowFinalField++);
        attempt(() -> new NowAbstract());
        attempt(() -> ((NowInterface) null).run());
        attempt(() -> ((NowClass) null).run());
        attempt(() -> Changed.call(new Lagging()));
        attempt(() -> Changed.call(new LaggingHeir()));
        attempt(() -> { Runnable runnable = new NoLongerRunnable(); runnable.run(); });
        attempt(() -> unbound(null, null));
        // The wording of these is the VM's own, as are the class loader's frames in a cause.
        try { new HeirOfFinal(); } catch (LinkageError e) { System.out.println(e.getClass()); }
        try { new Deleted(); } catch (LinkageError e) { System.out.println(e + " " + e.getCause()); }
        Object none = null;
        System.out.println(none instanceof Deleted);
        it.removed(2, null);
    }
}

class Changed {
    int removedField, nowStaticField, nowPrivateField, nowFinalField;
    static int nowInstanceField;
    long removed(int a, String[] b) { return 0; }
    void nowStatic() {}
    static void nowInstance() {}
    void nowPrivate() {}
    static void call(Growing it) {}
    static void call(GrowingBase it) {}
}

class NowAbstract {}
class NowInterface { void run() {} }
interface NowClass { void run(); }
interface Growing {}
abstract class GrowingBase {}
class Lagging implements Growing {}
class LaggingHeir extends GrowingBase {}
class NoLongerRunnable implements Runnable { public void run() {} }
class NowFinal {}
class HeirOfFinal extends NowFinal {}
class Deleted {}
