/** Overriding, super calls, private methods, bridges, and calls during construction. */
public class VirtualCalls {
    static abstract class Animal {
        Animal() { System.out.println("born " + name()); }
        abstract String name();
        private String secret() { return "animal"; }
        Object self() { return secret(); }
        static String kind() { return "static animal"; }
        final String tag() { return "<" + name() + ">"; }
    }
    static class Dog extends Animal {
        String name = "rex";
        String name() { return name; }
        String secret() { return "dog"; }
        @Override String self() { return super.self() + "+" + secret(); }
        static String kind() { return "static dog"; }
    }
    static class Quiet extends Dog {}
    static class Puppy extends Quiet { String name() { return "little " + super.name(); } }

    public static void main(String[] args) {
        for (Animal animal : new Animal[] {new Dog(), new Puppy()}) {
            System.out.println(animal.tag() + " " + animal.self() + " " + animal.secret());
        }
        System.out.println(Puppy.kind() + " " + Animal.kind());
        Object array = new int[0];
        System.out.println(array.equals(array) + " " + (array.hashCode() == System.identityHashCode(array)));
    }
}
