import java.sql.*;
import org.sqlite.Function;

/** SQLite through JNI: text, blobs and errors one way, and functions written in Java the other. */
public class Ledger {
    public static void main(String[] args) throws Exception {
        try (var connection = DriverManager.getConnection("jdbc:sqlite:ledger.db"); var statement = connection.createStatement()) {
            Function.create(connection, "backwards", new Function() {
                @Override
                protected void xFunc() throws SQLException {
                    result(new StringBuilder(value_text(0)).reverse().toString());
                }
            });
            statement.execute("create table entry(id integer primary key, note text, data blob, amount real)");
            connection.setAutoCommit(false);
            try (var insert = connection.prepareStatement("insert into entry values (?, ?, ?, ?)")) {
                for (int id = 0; id < 20_000; id++) {
                    insert.setInt(1, id);
                    insert.setString(2, "n\u00e9e \ud83d\ude00 " + id * 7919 % 1000);
                    insert.setBytes(3, new byte[id % 3000]);
                    insert.setDouble(4, id / 8.0);
                    insert.executeUpdate();
                }
            }
            connection.commit();
            var rows = statement.executeQuery("select backwards(note), count(*), sum(length(data)), sum(amount)"
                    + " from entry group by 1 order by 1 limit 5");
            while (rows.next()) {
                System.out.println(rows.getString(1) + " " + rows.getInt(2) + " " + rows.getLong(3) + " " + rows.getDouble(4));
            }
            try {
                statement.execute("insert into entry(id) values (1)");
            } catch (SQLException e) {
                System.out.println(e);
            }
        }
    }
}
