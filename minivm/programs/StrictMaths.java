import java.util.List;
import java.util.Random;
import java.util.function.DoubleBinaryOperator;

/** StrictMath is specified bit for bit. Other libraries differ on up to a tenth of these arguments. */
public class StrictMaths {
    public static void main(String[] args) {
        List<DoubleBinaryOperator> functions = List.of(
            (x, y) -> StrictMath.sin(x), (x, y) -> StrictMath.cos(x), (x, y) -> StrictMath.tan(x),
            (x, y) -> StrictMath.asin(x), (x, y) -> StrictMath.acos(x), (x, y) -> StrictMath.atan(x),
            (x, y) -> StrictMath.sinh(x), (x, y) -> StrictMath.cosh(x), (x, y) -> StrictMath.tanh(x),
            (x, y) -> StrictMath.log(x), (x, y) -> StrictMath.log10(x), (x, y) -> StrictMath.log1p(x),
            (x, y) -> StrictMath.exp(x), (x, y) -> StrictMath.expm1(x), (x, y) -> StrictMath.sqrt(x),
            StrictMath::atan2, StrictMath::IEEEremainder, StrictMath::pow, StrictMath::hypot);
        Random random = new Random(1);
        for (DoubleBinaryOperator function : functions) {
            long hash = 0;
            for (int round = 0; round < 1000; round++) {
                double x = (random.nextDouble() - 0.3) * (1 << round % 6), y = random.nextDouble() - 0.5;
                hash = 31 * hash + Double.doubleToLongBits(function.applyAsDouble(x, y));
            }
            System.out.println(hash);
        }
    }
}
