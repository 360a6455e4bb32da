package shapes;

public final class Drawing {
    private final Shape[] shapes = new Shape[16];
    private int count;

    public boolean add(int corners, int size) {
        try {
            Shape shape = make(corners, size);
            synchronized (this) {
                shapes[count++] = shape;
            }
            return true;
        } catch (RuntimeException refused) {
            return false;
        }
    }

    public Shape largest() {
        Shape largest = null;
        for (int i = 0; i < count; i++) {
            if (largest == null || shapes[i].isLargerThan(largest)) {
                largest = shapes[i];
            }
        }
        return largest;
    }

    private static Shape make(int corners, int size) {
        switch (corners) {
            case 0:
                return new Circle(size);
            case 4:
                Rectangle rectangle = size % 2 == 0 ? new Box(size) : new Rectangle(size, 2 * size);
                return rectangle;
            default:
                throw new RuntimeException("no such shape");
        }
    }
}
