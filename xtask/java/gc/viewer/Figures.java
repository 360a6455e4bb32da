import com.tagtraum.perf.gcviewer.imp.DataReaderException;
import com.tagtraum.perf.gcviewer.imp.DataReaderFacade;
import com.tagtraum.perf.gcviewer.model.GCModel;
import com.tagtraum.perf.gcviewer.model.GcResourceFile;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.util.logging.LogManager;

/**
 * For each log, prints the number of GCViewer's pauses, their total and maximum, and the CPU time of
 * the thread that read it, in microseconds. What it calls VM operations, the rest of the time
 * stopped at safepoints, is left out. A log that it refuses has no pauses.
 */
public class Figures {
    public static void main(String[] logs) {
        LogManager.getLogManager().reset();
        System.setErr(new PrintStream(OutputStream.nullOutputStream()));
        var threads = ManagementFactory.getThreadMXBean();
        for (String log : logs) {
            long start = threads.getCurrentThreadCpuTime();
            GCModel model = new GCModel();
            try {
                model = new DataReaderFacade().loadModel(new GcResourceFile(log));
            } catch (DataReaderException refused) {
                // The empty model says so.
            }
            long micros = (threads.getCurrentThreadCpuTime() - start) / 1000;
            var some = model.getGCPause();
            var full = model.getFullGCPause();
            System.out.println((some.getN() + full.getN()) + " " + Math.round((some.getSum() + full.getSum()) * 1e6)
                    + " " + Math.round(Math.max(some.getMax(), full.getMax()) * 1e6) + " " + micros);
        }
    }
}
