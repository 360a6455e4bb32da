import java.util.Random;

/** Math, StrictMath and a seeded Random. */
public class Maths {
    public static void main(String[] args) {
        for (double x : new double[] {0, 0.5, 1, -1, 2, 10, 100, Double.NaN}) {
            System.out.println(Math.sqrt(x) + " " + Math.sin(x) + " " + Math.cos(x) + " " + Math.tan(x) + " "
                + Math.exp(x) + " " + Math.log(x) + " " + Math.log10(x) + " " + Math.pow(x, 1.5));
            System.out.println(Math.asin(x) + " " + Math.acos(x) + " " + Math.atan(x) + " " + Math.atan2(x, 3) + " "
                + Math.cbrt(x) + " " + Math.hypot(x, 4) + " " + Math.expm1(x) + " " + Math.log1p(x));
            System.out.println(Math.sinh(x) + " " + Math.cosh(x) + " " + Math.tanh(x) + " " + StrictMath.sin(x) + " "
                + StrictMath.log(x) + " " + StrictMath.log10(x) + " " + Math.IEEEremainder(x, 3));
            System.out.println(Math.floor(x) + " " + Math.ceil(-x) + " " + Math.rint(x) + " " + Math.round(x));
        }
        System.out.println(Math.pow(1, Double.NaN) + " " + Math.pow(-1, 1 / 0.0) + " " + Math.floorMod(-7, 3));
        double huge = 0x1.6ac5b262ca1ffp849;
        System.out.println(Math.abs(Math.cos(huge) - StrictMath.cos(huge)) <= Math.ulp(Math.cos(huge)));
        Random random = new Random(42);
        System.out.println(random.nextInt(100) + " " + random.nextLong() + " " + random.nextGaussian());
        System.out.println(Math.random() < 1);
        Math.addExact(Integer.MAX_VALUE, 1);
    }
}
