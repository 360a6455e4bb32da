import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** What the JDK's own classes seldom have, for the comparison with javap. */
public sealed interface Rarities<@Rarities.Use T extends @Rarities.Use Object> {
    @Retention(RetentionPolicy.RUNTIME)
    @Target({ElementType.TYPE_USE, ElementType.TYPE_PARAMETER})
    @interface Use {}

    @interface Values {
        byte small() default -1;
        short medium() default 2;
        char letter() default 'c';
        long large() default 1L << 40;
        float single() default 1e-10f;
        double[] doubles() default {0.5, Double.NaN, Double.MIN_VALUE};
        Class<?> type() default int[].class;
        Retention nested() default @Retention(RetentionPolicy.CLASS);
        String text() default "tab\t quote\" nul\0 half\ud800";
    }

    record Pair<T>(@Use T first, @Values(medium = 3, text = "x") List<@Use ? extends @Use T[]> rest)
            implements @Use Rarities<T> {
        <@Use U extends @Use Number> @Use Object run(@Use Pair<T> this, @Values @Use int count)
                throws @Use Exception {
            @Use Object local = new @Use ArrayList<@Use String>(count);
            Supplier<Object> make = @Use Object::new;
            count += 1000;
            try (@Use AutoCloseable resource = (@Use AutoCloseable) local) {
                return local instanceof @Use List ? List.<@Use String>of() : new int[count][2];
            } catch (@Use RuntimeException thrown) {
                return make;
            }
        }
    }
}
