/** Allocates many times the heap's size, around a tree that must survive. */
public class Churn {
    record Tree(Tree left, Tree right, int value) {
        static Tree of(int depth) { return depth == 0 ? null : new Tree(of(depth - 1), of(depth - 1), depth); }
        static int sum(Tree tree) { return tree == null ? 0 : sum(tree.left) + sum(tree.right) + tree.value; }
    }

    public static void main(String[] args) {
        Tree kept = Tree.of(8);
        int hash = System.identityHashCode(kept);
        byte[][] recent = new byte[4][];
        long total = 0;
        for (int i = 0; i < 2000; i++) {
            byte[] block = recent[i % 4] = new byte[100_000 + i];
            total += block[i] + block.length;
            block[i + 1] = 1;
        }
        System.out.println(total + " " + Tree.sum(kept) + " " + (hash == System.identityHashCode(kept)));
    }
}
