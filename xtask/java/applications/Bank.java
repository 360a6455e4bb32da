import java.sql.*;
import java.util.*;
import java.util.concurrent.*;
import org.h2.tools.Server;

/** Clients move money between the accounts of an H2 server on the loopback address, all at once. */
public class Bank {
    static final int ACCOUNTS = 50, CLIENTS = 4, TRANSFERS = 500;

    static Void transfer(String url, int client) throws SQLException {
        var random = new Random(client);
        try (var connection = DriverManager.getConnection(url);
                var change = connection.prepareStatement("update account set balance = balance + ? where id = ?");
                var log = connection.prepareStatement("insert into transfer values (?, ?, ?)")) {
            connection.setAutoCommit(false);
            for (int round = 0; round < TRANSFERS; round++) {
                // The lower account is locked first, so that no two clients wait for each other.
                int[] accounts = random.ints(2, 0, ACCOUNTS).sorted().toArray();
                int amount = random.nextInt(200) - 100;
                update(change, -amount, accounts[0]);
                update(change, amount, accounts[1]);
                update(log, client, accounts[1], amount);
                if (round % 10 == 0) connection.rollback();
                else connection.commit();
            }
        }
        return null;
    }

    static void update(PreparedStatement statement, int... values) throws SQLException {
        for (int i = 0; i < values.length; i++) statement.setInt(i + 1, values[i]);
        statement.executeUpdate();
    }

    static void print(Statement statement, String query) throws SQLException {
        try (var rows = statement.executeQuery(query)) {
            while (rows.next()) System.out.println(rows.getString(1) + " " + rows.getString(2));
        }
    }

    public static void main(String[] args) throws Exception {
        System.setProperty("h2.bindAddress", "127.0.0.1");
        var server = Server.createTcpServer("-tcpPort", "0", "-baseDir", ".", "-ifNotExists").start();
        String url = "jdbc:h2:tcp://127.0.0.1:" + server.getPort() + "/bank;LOCK_TIMEOUT=60000";
        try (var connection = DriverManager.getConnection(url); var statement = connection.createStatement()) {
            statement.execute("create table account(id int primary key, balance int) as select x, 1000"
                    + " from system_range(0, " + (ACCOUNTS - 1) + ")");
            statement.execute("create table transfer(client int, account int references account, amount int)");
            var pool = Executors.newFixedThreadPool(CLIENTS);
            var clients = new ArrayList<Future<Void>>();
            for (int n = 0; n < CLIENTS; n++) {
                int client = n;
                clients.add(pool.submit(() -> transfer(url, client)));
            }
            pool.shutdown();
            for (var client : clients) client.get();
        } finally {
            server.stop();
        }
        try (var connection = DriverManager.getConnection("jdbc:h2:./bank"); var statement = connection.createStatement()) {
            print(statement, "select count(*), sum(balance) from account");
            print(statement, "select client, avg(cast(amount as decimal)) from transfer group by client order by 1");
            print(statement, "select balance, count(*) from account join transfer on id = account"
                    + " group by id order by 1 desc, 2 limit 5");
        }
    }
}
