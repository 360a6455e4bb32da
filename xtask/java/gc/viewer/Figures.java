import com.tagtraum.perf.gcviewer.imp.DataReaderFacade;
import com.tagtraum.perf.gcviewer.model.GCModel;
import com.tagtraum.perf.gcviewer.model.GcResourceFile;
import java.util.logging.LogManager;

/** For each log, prints GCViewer's pauses, their total and maximum, and its time to read, in microseconds. */
public class Figures {
    public static void main(String[] logs) throws Exception {
        LogManager.getLogManager().reset();
        for (String log : logs) {
            long start = System.nanoTime();
            GCModel model = new DataReaderFacade().loadModel(new GcResourceFile(log));
            long micros = (System.nanoTime() - start) / 1000;
            var pauses = model.getPause();
            System.out.println(pauses.getN() + " " + Math.round(pauses.getSum() * 1e6) + " "
                    + Math.round(pauses.getMax() * 1e6) + " " + micros);
        }
    }
}
