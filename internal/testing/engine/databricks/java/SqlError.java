/** An error that Databricks raises and Spark alone would not, under Databricks' condition and SQLSTATE. */
final class SqlError extends RuntimeException {
    final String state;

    SqlError(String condition, String state, String message) {
        super("[" + condition + "] " + message + " SQLSTATE: " + state);
        this.state = state;
    }
}
