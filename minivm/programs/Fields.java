/** Fields of each type, inherited and hidden, keep their values across collections. */
public class Fields {
    interface Constants { int ANSWER = 42; Object MARK = new StringBuilder("mark"); }
    static class Base implements Constants { byte b = -2; Object first = "first"; long l = -3; static short count = -9; }
    static class Middle extends Base { boolean z = true; char c = '\uffff'; int[] array = {1}; byte b = 7; }
    static class Leaf extends Middle { short s = -4; float f = 1.5f; double d = -2.5; Base next = new Base(); volatile int v = 6; }

    public static void main(String[] args) {
        Leaf leaf = new Leaf();
        System.gc();
        System.out.println(leaf.b + " " + ((Base) leaf).b + " " + leaf.first + " " + leaf.l + " " + leaf.z);
        System.out.println((int) leaf.c + " " + leaf.array[0] + " " + leaf.s + " " + leaf.f + " " + leaf.d);
        System.out.println(leaf.next.l + " " + leaf.v + " " + Leaf.count + " " + Leaf.ANSWER + " " + Leaf.MARK);
    }
}
