package shapes;

public final class Box extends Rectangle {
    public Box(long side) {
        super(side, side);
    }

    public long side() {
        return width;
    }
}
