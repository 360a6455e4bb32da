/** Default, private and static interface methods, diamonds, and inherited implementations. */
public class InterfaceCalls {
    interface Top { default String who() { return "top" + hidden(); } private String hidden() { return "!"; } static int one() { return 1; } }
    interface Left extends Top { default String who() { return "left " + Top.super.who(); } }
    interface Right extends Top {}
    interface Again extends Top { String who(); }
    static class Diamond implements Right, Left {}
    static class Plain { public String who() { return "plain"; } }
    static class Inherits extends Plain implements Left {}
    static abstract class Half implements Again { String ask() { return who(); } }
    static class Whole extends Half { public String who() { return "whole"; } public String toString() { return "Whole"; } }

    public static void main(String[] args) {
        for (Top top : new Top[] {new Diamond(), new Inherits(), new Whole(), new Right() {}}) System.out.println(top.who());
        Top whole = new Whole();
        System.out.println(new Whole().ask() + " " + new Diamond().who() + " " + Top.one() + " " + whole.toString());
    }
}
