package shapes;

public class Rectangle implements Shape {
    protected final long width;
    protected final long height;

    public Rectangle(long width, long height) {
        this.width = width;
        this.height = height;
    }

    public double area() {
        return width * height;
    }
}
