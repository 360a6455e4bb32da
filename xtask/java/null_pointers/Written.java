import java.util.List;

/** What the generated programs do not have. */
public class Written extends Node {
    static class Failure extends RuntimeException { Node node; }
    enum Colour { RED }

    private void own() {}

    static void caseExplicit() { throw new NullPointerException(); }
    static void caseLiteral() { ((Node) null).run(); }
    static void casePrivate() { Written none = null; none.own(); }
    static void caseInner() { Colour colour = null; switch (colour) { case RED: any(); } }
    static void caseTextSwitch(Node node) { switch (node.text) { case "a": any(); } }
    static void caseUnboxing() { Integer boxed = null; cursor = boxed; }
    static void caseArrayClone(Node node) { if (coin()) node.ints.clone(); else node.grid.clone(); }
    static void caseForEach(Node[] row) { for (Node node : row) node.run(); List<Node> list = null; for (Node node : list) node.run(); }
    static void caseObjectMethod(Node node) { node.object.equals(node.text.concat("")); }
    static void caseBuilder() { StringBuilder builder = null; builder.append(new StringBuffer()); }
    static void caseFreshArray() { (new int[2][])[1][0] = 1; }
    static void caseFreshGrid() { cursor = (new Node[2][2])[1][0].index; }
    static void caseFreshObject() { new Node().left.run(); }
    static void caseLargeIndices() { Node[] many = new Node[40_000]; if (coin()) many[100].run(); if (coin()) many[300].run(); many[39_000].run(); }
    static void caseNarrowIndices(Node node) { node.nodes[node.bytes[0]].nodes[node.chars[1]].run(); }
    static void caseLongChain(Node node) { node.left.left.left.left.left.left.left.run(); }
    static void caseLongArrayChain(Node node) { node.grid[0][1].grid[2][3].grid[4][5].run(); }
    static void caseNestedIndices(Node[] row) { int[] a = {0}; row[a[a[a[a[a[a[a[a[0]]]]]]]]].run(); }
    static void caseCaught() { try { throw new Failure(); } catch (Failure failure) { failure.node.run(); } }
    static void caseStoredLater(Node node) { for (int round = 0; round < 9; round++) { node.run(); node = any(); } }
    static void caseStoredMeanwhile(Node node) { node.take("", 0, null, null, (node = null) == null ? null : null); }
    static void caseLambda(Node node) { Runnable task = () -> node.left.run(); task.run(); }
    void caseSuper() { super.next().run(); }
}
