import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.connector.catalog.*;
import org.apache.spark.sql.connector.read.LocalScan;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.write.*;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * A Delta table as one statement sees it: fixed when the statement starts, and checked for conflicts when it commits.
 * Appends never conflict with each other. That is the least that Databricks promises, so no test can lean on more.
 */
final class Snapshot implements StagedTable, SupportsRead, SupportsWrite, SupportsRowLevelOperations {
    enum Mode { EXISTING, CREATE, REPLACE }

    private final Mode mode;
    private Version seen;

    Snapshot(Version seen, Mode mode) {
        this.seen = seen;
        this.mode = mode;
    }

    @Override
    public String name() {
        return seen.name().catalog() + "." + seen.name().schema() + "." + seen.name().table();
    }

    /** Generated columns are shown as nullable, so that Spark lets an INSERT leave them out. */
    @Override
    public Column[] columns() {
        return Arrays.stream(seen.schema().fields())
                .map(field -> Column.create(field.name(), field.dataType(), field.nullable() || seen.generated().containsKey(field.name())))
                .toArray(Column[]::new);
    }

    @Override
    public Map<String, String> properties() {
        return seen.properties();
    }

    @Override
    public Set<TableCapability> capabilities() {
        return Set.of(TableCapability.BATCH_READ, TableCapability.BATCH_WRITE, TableCapability.TRUNCATE);
    }

    @Override
    public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
        return () -> new LocalScan() {
            @Override
            public InternalRow[] rows() {
                return seen.rows().toArray(InternalRow[]::new);
            }

            @Override
            public StructType readSchema() {
                return CatalogV2Util.v2ColumnsToStructType(columns());
            }
        };
    }

    @Override
    public Collector newWriteBuilder(LogicalWriteInfo info) {
        return new Collector(info.schema(), this::append, this::rewrite);
    }

    @Override
    public RowLevelOperationBuilder newRowLevelOperationBuilder(RowLevelOperationInfo operation) {
        return () -> new RowLevelOperation() {
            @Override
            public Command command() {
                return operation.command();
            }

            @Override
            public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
                return Snapshot.this.newScanBuilder(options);
            }

            @Override
            public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
                return Snapshot.this.newWriteBuilder(info).truncate();
            }
        };
    }

    private void append(List<UnsafeRow> rows) {
        rows.forEach(seen::generate);
        rows.forEach(row -> Version.checkNotNull(row, seen.schema(), ""));
        if (mode != Mode.EXISTING) {
            seen = seen.withRows(rows, 0);
            return;
        }
        Catalog.TABLES.compute(seen.name(), (name, now) -> {
            checkMetadata(now);
            return now.withRows(Stream.concat(now.rows().stream(), rows.stream()).toList(), now.rewrites());
        });
    }

    /** Replaces the rows that the statement read, and keeps rows appended since. */
    private void rewrite(List<UnsafeRow> rows) {
        if (mode != Mode.EXISTING) {
            append(rows);
            return;
        }
        if (rows.size() == seen.rows().size() && new HashSet<>(rows).equals(new HashSet<>(seen.rows()))) {
            return;
        }
        Catalog.TABLES.compute(seen.name(), (name, now) -> {
            checkMetadata(now);
            if (now.rewrites() != seen.rewrites()) {
                throw new SqlError("DELTA_CONCURRENT_APPEND", "2D521", "ConcurrentAppendException: another statement changed these rows.");
            }
            var appended = now.rows().stream().skip(seen.rows().size());
            return now.withRows(Stream.concat(rows.stream(), appended).toList(), now.rewrites() + 1);
        });
    }

    private void checkMetadata(Version now) {
        if (now == null || now.metadata() != seen.metadata()) {
            throw new SqlError("DELTA_METADATA_CHANGED", "2D521", "MetadataChangedException: another statement altered the table.");
        }
    }

    @Override
    public void commitStagedChanges() {
        if (mode == Mode.REPLACE) {
            Catalog.TABLES.put(seen.name(), seen);
        } else if (Catalog.TABLES.putIfAbsent(seen.name(), seen) != null) {
            throw new SqlError("DELTA_PROTOCOL_CHANGED", "2D521", "ProtocolChangedException: another statement created the table.");
        }
    }

    @Override
    public void abortStagedChanges() {}
}
