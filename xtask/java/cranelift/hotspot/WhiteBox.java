package jdk.test.whitebox;

import java.lang.reflect.Executable;

/** The part of HotSpot's testing interface that {@code CompileModule} uses. HotSpot knows it by this name. */
public final class WhiteBox {
    static {
        registerNatives();
    }

    private static native void registerNatives();

    public native int deoptimizeMethod0(Executable method, boolean osr);

    public native boolean enqueueMethodForCompilation0(Executable method, int level, int offset);

    public native boolean enqueueInitializerForCompilation0(Class<?> owner, int level);
}
