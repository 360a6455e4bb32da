package shapes;

public final class Circle implements Shape {
    private final double radius;

    public Circle(double radius) {
        if (radius < 0) {
            throw new RuntimeException("negative radius");
        }
        this.radius = radius;
    }

    public double area() {
        return 3.141592653589793 * radius * radius;
    }
}
