/** When, and in which order, classes are initialised. */
public class InitializationOrder {
    static int say(String what) { System.out.println(what); return 1; }
    interface Plain { int X = say("Plain"); }
    interface WithDefault { int Y = say("WithDefault"); default void m() {} }
    static class Parent { static int inherited = say("Parent"); { say("parent instance"); } }
    static class Child extends Parent implements Plain, WithDefault { static final int CONSTANT = 3; static { say("Child"); } }
    static class A { static int value = B.value + 1; }
    static class B { static int value = A.value + 10; }
    static class Lazy { static { say("Lazy"); } }

    public static void main(String[] args) throws Exception {
        say("constant " + Child.CONSTANT);
        say("array " + new Child[1].length + " " + Child.class.getName());
        say("inherited " + Child.inherited);
        new Child();
        say("plain " + Child.X);
        say(A.value + " " + B.value);
        Class.forName("InitializationOrder$Lazy");
    }
}
