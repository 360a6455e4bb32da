import java.util.Arrays;

/** What a Class object knows about itself. */
public class ClassNames {
    private static final class Nested implements Cloneable {
        int[] data = {1};
        public Nested clone() throws CloneNotSupportedException { return (Nested) super.clone(); }
    }
    protected class Inner {}

    public static void main(String[] args) throws Exception {
        class Local {}
        Class<?>[] classes = {ClassNames.class, Nested.class, Inner.class, Local.class, new Object() {}.getClass(), int.class,
            void.class, long[][].class, Nested[].class, java.util.Map.Entry.class};
        for (Class<?> c : classes) {
            System.out.println(c + " '" + c.getSimpleName() + "' " + c.getCanonicalName() + " " + c.getTypeName() + " "
                + c.getSuperclass() + " " + c.getModifiers() + " " + c.getComponentType() + " " + c.getEnclosingClass() + " "
                + c.getPackageName() + Arrays.toString(c.getInterfaces()) + Object.class.isAssignableFrom(c));
        }
        Nested nested = new Nested();
        System.out.println((nested.clone().data == nested.data) + " " + Nested.class.isInstance(nested));
        try { Class.forName("no.Such"); } catch (ClassNotFoundException e) { System.out.println(e); }
        new ClassNames().clone();
    }
}
