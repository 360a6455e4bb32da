record Point(int x, int y) {}
var points = IntStream.range(0, 100).mapToObj(n -> new Point(n % 7, n % 11)).toList();
int weight(Point point) { return point.x() * point.y(); }
System.out.println(points.stream().mapToInt(point -> weight(point)).summaryStatistics());
int weight(Point point) { return point.x() + point.y(); }
System.out.println(points.stream().mapToInt(point -> weight(point)).sum());
String wrong = 1;
/methods
/exit
