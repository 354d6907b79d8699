import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.api.java.UDF0;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.command.DescribeRelationJsonCommand;
import org.apache.spark.sql.types.StructType;

/** Runs statements on a local Spark: a JSON request a line in, a JSON reply a line out, until its input ends. */
public final class Server {
    record Request(String id, boolean cancel, String sql, Map<String, Object> params, String zone, boolean ansi) {}

    record Column(String name, String type) {}

    record Reply(String id, List<Column> columns, List<List<String>> rows, String error, String state) {}

    record Settings(String zone, boolean ansi) {}

    static final ObjectMapper JSON = new ObjectMapper();

    private final SparkSession root = SparkSession.builder().getOrCreate();
    private final Map<Settings, SparkSession> sessions = new ConcurrentHashMap<>();
    private final Set<String> functions;

    private Server(Set<String> functions) {
        this.functions = functions;
    }

    /** The arguments are the functions that statements may call. */
    public static void main(String[] arguments) throws Exception {
        var replies = new PrintStream(System.out, true, StandardCharsets.UTF_8);
        System.setOut(System.err);
        var server = new Server(Set.of(arguments));
        var requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line; (line = requests.readLine()) != null; ) {
            var request = JSON.readValue(line, Request.class);
            if (request.cancel()) {
                server.root.sparkContext().cancelJobGroupAndFutureJobs(request.id());
                continue;
            }
            Runnable answer = () -> replies.println(JSON.valueToTree(server.answer(request)).toString());
            new Thread(answer).start();
        }
        Runtime.getRuntime().halt(0);
    }

    private Reply answer(Request request) {
        try {
            Dataset<Row> result = run(request);
            var columns = Arrays.stream(result.schema().fields())
                    .map(field -> new Column(field.name(), field.dataType().typeName()))
                    .toList();
            List<List<String>> rows = new ArrayList<>();
            for (Row row : result.collectAsList()) {
                List<String> texts = new ArrayList<>();
                for (int i = 0; i < row.size(); i++) {
                    texts.add(row.isNullAt(i) ? null : row.get(i).toString());
                }
                rows.add(texts);
            }
            return new Reply(request.id(), columns, rows, null, null);
        } catch (Throwable failure) {
            return failed(request, failure);
        }
    }

    private Dataset<Row> run(Request request) throws Exception {
        var spark = sessions.computeIfAbsent(new Settings(request.zone(), request.ansi()), this::newSession);
        SparkSession.setActiveSession(spark);
        spark.sparkContext().setJobGroup(request.id(), "", true);

        LogicalPlan parsed = spark.sessionState().sqlParser().parsePlan(request.sql());
        Documented.check(parsed, functions);
        if (parsed instanceof DescribeRelationJsonCommand describe) {
            return Description.of(spark, describe);
        }
        if (request.params() == null) {
            return org.apache.spark.sql.classic.Dataset.ofRows(spark, parsed);
        }
        return spark.sql(request.sql(), new HashMap<>(request.params()));
    }

    private SparkSession newSession(Settings settings) {
        var spark = root.newSession();
        spark.conf().set("spark.sql.session.timeZone", settings.zone());
        spark.conf().set("spark.sql.ansi.enabled", settings.ansi());
        spark.udf().register("current_version", (UDF0<Row>) () -> RowFactory.create(null, "2026.10"),
                StructType.fromDDL("dbr_version STRING, dbsql_version STRING"));
        return spark;
    }

    private static Reply failed(Request request, Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof SqlError sqlError) {
                return new Reply(request.id(), null, null, sqlError.getMessage(), sqlError.state);
            }
        }
        if (failure instanceof SparkThrowable known && known.getSqlState() != null) {
            return new Reply(request.id(), null, null, failure.getMessage(), known.getSqlState());
        }
        failure.printStackTrace();
        return new Reply(request.id(), null, null, "[INTERNAL_ERROR] " + failure, "XX000");
    }
}
