import com.sun.net.httpserver.*;
import java.io.IOException;
import java.net.*;
import java.net.http.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.zip.*;

/** The JDK's HTTP server on the loopback address, under load from its HTTP client. */
public class Served {
    static final int CLIENTS = 8, REQUESTS = 250;

    static void compress(HttpExchange exchange) throws IOException {
        byte[] body = exchange.getRequestBody().readAllBytes();
        exchange.sendResponseHeaders(200, 0);
        try (var out = new GZIPOutputStream(exchange.getResponseBody())) {
            out.write(body);
        }
    }

    static long ask(HttpClient http, URI address, int client) throws Exception {
        var sum = new CRC32();
        for (int n = 0; n < REQUESTS; n++) {
            var body = HttpRequest.BodyPublishers.ofString((client + " asks " + n + "\n").repeat(n));
            var response = http.send(HttpRequest.newBuilder(address).POST(body).build(), HttpResponse.BodyHandlers.ofInputStream());
            try (var in = response.body()) {
                sum.update(new GZIPInputStream(new java.io.ByteArrayInputStream(in.readAllBytes())).readAllBytes());
            }
        }
        return sum.getValue();
    }

    public static void main(String[] args) throws Exception {
        System.setProperty("sun.net.httpserver.nodelay", "true");
        var pool = Executors.newCachedThreadPool();
        var server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), CLIENTS);
        server.createContext("/", Served::compress);
        server.setExecutor(pool);
        server.start();

        var http = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).proxy(HttpClient.Builder.NO_PROXY).build();
        var address = URI.create("http://127.0.0.1:" + server.getAddress().getPort());
        var clients = new ArrayList<Future<Long>>();
        for (int n = 0; n < CLIENTS; n++) {
            int client = n;
            clients.add(pool.submit(() -> ask(http, address, client)));
        }
        try {
            for (var client : clients) System.out.println(client.get());
        } finally {
            server.stop(0);
            pool.shutdown();
        }
    }
}
