// Compiled over the classes of LinkageErrors.java. Its class Deleted is then deleted.

class Changed {
    static int nowStaticField;
    int nowInstanceField;
    private int nowPrivateField;
    final int nowFinalField = 1;
    static void nowStatic() {}
    void nowInstance() {}
    private void nowPrivate() {}
    static void call(Growing it) { it.added(1); }
    static void call(GrowingBase it) { it.added(); }
}

abstract class NowAbstract {}
interface NowInterface { void run(); }
class NowClass { void run() {} }
interface Growing { String added(int n); }
abstract class GrowingBase { abstract void added(); }
class NoLongerRunnable {}
final class NowFinal {}
